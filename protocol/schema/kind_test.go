package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestAKindPrintsAsItself(t *testing.T) {
	const source = `kind Ship = 7 at x, y, deck create anyone destroy owner priority 3 plural Fleet {
  x float range -1 1 step 0.5 interpolate threshold 0.5
  y int
  deck ubyte default 2 write anyone
  yaw int range 0 359 interpolate angle read owner write owner
}
kind Empty = 0 {
}
`
	s := parse(t, source)
	require.Equal(t, "protocol p\n"+source, s.String())

	ship := s.Kinds[0]
	require.Equal(t, ship.Fields[:3], ship.At)
	require.Equal(t, []schema.Access{schema.ByAnyone, schema.ByOwner}, []schema.Access{ship.Create, ship.Destroy})
	require.Equal(t, schema.Sharing{Write: schema.ByOwner, Private: true, Interpolation: schema.Angular}, ship.Fields[3].Sharing)
}

func TestKindsImplyTheNamesOfReplicasMessages(t *testing.T) {
	for source, implied := range map[string]bool{"kind K = 1 {}": true, "": false} {
		s := parse(t, source)
		symbol, _ := s.Scope(schema.Either).Enter(251, 97, false).Fit()
		number, _ := s.Lookup("MSG_REPLICA_REPORT")
		require.Equal(t, []bool{implied, implied}, []bool{symbol == "MSG_REPLICA_REPORT", number == 251})
	}
}

func TestTheRelaysNamesAreKnownWhereASchemaLeavesThemFree(t *testing.T) {
	number, _ := parse(t, "").Lookup("MSG_RELAY_FORWARD")
	require.EqualValues(t, 245, number)
	_, ok := parse(t, "message own = 245 int").Lookup("MSG_RELAY_FORWARD")
	require.False(t, ok)
}

func TestKindErrors(t *testing.T) {
	var wide strings.Builder
	for i := range 64 {
		fmt.Fprintf(&wide, "\nf%d bool", i)
	}
	for source, want := range map[string]string{
		"kind K = 256 {}":                              "2:10: the number must be a whole number from 0 to 255",
		"kind K = 1 {}\nkind L = 1 {}":                 "3:6: number 1 is taken by K at p.dusk:2:6; give L another",
		"list K {}\nkind K = 1 {}":                     "3:6: K is declared at p.dusk:2:6 too; rename one",
		"kind K = 1 create owner {}":                   `2:19: want anyone or authority, found "owner"`,
		"kind K = 1 priority 1 priority 2 {}":          "2:23: priority is given twice; remove one",
		"kind K = 1 at x y {}":                         `2:17: want "," and the field that holds y, found "y"`,
		"kind K = 1 at x, y { x int }":                 "2:18: K has no field y; declare it",
		"kind K = 1 at x, y { x int; y bool }":         "2:31: y is part of a position, so it is a number",
		"kind K = 1 at x, x, z { x int; z float }":     "2:34: z is the layer of a position, so it is an integer or an enum",
		"kind K = 1 { x = 0 int }":                     "2:16: the fields of a kind have no numbers; write NAME TYPE",
		"kind K = 1 { x int; x int }":                  "2:21: K has a field x already; rename one",
		"kind K = 1 { x repeated int }":                "2:16: in a kind, repeated needs a max of up to 32767, which decides the bits of its count",
		"kind K = 1 { x float range 0 1 }":             "2:16: a float in a kind has both a range and a step, or neither",
		"kind K = 1 { x string }":                      "2:16: an entity has to fit in an update; give x a max of up to 65535",
		"kind K = 1 { x bool interpolate }":            "2:16: only a number, a vector or a quat has interpolate or threshold; remove it",
		"kind K = 1 { x int interpolate angle }":       "2:16: an angle wraps around its range; give x one",
		"kind K = 1 { x int threshold 0 }":             "2:30: a threshold is above zero",
		"kind K = 1 { x int secret }":                  `2:20: the field of a kind can't be secret; "read owner" keeps it from other players`,
		"kind K = 1 { x int read owner write anyone }": `2:16: only those who read a field may write it; change "write anyone" to "write owner"`,
		"kind K = 1 {" + wide.String() + "}":           "66:1: a kind has at most 63 fields; split K in two",
		"list L { x = 0 int interpolate }":             `2:20: want range, max, default, secret or the end of the line, found "interpolate"`,
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.EqualError(t, err, "p.dusk:"+want, source)
	}
}

func TestCompareKinds(t *testing.T) {
	k := func(fields string) string { return "kind K = 1 { " + fields + " }" }
	for _, c := range []struct{ old, new, want string }{
		{k("a int"), k("a int; b bool") + "\nkind L = 2 {}", ""},
		{k("a int; b int"), "kind L = 1 at x, y create anyone priority 5 { x int interpolate write owner; y int threshold 2 read owner }", ""},
		{k("a int range 0 9"), k("a long range 0 9"), ""},
		{k("a int"), "", "note: kind K: it is gone; give no other kind the number 1"},
		{k("a int read owner"), k("a int"), "note: K.a: it is no longer the owner's alone"},
		{"kind K = 1 create anyone {}", "", "break: kind K: it is gone"},
		{k(""), "kind K = 2 {}", "break: kind K: it moved from 1 to 2"},
		{"kind K = 1 destroy anyone {}", "kind K = 1 destroy owner {}", "break: kind K: destroy narrowed from anyone to owner"},
		{k("a int write owner"), k("a int"), "break: K.a: write narrowed from owner to authority"},
		{k("a int; b int"), k("a int"), "break: K.b: it is gone"},
		{k("a int; b int"), k("b int; a int"), "break: K.a: it moved from place 1 to 2"},
		{k("a int range 0 9"), k("a int range 0 10"), "break: K.a: its bits changed from int range 0 9 to int range 0 10"},
		{k("a string max 9"), k("a string max 10"), "break: K.a: its bits changed"},
		{k("a int"), k("a int default 1"), "break: K.a: the default changed from 0 to 1"},
		{k("a E") + "\nenum E { x = 0; y = 1 }", k("a E") + "\nenum E { y = 0; x = 1 }", "break: E.y: number 0 is reused"},
	} {
		changes := schema.Compare(parse(t, c.old), parse(t, c.new))
		if c.want == "" {
			require.Empty(t, changes, c.new)
		} else {
			require.NotEmpty(t, changes, c.new)
			require.Contains(t, changes[0].String(), c.want)
		}
	}
}
