package record

import (
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

var (
	status = Status{Address: "tcp://192.0.2.1:7000", Load: 12, Kinds: []string{"race", "duel"}, Draining: true}

	recordsV2 = []dusk.Encodable{
		&MsgLease{Node: "east", Term: 2, Duration: 15 * time.Second, Ended: true, Revision: 1 << 63, Status: status},
		&MsgClaim{Node: "east", Term: 2, Name: "attic", Kind: "race", Checkpoint: []byte{1, 100}},
		&MsgOrder{
			ID: [16]byte{1}, Secret: [32]byte{2}, Handover: [16]byte{3},
			Traveller: Traveller{Login: "Ada", Player: "ada", ID: 7, IP: []byte{192, 0, 2, 9}, Fields: [][]byte{{1, 32}}},
			Room:      "attic", Kind: "race", Password: "mellon", State: [][]byte{{1, 101}, {1, 102}}, Checkpoint: []byte{1, 100},
			FromClient: true, OnlyVacant: true, Checked: true,
		},
		&MsgOffer{Node: "west", Status: status, Seat: &Seat{Room: "attic", Kind: "race"}},
		&MsgOffer{Node: "west", Status: status, Refusal: &Refusal{Reason: "The room is full.", Retry: time.Second}},
		&MsgOffer{Node: "west", Status: status, Owner: new("east")},
		&MsgOffer{Node: "west", Status: status, Declined: &struct{}{}},
		&MsgListing{Address: status.Address, Rooms: []Listed{
			{Name: "attic", Kind: "race", Players: 3, Capacity: 4, HasPassword: true},
			{Name: "cellar", Kind: "duel", Players: 1, Capacity: 2, Locked: true},
		}},
	}
)

func TestRecordsOfTheSecondRelease(t *testing.T) {
	file, err := os.Open("../../../../internal/testkit/compat/testdata/v2/cluster.bin")
	require.NoError(t, err)
	defer file.Close()
	records := dusk.NewReader(file)
	for _, want := range recordsV2 {
		m, err := records.Read()
		require.NoError(t, err)
		require.Equal(t, want.DuskName(), m.Name())
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface().(dusk.Unmarshaler)
		require.NoError(t, got.UnmarshalDusk(m))
		require.Equal(t, want, got)
	}
}
