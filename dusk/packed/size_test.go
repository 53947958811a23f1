package packed_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

func (v Pose) tagged(b *dusk.Builder) *dusk.Builder {
	var crouch int8
	if v.Crouch {
		crouch = 1
	}
	return b.List(MSG_POSE).Float(0, v.X).Float(1, v.Y).Short(2, int16(v.Yaw)).Byte(3, crouch).End()
}

func requireInManual(t *testing.T, rows string) {
	t.Helper()
	page := strings.ReplaceAll(string(must(os.ReadFile("../../docs/packed.md"))), "\r", "")
	require.True(t, strings.Contains(page, rows), "docs/packed.md should have:\n%s", rows)
}

func TestManualHasTheMeasuredSizes(t *testing.T) {
	var sender packed.StringSender
	first := new(C).Learned("cave troll", &sender)
	sender.Sent(first)
	races := must(packed.NewStringTable("human", "elf", "dwarf", "orc"))

	var rows strings.Builder
	field := func(label string, tagged dusk.Message, c *C) {
		require.NoError(t, c.Err())
		fmt.Fprintf(&rows, "| %s | %d | %d |\n", label, 8*len(tagged.Wire()), c.Len())
	}
	field("`Bool`", dusk.Byte(0, 1), new(C).Bool(true))
	field("`Int32`", dusk.Int(0, 1e6), new(C).Int32(1e6))
	field("`Bits`: 20 in 5 bits", dusk.Byte(0, 20), new(C).Bits(20, 5))
	field("`Uvarint`: 300", dusk.Short(0, 300), new(C).Uvarint(300))
	field("`Varint`: -3", dusk.Byte(0, -3), new(C).Varint(-3))
	field("`Small`: 2", dusk.Byte(0, 2), new(C).Small(2))
	field("`IntIn`: 0 to 359", dusk.Short(0, 359), new(C).IntIn(359, degrees))
	field("`Float32In`: -512 to 512 by 0.01", dusk.Float(0, 1), new(C).Float32In(1, coordinate))
	field("`String`: \"cave troll\"", dusk.String(0, "cave troll"), new(C).String("cave troll"))
	field("`StringIn`: \"dwarf\", one of 4", dusk.String(0, "dwarf"), new(C).StringIn("dwarf", races))
	field("`Learned`: \"cave troll\", first", dusk.String(0, "cave troll"), first)
	field("`Learned`: \"cave troll\", later", dusk.String(0, "cave troll"), new(C).Learned("cave troll", &sender))
	requireInManual(t, rows.String())

	rows.Reset()
	message := func(label string, tagged dusk.Message, c *C) {
		fmt.Fprintf(&rows, "| %s | %d | %d |\n", label, len(tagged.Wire()), len(c.Message(0, 128).Wire()))
	}
	message("`Pose`", Pose{}.tagged(new(dusk.Builder)).Message(), Pose{}.Compose(new(C)))
	message("a move: entity 195 by `Uvarint`, and one of 4 directions", dusk.Byte(0, 3).For(195), new(C).Uvarint(195).Bits(3, 2))
	b, c := new(dusk.Builder).List(0), new(C)
	for i := range dusk.Name(20) {
		b.Int(i, 5000)
		c.IntIn(5000, packed.NewIntRange(0, 5000))
	}
	b.Long(20, 1)
	c.Int64(1)
	for i, s := range []string{"wren", "elf", "ranger", "north"} {
		b.String(21+dusk.Name(i), s)
		c.String(s)
	}
	message("stats: 20 ints of 0 to 5,000, a long, and 4 strings of 18 bytes in all", b.End().Message(), c)
	requireInManual(t, rows.String())
}
