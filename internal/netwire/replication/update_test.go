package replication_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestTheManualsUpdate(t *testing.T) {
	page, err := os.ReadFile("../../../docs/replica.md")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(page), "at tick 7:\n\n```\n")
	block, _, _ := strings.Cut(rest, "```")
	want := strings.ReplaceAll(strings.Join(regexp.MustCompile(`(?m)^[01 ]{12}`).FindAllString(block, -1), ""), " ", "")

	ship := replication.NewLayout(game.Schema()).Kind(1)
	moved := func(dx, dy int64) replication.State {
		x, y := ship.Defaults.N(1)+uint64(dx), ship.Defaults.N(2)+uint64(dy)
		return replication.Patch{Kind: ship, Mask: 0b110, Values: []replication.Value{{N: x}, {N: y}}}.Over(ship.Defaults)
	}
	var w replication.UpdateWriter
	w.Reset(&replication.Header{Stream: replication.Stream{Serial: 1}, Number: 2, Base: 1, Tick: 7, Synced: true}, nil)
	w.Change(0, ship, ship.Defaults, moved(3, -1))
	w.Change(1, ship, ship.Defaults, moved(-8, 2))
	payload, err := w.Message().Payload()
	require.NoError(t, err)

	var got string
	for _, b := range payload {
		got += fmt.Sprintf("%08b", b)
	}
	require.Equal(t, want+"1", strings.TrimRight(got, "0"))
	require.Len(t, w.Message().Wire(), w.Size())
}

// Peers of every version compare fingerprints, so the way to make one is fixed.
func TestFingerprint(t *testing.T) {
	s := schema.MustParse("p.dusk", `protocol p
		kind B = 2 { x float range -1 1 step 0.001; name string max 9 default "b" }
		kind A = 1 { n int default -3; on bool }`)
	require.Equal(t, uint32(0x60c02966), replication.NewLayout(s).Fingerprint)
}

// An authority counts on this, so that one operation always fits in an update.
func TestMaxUpdateSizeHoldsTheWorst(t *testing.T) {
	for _, k := range replication.NewLayout(game.Schema()).Kinds {
		extreme := func(high bool) replication.State {
			return k.Build(func(i int) (v replication.Value) {
				switch f := &k.Fields[i]; {
				case f.Form >= replication.String:
					v.Text = strings.Repeat(fmt.Sprint(high)[:1], f.Type.MaxLen)
				case high:
					v.N = f.Top()/2 + 1
				}
				return v
			})
		}
		stream := replication.Stream{Epoch: replication.MaxEpoch, Serial: replication.MaxSerial}
		h := replication.Header{Stream: stream, Number: replication.Window, Tick: 1<<53 - 1, Applied: 1<<53 - 1, Lag: replication.MaxLag, Peer: math.MaxUint64, Interval: replication.MaxInterval}
		for i := range uint64(replication.MaxSeeds) {
			h.Seeds = append(h.Seeds, replication.Seed{From: 1<<52 + i})
		}
		var w replication.UpdateWriter
		w.Reset(&h, new(packed.StringSender))
		w.Create(replication.MaxSlots-1, stream.ID(replication.MaxMirrorIDs), k, extreme(true))
		require.LessOrEqual(t, w.Size(), k.MaxUpdateSize())
		w.Reset(&h, new(packed.StringSender))
		w.Change(replication.MaxSlots-1, k, extreme(false), extreme(true))
		require.LessOrEqual(t, w.Size(), k.MaxUpdateSize())
	}
}
