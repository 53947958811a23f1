package schema_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func message(t *testing.T, text string) dusk.Message {
	t.Helper()
	m, err := dump.NewReader(strings.NewReader(text), kitchen.Schema()).Read()
	require.NoError(t, err)
	return m
}

// The validator and the generated decoders must refuse the same messages, at the same place.
func TestValidateAndDecodersRefuse(t *testing.T) {
	type decoder = dusk.Unmarshaler
	decoders := map[dusk.Name]decoder{
		kitchen.MSG_SCALARS: new(kitchen.MsgScalars), kitchen.MSG_COLLECTIONS: new(kitchen.MsgCollections),
		kitchen.MSG_OPTIONALS: new(kitchen.MsgOptionals), kitchen.MSG_BOUNDED: new(kitchen.MsgBounded),
		kitchen.MSG_POSE: new(kitchen.MsgPose), kitchen.MSG_CHAT: new(kitchen.MsgChat),
	}
	for _, c := range []struct {
		text, path string
		cause      error
	}{
		{`MSG_CHAT int 1`, "9", dusk.ErrType},
		{`MSG_CHAT string "\ud800"`, "9", dusk.ErrString},
		{`MSG_SCALARS list { 0 byte 2 }`, "0/0", dusk.ErrRange},
		{`MSG_SCALARS list { 1 int 128 }`, "0/1", dusk.ErrRange},
		{`MSG_SCALARS list { 5 byte -1 }`, "0/5", dusk.ErrRange},
		{`MSG_SCALARS list { 8 int -1 }`, "0/8", dusk.ErrRange},
		{`MSG_SCALARS list { 9 double 1 }`, "0/9", dusk.ErrType},
		{`MSG_SCALARS list { 13 bytes 00 }`, "0/13", dusk.ErrCount},
		{`MSG_SCALARS list { 21 string "no id" }`, "0/21", dusk.ErrType},
		{`MSG_COLLECTIONS list { 1 bytes 000000 }`, "1/1", dusk.ErrCount},
		{`MSG_COLLECTIONS list { 6 list { 0 list {} 0 list { 1 string "x" } } }`, "1/6/0/1", dusk.ErrType},
		{`MSG_COLLECTIONS list { 8 list { 0 string "b" 1 long 1 0 string "a" 1 long 1 } }`, "1/8/0", dusk.ErrSyntax},
		{`MSG_COLLECTIONS list { 8 list { 0 string "a" 1 long 1 0 string "a" 1 long 1 } }`, "1/8/0", dusk.ErrSyntax},
		{`MSG_COLLECTIONS list { 8 list { 0 string "a" } }`, "1/8", dusk.ErrCount},
		{`MSG_COLLECTIONS list { 9 list { 0 long -1 1 list {} 0 long 1 1 list {} } }`, "1/9/0", dusk.ErrSyntax},
		{`MSG_OPTIONALS list { 8 int 1 10 strings [] }`, "2/10", dusk.ErrCount},
		{`MSG_BOUNDED list { 0 short 100 }`, "3/0", dusk.ErrRange},
		{`MSG_BOUNDED list { 1 float "NaN" }`, "3/1", dusk.ErrRange},
		{`MSG_BOUNDED list { 2 string "a😀" }`, "3/2", dusk.ErrRange},
		{`MSG_BOUNDED list { 3 bytes 000000 }`, "3/3", dusk.ErrRange},
		{`MSG_BOUNDED list { 4 bytes 0107 }`, "3/4", dusk.ErrRange},
		{`MSG_BOUNDED list { 4 bytes 01010101 }`, "3/4", dusk.ErrRange},
		{`MSG_BOUNDED list { 5 strings ["abc"] }`, "3/5", dusk.ErrRange},
		{`MSG_BOUNDED list { 6 list { 0 list {} 0 list {} } }`, "3/6", dusk.ErrRange},
		{`MSG_BOUNDED list { 7 list { 0 short 1 1 double 2 } }`, "3/7/1", dusk.ErrRange},
		{`MSG_BOUNDED list { 9 long -1 }`, "3/9", dusk.ErrRange},
		{`MSG_BOUNDED list { 10 @1 string "abc" }`, "3/10", dusk.ErrRange},
		{`MSG_POSE @1 custom 128 ffffffffff80`, "7", dusk.ErrRange},
		{`MSG_POSE @1 custom 128 0080`, "7", io.ErrUnexpectedEOF},
		{`MSG_POSE @1 custom 129 80`, "7", dusk.ErrType},
	} {
		m := message(t, c.text)
		_, validated := kitchen.Schema().Validate(m, schema.Either)
		for _, err := range []error{validated, decoders[m.Name()].UnmarshalDusk(m)} {
			require.ErrorIs(t, err, c.cause, c.text)
			require.Equal(t, c.path, err.(*dusk.Error).Path.String(), c.text)
		}
	}
}

func TestValidatePasses(t *testing.T) {
	for text, wantUnknown := range map[string]string{
		`99 notify`: "[99]",
		`MSG_SCALARS list { 3 byte 1 1 long -128 8 long -1 16 byte 99 }`:            "[]",
		`MSG_SCALARS list { 3 int 1 3 string "the first wins" }`:                    "[]",
		`MSG_BOUNDED list { 1 float 0.1 2 string "😀" }`:                             "[]",
		`MSG_TREE list { 50 notify 1 list { 0 list { 0 list { 51 list {} } } } }`:   "[5/50 5/1/0/0/51]",
		`MSG_POSE @1 custom 128 000000000000ff`:                                     "[]",
		`MSG_ORDER @1 list {}`:                                                      "[]",
		`MSG_COLLECTIONS list { 9 list { 0 long 1 1 list {} 0 long -1 1 list {} }}`: "[]",
	} {
		unknown, err := kitchen.Schema().Validate(message(t, text), schema.Either)
		require.NoError(t, err, text)
		require.Equal(t, wantUnknown, fmt.Sprint(unknown), text)
	}
	for _, s := range []*schema.Schema{kitchen.Schema(), protocol.Schema()} {
		for _, m := range s.Messages {
			unknown, err := s.Validate(s.Example(m), m.From)
			require.NoError(t, err, m.Name)
			require.Empty(t, unknown)
		}
	}
}

func TestValidateDirections(t *testing.T) {
	_, err := kitchen.Schema().Validate(dusk.Notify(kitchen.MSG_BELL), schema.FromServer)
	require.ErrorIs(t, err, schema.ErrDirection)
	require.ErrorContains(t, err, "only the client sends MSG_BELL")

	_, err = kitchen.Schema().Validate(dusk.List(kitchen.MSG_ORDER).For(1), schema.FromClient)
	require.ErrorContains(t, err, "want Dish, found entity list")

	// A bad login must not pass as a reply with unknown fields.
	_, err = protocol.Schema().Validate(dusk.List(protocol.MSG_AUTH, dusk.Int(protocol.FIELD_AUTH_PASS, 1)), schema.Either)
	require.ErrorIs(t, err, dusk.ErrType)

	_, err = protocol.Schema().Validate(dusk.Message{}, schema.Either)
	require.ErrorIs(t, err, dusk.ErrMissing)
}

func TestValidateCosts(t *testing.T) {
	login := protocol.MsgAuthFromClient{Player: "ada", Pass: "secret"}.Encode()
	require.Zero(t, testing.AllocsPerRun(10, func() { _, _ = protocol.Schema().Validate(login, schema.FromClient) }))

	var strangers []dusk.Message
	for name := range dusk.Name(200) {
		strangers = append(strangers, dusk.Notify(50+name))
	}
	unknown, err := protocol.Schema().Validate(dusk.List(protocol.MSG_AUTH, slices.Repeat(strangers, 100)...), schema.FromClient)
	require.NoError(t, err)
	require.Len(t, unknown, 16)
}

func ExampleSchema_Validate() {
	s := schema.MustParse("pets.dusk", `
		protocol pets
		list Pet { level = 0 short range 1 99 default 1 }
		message pet = 4 Pet from server`)
	fmt.Println(s.Validate(dusk.List(4, dusk.Short(0, 3), dusk.Notify(9)), schema.FromServer))
	fmt.Println(s.Validate(dusk.List(4, dusk.Short(0, 100)), schema.FromServer))
	// Output:
	// [4/9] <nil>
	// [] dusk: byte 4, in 4/0: out of range: want 1 to 99
}

func TestNetcodesOwnMessagesAreKnownIfTheyFit(t *testing.T) {
	update, err := dusk.Parse([]byte{96, 250, 1, 0x80})
	require.NoError(t, err)
	for what, tt := range map[string]struct {
		source string
		m      dusk.Message
		known  bool
	}{
		"an update":               {"kind K = 1 {}", update, true},
		"an update with no kinds": {"", update, false},
		"another use of its name": {"kind K = 1 {}", dusk.Notify(250), false},
		"an envelope":             {"", dusk.List(245, dusk.Notify(9)).For(2), true},
		"no envelope":             {"", dusk.Int(245, 1), false},
	} {
		unknown, err := parse(t, tt.source).Validate(tt.m, schema.FromServer)
		require.NoError(t, err, what)
		require.Equal(t, tt.known, len(unknown) == 0, what)
	}
}
