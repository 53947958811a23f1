package wire_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

func ExampleCursor() {
	b := wire.AppendList(nil, 15)
	b = wire.AppendInt(b, 0, 80)
	b = wire.AppendNotify(b, 99)
	b, _ = wire.EndList(b, 0, 2)

	var c wire.Cursor
	c.Reset(b)
	list := c.ConsumeList()
	for name, ok := c.Next(&list); ok; name, ok = c.Next(&list) {
		if name == 0 {
			fmt.Println("hp", c.ConsumeInteger(0, 100))
		} else {
			c.ConsumeMessage()
		}
	}
	c.EndList(&list)
	fmt.Println(c.Close())
	// Output:
	// hp 80
	// <nil>
}

func valid(b []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return b
}

func cursorOn(m dusk.Message) *wire.Cursor {
	c := new(wire.Cursor)
	c.Reset([]byte(m.Wire()))
	return c
}

func requireErrorAt(t *testing.T, err, cause error, offset int64, path ...wire.Name) {
	t.Helper()
	require.ErrorIs(t, err, cause)
	e, _ := errors.AsType[*wire.Error](err)
	require.Equal(t, offset, e.Offset)
	require.Equal(t, wire.Path(path), e.Path)
}

func TestAppendAndConsumeArePairs(t *testing.T) {
	var (
		tiles   = wire.TileMap{X: 1, Y: 2, Width: 1, Height: 2, Layers: 1, Tiles: []int16{3, -4}}
		entity  = wire.Entity{ID: 7, Name: "rat😀", Kind: 1, X: 2, Y: 3, Image: 4, Step: 5}
		items   = []wire.Item{{Name: "cap", Count: -1, Cost: 2, Units: "gp"}, {Name: "\x00"}}
		integer = func(c *wire.Cursor) any { return c.ConsumeInteger(math.MinInt64, math.MaxInt64) }
	)
	for _, pair := range []struct {
		b       []byte
		consume func(*wire.Cursor) any
		want    any
	}{
		{wire.AppendNotify(nil, 9), func(c *wire.Cursor) any { c.ConsumeNotify(); return nil }, nil},
		{wire.AppendByte(nil, 9, -1), integer, int64(-1)},
		{wire.AppendShort(nil, 9, -300), integer, int64(-300)},
		{wire.AppendInt(nil, 9, -70000), integer, int64(-70000)},
		{wire.AppendLong(nil, 9, 1<<40), integer, int64(1 << 40)},
		{wire.AppendFloat(nil, 9, 1.5), func(c *wire.Cursor) any { return c.ConsumeFloat() }, float32(1.5)},
		{wire.AppendDouble(nil, 9, 1.5), func(c *wire.Cursor) any { return c.ConsumeDouble() }, 1.5},
		{valid(wire.AppendString(nil, 9, "hé")), func(c *wire.Cursor) any { return c.ConsumeString() }, "hé"},
		{valid(wire.AppendStrings(nil, 9, []string{"a", "😀"})), func(c *wire.Cursor) any { return c.ConsumeStrings(nil) }, []string{"a", "😀"}},
		{valid(wire.AppendBytes(nil, 9, make([]byte, 128))), func(c *wire.Cursor) any { return c.ConsumeBytes() }, make([]byte, 128)},
		{valid(wire.AppendCustom(nil, 9, 64, []byte{1})), func(c *wire.Cursor) any { return c.ConsumeCustom(64) }, []byte{1}},
		{valid(wire.AppendCustom(nil, 9, 128, []byte{1})), func(c *wire.Cursor) any { return c.ConsumeCustom(128) }, []byte{1}},
		{valid(wire.AppendMap(nil, 9, tiles)), func(c *wire.Cursor) any { return c.ConsumeMap(nil) }, tiles},
		{valid(wire.AppendEntityUpdate(nil, 9, entity)), func(c *wire.Cursor) any { return c.ConsumeEntityUpdate() }, entity},
		{valid(wire.AppendTransaction(nil, 9, items)), func(c *wire.Cursor) any { return c.ConsumeTransaction(nil) }, items},
	} {
		t.Run(wire.Type(pair.b[0]).String(), func(t *testing.T) {
			var c wire.Cursor
			c.Reset(pair.b)
			require.Equal(t, pair.want, pair.consume(&c))
			require.NoError(t, c.Close())

			if b, err := wire.SetEntityID(slices.Concat([]byte{0xAA}, pair.b), 1, 7); err == nil {
				c.ResetString(string(b[1:]))
				require.Equal(t, pair.want, pair.consume(&c))
				require.Equal(t, int64(7), c.EntityID(0))
				require.NoError(t, c.Close())
			}
			for size := range len(pair.b) {
				c.Reset(pair.b[:size])
				pair.consume(&c)
				require.ErrorIs(t, c.Close(), io.ErrUnexpectedEOF)
			}
			c.Reset(wire.AppendList(nil, 3))
			pair.consume(&c)
			requireErrorAt(t, c.Close(), dusk.ErrType, 0, 3)
		})
	}
}

func TestAFailedAppendLeavesTheSliceAsItWas(t *testing.T) {
	before := append(make([]byte, 0, 64), 1, 2)
	refused := func(b []byte, err error) {
		t.Helper()
		require.ErrorContains(t, err, "dusk: in 9: ")
		require.Equal(t, []byte{1, 2}, b)
	}
	refused(wire.AppendString(before, 9, "a\xff"))
	refused(wire.AppendStrings(before, 9, []string{"a", "\xff"}))
	refused(wire.AppendTransaction(before, 9, []wire.Item{{}, {Units: "\xff"}}))
	refused(wire.AppendEntityUpdate(before, 9, wire.Entity{Name: "\xff"}))
	refused(wire.AppendMap(before, 9, wire.TileMap{Tiles: []int16{1}}))
	refused(wire.AppendCustom(before, 9, wire.TypeInt, nil))
	refused(wire.EndList(wire.AppendList(before, 9), 2, 32768))
}

// readAll decodes as a generated decoder would, and skips lists named 99.
func readAll(c *wire.Cursor) {
	list := c.ConsumeList()
	for name, ok := c.Next(&list); ok; name, ok = c.Next(&list) {
		switch name {
		case 1:
			readAll(c)
		case 2:
			c.ConsumeInteger(0, 10)
		case 3:
			c.ConsumeString()
		default:
			c.ConsumeMessage()
		}
	}
	c.EndList(&list)
}

func TestTheFirstErrorSticksAndHasItsPlace(t *testing.T) {
	c := cursorOn(dusk.List(0, dusk.List(1).For(5), dusk.List(1, dusk.Int(2, 11), dusk.Notify(3))))
	readAll(c)
	require.Empty(t, c.ConsumeString())
	c.Fail(0, dusk.ErrCount)
	requireErrorAt(t, c.Close(), dusk.ErrRange, 20, 0, 1, 2)

	c = cursorOn(dusk.Int(4, 0))
	c.ConsumeInteger(0, 0)
	c.EntityID(0)
	requireErrorAt(t, c.Close(), dusk.ErrType, 0, 4)

	c = cursorOn(dusk.List(4, dusk.Notify(5)))
	list := c.ConsumeList()
	c.EndList(&list)
	requireErrorAt(t, c.Close(), dusk.ErrCount, 4, 4, 5)

	c, own := cursorOn(dusk.Notify(4)), errors.New("not allowed here")
	c.Fail(c.Offset(), own)
	requireErrorAt(t, c.Close(), own, 0, 4)
	requireErrorAt(t, cursorOn(dusk.Notify(4)).Close(), dusk.ErrTrailing, 0, 4)
}

func TestACursorRefusesWhatCheckRefusesInTheSameWords(t *testing.T) {
	good := dusk.List(0, dusk.List(1, dusk.Int(2, 3), dusk.String(3, "abc")).For(5), dusk.List(99, dusk.Strings(4, "é")), dusk.String(3, "x")).Wire()
	inputs := [][]byte{[]byte(good + "\x00")}
	for at := range len(good) {
		inputs = append(inputs, []byte(good[:at]))
		for damage := range 256 {
			inputs = append(inputs, slices.Concat([]byte(good[:at]), []byte{byte(damage)}, []byte(good[at+1:])))
		}
	}
	for _, name := range []byte{1, 99} {
		inputs = append(inputs, append(bytes.Repeat([]byte{0, name, 0, 1}, 65), 1, 9))
	}
	var c wire.Cursor
	for _, b := range inputs {
		if want := (wire.Limits{}).Check(b); want != nil {
			c.Reset(b)
			readAll(&c)
			require.Equal(t, want, c.Close(), "% x", b)
		}
	}
}

func TestAMessageIsReadWithinTheWidestLimits(t *testing.T) {
	for _, name := range []string{"\x01", "\x63"} {
		var c wire.Cursor
		c.ResetString(strings.Repeat("\x00"+name+"\x00\x01", 1000) + "\x01\x09")
		readAll(&c)
		require.NoError(t, c.Close())
	}
}

func TestStringsOutliveTheInput(t *testing.T) {
	for _, size := range []int{3, 5000} {
		want := strings.Repeat("a", size)
		b := valid(wire.AppendString(nil, 0, want))
		var c wire.Cursor
		c.Reset(b)
		got := c.ConsumeString()
		clear(b)
		require.Equal(t, want, got)
	}
}

func TestTheStringsOfASmallMessageShareOneAllocation(t *testing.T) {
	b, dst := valid(wire.AppendStrings(nil, 0, []string{"one", "two", "three"})), make([]string, 0, 3)
	require.Equal(t, 1.0, testing.AllocsPerRun(10, func() {
		var c wire.Cursor
		c.Reset(b)
		c.ConsumeStrings(dst)
	}))
}

func TestInLeavesItsErrorUnchanged(t *testing.T) {
	inner := dusk.String(3, "\xff").Err()
	requireErrorAt(t, wire.In(1, wire.In(2, inner)), dusk.ErrString, -1, 1, 2, 3)
	requireErrorAt(t, inner, dusk.ErrString, -1, 3)
}
