package dusk_test

import (
	"encoding/hex"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// unhex returns the bytes of hex digits, which may have spaces between them.
func unhex(digits string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// parsed returns the message with this encoding, or an invalid one.
func parsed(digits string) dusk.Message {
	m, _ := dusk.Parse(unhex(digits))
	return m
}

func requireSame(t *testing.T, want, got dusk.Message) {
	t.Helper()
	require.NoError(t, got.Err())
	require.Equal(t, []byte(want.Wire()), []byte(got.Wire()))
}

// requireFault checks an error's cause and path, and returns it.
func requireFault(t *testing.T, err, cause error, path ...dusk.Name) *dusk.Error {
	t.Helper()
	require.ErrorIs(t, err, cause)
	var e *dusk.Error
	require.ErrorAs(t, err, &e)
	require.Equal(t, dusk.Path(path), append(dusk.Path(nil), e.Path...), "%v", err)
	return e
}

func errorOnly[T any](_ T, err error) error { return err }

var (
	someMap    = dusk.TileMap{X: 1, Y: -2, Width: 2, Height: 1, Ground: 1, Layers: 2, Tiles: []int16{1, 2, 0x0304, -1}}
	someEntity = dusk.Entity{ID: 5, Name: "rat", Kind: 2, X: 3, Y: 4, Image: 6, Step: -1}
	someItem   = dusk.Item{Name: "cap", Count: 2, Cost: -3, Units: "gp"}
)

// A specimen is one container, named 9, in every form that it has.
type specimen struct {
	message dusk.Message
	build   func(*dusk.Builder)
	read    func(dusk.Message) (any, error)
	value   any
	hex     string
	entity  string // with the id 0x0102, or empty if there is no such variant
	json    string // what follows the name and id
}

func through[T any](accessor func(dusk.Message) (T, error)) func(dusk.Message) (any, error) {
	return func(m dusk.Message) (any, error) { return accessor(m) }
}

const idHex = " 0000000000000102 "

var specimens = []specimen{
	{dusk.List(9, dusk.Byte(1, 2)), func(b *dusk.Builder) { b.List(9).Byte(1, 2).End() },
		func(m dusk.Message) (any, error) { return m.Get(1).Byte() }, int8(2),
		"0009 0001 020102", "0809 0001 020102" + idHex, `,"value":[{"type":"byte","name":1,"value":2}]`},
	{dusk.Notify(9), func(b *dusk.Builder) { b.Notify(9) }, nil, nil, "0109", "0909" + idHex, ""},
	{dusk.Byte(9, -2), func(b *dusk.Builder) { b.Byte(9, -2) }, through(dusk.Message.Byte), int8(-2),
		"0209 fe", "0a09" + idHex + "fe", `,"value":-2`},
	{dusk.Short(9, -300), func(b *dusk.Builder) { b.Short(9, -300) }, through(dusk.Message.Short), int16(-300),
		"2009 fed4", "2809" + idHex + "fed4", `,"value":-300`},
	{dusk.Int(9, -0x01020304), func(b *dusk.Builder) { b.Int(9, -0x01020304) }, through(dusk.Message.Int), int32(-0x01020304),
		"0309 fefdfcfc", "0b09" + idHex + "fefdfcfc", `,"value":-16909060`},
	{dusk.Long(9, math.MinInt64+1), func(b *dusk.Builder) { b.Long(9, math.MinInt64+1) }, through(dusk.Message.Long), int64(math.MinInt64 + 1),
		"0409 8000000000000001", "0c09" + idHex + "8000000000000001", `,"value":"-9223372036854775807"`},
	{dusk.Float(9, 0.1), func(b *dusk.Builder) { b.Float(9, 0.1) }, through(dusk.Message.Float), float32(0.1),
		"0509 3dcccccd", "0d09" + idHex + "3dcccccd", `,"value":0.1`},
	{dusk.Double(9, -1.5), func(b *dusk.Builder) { b.Double(9, -1.5) }, through(dusk.Message.Double), -1.5,
		"2109 bff8000000000000", "2909" + idHex + "bff8000000000000", `,"value":-1.5`},
	{dusk.String(9, "hé"), func(b *dusk.Builder) { b.String(9, "hé") }, through(dusk.Message.Text), "hé",
		"0609 0003 68c3a9", "0e09" + idHex + "0003 68c3a9", `,"value":"hé"`},
	{dusk.Strings(9, "a", ""), func(b *dusk.Builder) { b.Strings(9, "a", "") }, through(dusk.Message.Strings), []string{"a", ""},
		"0709 0002 000161 0000", "0f09" + idHex + "0002 000161 0000", `,"value":["a",""]`},
	{dusk.Bytes(9, []byte{0, 255}), func(b *dusk.Builder) { b.Bytes(9, []byte{0, 255}) }, through(dusk.Message.Bytes), []byte{0, 255},
		"2209 02 00ff", "2a09" + idHex + "02 00ff", `,"value":"00ff"`},
	{dusk.Custom(9, 191, []byte{7}), func(b *dusk.Builder) { b.Custom(9, 191, []byte{7}) }, through(dusk.Message.Payload), []byte{7},
		"bf09 01 07", "ff09" + idHex + "01 07", `,"value":"07"`},
	{dusk.Map(9, someMap), func(b *dusk.Builder) { b.Map(9, someMap) }, through(dusk.Message.Map), someMap,
		"1009 0001 fffe 0002 0001 0001 0002 0001 0002 0304 ffff", "",
		`,"value":{"x":1,"y":-2,"width":2,"height":1,"ground":1,"layers":[[1,2],[772,-1]]}`},
	{dusk.Transaction(9, someItem), func(b *dusk.Builder) { b.Transaction(9, someItem) }, through(dusk.Message.Transaction), []dusk.Item{someItem},
		"1209 0001 0003636170 00000002 fffffffd 00026770", "", `,"value":[{"name":"cap","count":2,"cost":-3,"units":"gp"}]`},
	{dusk.EntityUpdate(9, someEntity), func(b *dusk.Builder) { b.EntityUpdate(9, someEntity) }, through(dusk.Message.EntityUpdate), someEntity,
		"1109 0000000000000005 0000000000000005 0003726174 02 0003 0004 0006 ffff", "1109" + idHex + idHex + "0003726174 02 0003 0004 0006 ffff",
		`,"value":{"name":"rat","kind":2,"x":3,"y":4,"image":6,"step":-1}`},
}

// everything returns a list of every container and every entity variant.
func everything() dusk.Message {
	var fields []dusk.Message
	for _, s := range specimens {
		fields = append(fields, s.message)
		if s.entity != "" {
			fields = append(fields, s.message.For(0x0102))
		}
	}
	return dusk.List(1, fields...)
}

func TestContainers(t *testing.T) {
	for _, s := range specimens {
		t.Run(s.message.Type().String(), func(t *testing.T) {
			var b dusk.Builder
			s.build(&b)
			for _, m := range []dusk.Message{s.message, b.Message(), parsed(s.hex), s.message.Clone()} {
				require.Equal(t, unhex(s.hex), []byte(m.Wire()))
				require.Equal(t, dusk.Name(9), m.Name())
				_, hasID := m.EntityID()
				require.Equal(t, m.Type() == dusk.TypeEntityUpdate, hasID)
			}
			if s.read != nil {
				got, err := s.read(s.message)
				require.NoError(t, err)
				require.Equal(t, s.value, got)
				requireFault(t, errorOnly(s.read(dusk.List(1, dusk.Notify(2)).Get(2))), dusk.ErrType, 1, 2)
				requireFault(t, errorOnly(s.read(dusk.List(1).Get(2))), dusk.ErrMissing, 1, 2)
				requireFault(t, errorOnly(s.read(dusk.String(3, "\xff"))), dusk.ErrString, 3)
			}
		})
	}
}

func TestEntityVariants(t *testing.T) {
	for _, s := range specimens {
		t.Run(s.message.Type().String(), func(t *testing.T) {
			var b dusk.Builder
			s.build(&b)
			b.For(-1).For(0x0102)
			if s.entity == "" {
				requireFault(t, s.message.For(1).Err(), dusk.ErrType, 9)
				requireFault(t, b.Err(), dusk.ErrType, 9)
				return
			}
			for _, m := range []dusk.Message{s.message.For(0x0102), s.message.For(-1).For(0x0102), b.Message(), parsed(s.entity)} {
				require.Equal(t, unhex(s.entity), []byte(m.Wire()))
				require.Equal(t, s.message.Type(), m.Type())
				id, _ := m.EntityID()
				require.Equal(t, int64(0x0102), id)
				if s.read != nil && m.Type() != dusk.TypeEntityUpdate {
					got, err := s.read(m)
					require.NoError(t, err)
					require.Equal(t, s.value, got)
				}
			}
		})
	}
}

func TestEveryContainerCanBeSkipped(t *testing.T) {
	last := dusk.Int(2, 7)
	for f := range everything().With(parsed("4003 01 07")).Fields() {
		for _, list := range []dusk.Message{dusk.List(1, f, last), dusk.List(1, f, last).For(3), dusk.List(1, dusk.List(4, f), last)} {
			m, err := dusk.Parse([]byte(list.Wire()))
			require.NoError(t, err)
			requireSame(t, last, m.Get(2))
		}
		requireSame(t, f, dusk.List(1, last, f).For(3).Get(f.Name()))
	}
}

func TestEntityUpdateKeepsBothIDs(t *testing.T) {
	e := someEntity
	e.ID2 = new(int64(6))
	got, err := dusk.EntityUpdate(9, e).EntityUpdate()
	require.NoError(t, err)
	require.Equal(t, e, got)
}

func TestFloatsKeepTheirBits(t *testing.T) {
	for _, bits := range []uint32{0x80000000, 0x7F800001, 0xFFC12345, 1} {
		v, err := dusk.Float(0, math.Float32frombits(bits)).Float()
		require.NoError(t, err)
		require.Equal(t, bits, math.Float32bits(v))
	}
}

func TestIntegersComeFromAnyContainerThatFits(t *testing.T) {
	for _, m := range []dusk.Message{dusk.Byte(1, -5), dusk.Short(1, -5), dusk.Int(1, -5), dusk.Long(1, -5), dusk.Int(1, -5).For(2)} {
		for _, read := range []func(dusk.Message) (any, error){
			through(dusk.Message.Byte), through(dusk.Message.Short), through(dusk.Message.Int), through(dusk.Message.Long),
		} {
			v, err := read(m)
			require.NoError(t, err)
			require.EqualValues(t, -5, v)
		}
	}
	requireFault(t, errorOnly(dusk.Short(1, 128).Byte()), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Int(1, -32769).Short()), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Long(1, 1<<31).Int()), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Float(1, 1).Int()), dusk.ErrType, 1)
}

func TestAccessorsAppendAndCopy(t *testing.T) {
	content := []byte{1}
	m := dusk.Bytes(0, content)
	content[0] = 2
	got, _ := m.Bytes()
	got[0] = 3
	got, _ = m.AppendBytes(got)
	require.Equal(t, []byte{3, 1}, got)

	texts, _ := dusk.Strings(0, "b").AppendStrings([]string{"a"})
	require.Equal(t, []string{"a", "b"}, texts)
	tiles, _ := dusk.Map(0, someMap).AppendMap([]int16{9})
	require.Equal(t, append([]int16{9}, someMap.Tiles...), tiles.Tiles)
	items, _ := dusk.Transaction(0, someItem).AppendTransaction([]dusk.Item{{}})
	require.Equal(t, []dusk.Item{{}, someItem}, items)
}

func TestValuesThatCannotBeEncoded(t *testing.T) {
	longest := strings.Repeat("x", 65535)
	notifies := func(n int) dusk.Message { return dusk.List(9, repeated(dusk.Notify(0), n)...) }
	for name, c := range map[string]struct {
		most, beyond dusk.Message
		cause        error
	}{
		"string":        {dusk.String(9, longest), dusk.String(9, longest+"x"), dusk.ErrTooLarge},
		"NUL is longer": {dusk.String(9, longest[2:]+"\x00"), dusk.String(9, longest[1:]+"\x00"), dusk.ErrTooLarge},
		"not UTF-8":     {dusk.String(9, "\ufffd"), dusk.String(9, "\xed\xa0\x80"), dusk.ErrString},
		"strings":       {dusk.Strings(9, make([]string, 65535)...), dusk.Strings(9, make([]string, 65536)...), dusk.ErrCount},
		"one of them":   {dusk.Strings(9, "", longest), dusk.Strings(9, "", "\xff"), dusk.ErrString},
		"list":          {notifies(32767), notifies(32768), dusk.ErrCount},
		"transaction":   {dusk.Transaction(9, make([]dusk.Item, 32767)...), dusk.Transaction(9, make([]dusk.Item, 32768)...), dusk.ErrCount},
		"units":         {dusk.Transaction(9, dusk.Item{Units: "😀"}), dusk.Transaction(9, dusk.Item{Units: "\xff"}), dusk.ErrString},
		"entity":        {dusk.EntityUpdate(9, dusk.Entity{Name: longest}), dusk.EntityUpdate(9, dusk.Entity{Name: longest + "x"}), dusk.ErrTooLarge},
		"empty layers":  {dusk.Map(9, dusk.TileMap{Layers: 16}), dusk.Map(9, dusk.TileMap{Layers: 17}), dusk.ErrCount},
		"negative map":  {dusk.Map(9, dusk.TileMap{X: -1}), dusk.Map(9, dusk.TileMap{Width: -1, Height: -1}), dusk.ErrCount},
		"tiles":         {dusk.Map(9, someMap), dusk.Map(9, dusk.TileMap{Width: 1, Height: 1, Layers: 1}), dusk.ErrCount},
		"low custom":    {dusk.Custom(9, 128, nil), dusk.Custom(9, 127, nil), dusk.ErrType},
		"high custom":   {dusk.Custom(9, 191, nil), dusk.Custom(9, 192, nil), dusk.ErrType},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, errorOnly(dusk.Parse([]byte(c.most.Wire()))))
			requireFault(t, c.beyond.Err(), c.cause, 9)
			requireFault(t, dusk.List(1, c.beyond).For(2).Get(9).Err(), c.cause, 1, 9)
		})
	}
}

func TestTheZeroMessageIsMissing(t *testing.T) {
	var m dusk.Message
	requireFault(t, m.Err(), dusk.ErrMissing)
	require.Equal(t, dusk.TypeInvalid, m.Type())
	require.Equal(t, dusk.Name(255), m.Name())
	require.Zero(t, m.Len())
	require.False(t, m.Equal(m))
	require.False(t, m.Has(0))
	require.ErrorIs(t, errorOnly(m.MarshalBinary()), dusk.ErrMissing)
	require.ErrorIs(t, errorOnly(m.MarshalJSON()), dusk.ErrMissing)
}

func TestBuilderKeepsItsFirstErrorUntilReset(t *testing.T) {
	var b dusk.Builder
	requireFault(t, b.List(1).List(2).String(3, "\xff").Custom(4, 0, nil).End().End().Err(), dusk.ErrString, 1, 2, 3)
	requireFault(t, b.Message().Err(), dusk.ErrString, 1, 2, 3)
	requireFault(t, b.Reset().End().Err(), dusk.ErrSyntax)
	requireFault(t, b.Reset().List(1).Err(), dusk.ErrSyntax, 1)
	requireFault(t, b.Reset().Notify(0).List(1).For(2).End().Err(), dusk.ErrSyntax, 1)
	requireFault(t, b.Reset().List(1).Add(dusk.Message{}).End().Err(), dusk.ErrMissing, 1)
	requireFault(t, b.Reset().Notify(1).Notify(2).Message().Err(), dusk.ErrCount)
	b.Reset().List(1)
	for range 32768 {
		b.Notify(0)
	}
	requireFault(t, b.End().Err(), dusk.ErrCount, 1)

	b.Reset().List(1).Add(everything()).List(2).End().For(3).Int(4, 5).For(6).End().For(7)
	requireSame(t, dusk.List(1, everything(), dusk.List(2).For(3), dusk.Int(4, 5).For(6)).For(7), b.Message())
}

// Short strings have paths of their own, which depend on the room around them.
func TestShortStringsOfEveryLength(t *testing.T) {
	var b dusk.Builder
	for size := range 40 {
		for _, end := range []string{"", "\x01", "\x00", "é", "😀"} {
			text := strings.Repeat("a", size) + end
			m := b.Reset().List(0).Int(2, 0).String(1, text).End().Message()
			requireSame(t, dusk.List(0, dusk.Int(2, 0), dusk.String(1, text)), m)
			m, _ = dusk.Parse([]byte(m.Wire()))
			got, err := m.Get(1).Text()
			require.NoError(t, err)
			require.Equal(t, text, got)
		}
		for at := range size {
			for _, after := range []int{0, 1, 20} {
				bad := []byte(dusk.List(0, append([]dusk.Message{dusk.String(1, strings.Repeat("a", size))}, repeated(dusk.Notify(1), after)...)...).Wire())
				bad[8+at] = 0x80 * byte(at%2)
				require.EqualValues(t, 8+at, requireFault(t, errorOnly(dusk.Parse(bad)), dusk.ErrString, 0, 1).Offset)
			}
		}
	}
}
