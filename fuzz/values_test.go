package fuzz_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// checkValues requires that the accessors read what the reference did, and that
// the constructors and a Builder make the same bytes from that.
func checkValues(t *testing.T, m dusk.Message, n node) {
	var b dusk.Builder
	var visited []string
	require.Equal(t, m.Wire(), rebuild(t, m, n, &b, &visited).Wire(), "from the constructors")
	require.Equal(t, m.Wire(), b.Message().Wire(), "from a Builder")

	var walked []string
	for _, field := range m.Walk() {
		walked = append(walked, field.Wire())
	}
	require.Equal(t, visited, walked)
}

func rebuild(t *testing.T, m dusk.Message, n node, b *dusk.Builder, visited *[]string) (again dusk.Message) {
	*visited = append(*visited, m.Wire())
	id, entity := m.EntityID()
	if int(m.Type()) != n.code || byte(m.Name()) != n.name || entity != n.entity || id != n.id {
		t.Fatalf("%x has the header of %v, want %+v", m.Wire(), m, n)
	}
	checkAccessors(t, m, n)

	if n.code == codeList {
		b.List(m.Name())
		fields := slices.Collect(m.Fields())
		require.Len(t, fields, len(n.fields))
		checkLookups(t, m, fields)
		for i := range fields {
			fields[i] = rebuild(t, fields[i], n.fields[i], b, visited)
		}
		again = dusk.List(m.Name(), fields...)
		b.End()
	} else if _, exact := n.goStrings(); !exact || n.code >= 64 && n.code < 128 {
		b.Add(m) // no constructor makes a lone surrogate, or one of the library's own types
		return m
	} else {
		again = construct(n, b)
	}
	if entity && n.code != codeEntityUpdate {
		b.For(id)
		return again.For(id)
	}
	return again
}

// checkLookups requires that the first of a name wins, however it is asked for.
func checkLookups(t *testing.T, list dusk.Message, fields []dusk.Message) {
	var first [256]string
	for _, field := range slices.Backward(fields) {
		first[field.Name()] = field.Wire()
	}
	index := list.Index()
	for _, field := range fields[:min(len(fields), 100)] {
		for _, name := range []dusk.Name{field.Name(), field.Name() + 1} {
			if want := first[name]; list.Get(name).Wire() != want || index.Get(name).Wire() != want || list.Has(name) != (want != "") {
				t.Fatalf("field %d of %x is not found as %x", name, list.Wire(), want)
			}
		}
	}
}

// checkAccessors calls every accessor: those of n's container give its value, and the others ErrType.
func checkAccessors(t *testing.T, m dusk.Message, n node) {
	texts, exact := n.goStrings()
	fits := func(suits bool, err error) bool {
		switch {
		case !suits:
			require.ErrorIs(t, err, dusk.ErrType)
		case !exact:
			require.ErrorIs(t, err, dusk.ErrString)
		default:
			require.NoError(t, err)
		}
		return suits
	}
	if v, err := m.Long(); fits(n.isInteger(), err) {
		require.Equal(t, n.numbers[0], v)
		checkNarrow(t, v, m.Byte)
		checkNarrow(t, v, m.Short)
		checkNarrow(t, v, m.Int)
	}
	if v, err := m.Float(); fits(n.code == codeFloat, err) {
		require.Equal(t, uint32(n.numbers[0]), math.Float32bits(v))
	}
	if v, err := m.Double(); fits(n.code == codeDouble, err) {
		require.Equal(t, uint64(n.numbers[0]), math.Float64bits(v))
	}
	if v, err := m.Text(); fits(n.code == codeString, err) {
		require.Equal(t, texts[0], v)
	}
	if v, err := m.Strings(); fits(n.code == codeStrings, err) {
		require.True(t, slices.Equal(texts, v), "want %q, got %q", texts, v)
	}
	if v, err := m.Bytes(); fits(n.code == codeBytes, err) {
		require.Equal(t, string(n.payload), string(v))
	}
	if v, err := m.Payload(); fits(n.code >= 64, err) {
		require.Equal(t, string(n.payload), string(v))
	}
	if v, err := m.Map(); fits(n.code == codeMap, err) {
		v.Tiles = append([]int16(nil), v.Tiles...)
		require.Equal(t, tileMapOf(n), v)
	}
	if v, err := m.EntityUpdate(); fits(n.code == codeEntityUpdate, err) {
		require.Equal(t, entityOf(n), v)
	}
	if v, err := m.Transaction(); fits(n.code == codeTransaction, err) {
		require.True(t, slices.Equal(itemsOf(n), v), "want %v, got %v", itemsOf(n), v)
	}
}

func checkNarrow[T int8 | int16 | int32](t *testing.T, want int64, read func() (T, error)) {
	if got, err := read(); int64(T(want)) == want {
		require.NoError(t, err)
		require.Equal(t, T(want), got)
	} else {
		require.ErrorIs(t, err, dusk.ErrRange)
	}
}

func construct(n node, b *dusk.Builder) dusk.Message {
	name := dusk.Name(n.name)
	texts, _ := n.goStrings()
	switch n.code {
	case codeNotify:
		b.Notify(name)
		return dusk.Notify(name)
	case codeByte:
		return twice(dusk.Byte, b.Byte, name, int8(n.numbers[0]))
	case codeShort:
		return twice(dusk.Short, b.Short, name, int16(n.numbers[0]))
	case codeInt:
		return twice(dusk.Int, b.Int, name, int32(n.numbers[0]))
	case codeLong:
		return twice(dusk.Long, b.Long, name, n.numbers[0])
	case codeFloat:
		return twice(dusk.Float, b.Float, name, math.Float32frombits(uint32(n.numbers[0])))
	case codeDouble:
		return twice(dusk.Double, b.Double, name, math.Float64frombits(uint64(n.numbers[0])))
	case codeString:
		return twice(dusk.String, b.String, name, texts[0])
	case codeBytes:
		return twice(dusk.Bytes, b.Bytes, name, n.payload)
	case codeMap:
		return twice(dusk.Map, b.Map, name, tileMapOf(n))
	case codeEntityUpdate:
		return twice(dusk.EntityUpdate, b.EntityUpdate, name, entityOf(n))
	case codeStrings:
		b.Strings(name, texts...)
		return dusk.Strings(name, texts...)
	case codeTransaction:
		b.Transaction(name, itemsOf(n)...)
		return dusk.Transaction(name, itemsOf(n)...)
	}
	b.Custom(name, dusk.Type(n.code), n.payload)
	return dusk.Custom(name, dusk.Type(n.code), n.payload)
}

func twice[T any](construct func(dusk.Name, T) dusk.Message, build func(dusk.Name, T) *dusk.Builder, name dusk.Name, v T) dusk.Message {
	build(name, v)
	return construct(name, v)
}

func tileMapOf(n node) dusk.TileMap {
	v := n.numbers
	m := dusk.TileMap{X: int16(v[0]), Y: int16(v[1]), Width: int16(v[2]), Height: int16(v[3]), Ground: int16(v[4]), Layers: int16(v[5])}
	for _, tile := range v[6:] {
		m.Tiles = append(m.Tiles, int16(tile))
	}
	return m
}

func entityOf(n node) dusk.Entity {
	v := n.numbers
	texts, _ := n.goStrings()
	e := dusk.Entity{ID: n.id, Name: texts[0], Kind: int8(v[1]), X: int16(v[2]), Y: int16(v[3]), Image: int16(v[4]), Step: int16(v[5])}
	if v[0] != n.id {
		e.ID2 = &v[0]
	}
	return e
}

func itemsOf(n node) (items []dusk.Item) {
	texts, _ := n.goStrings()
	for i := 0; i < len(texts); i += 2 {
		items = append(items, dusk.Item{Name: texts[i], Count: int32(n.numbers[i]), Cost: int32(n.numbers[i+1]), Units: texts[i+1]})
	}
	return items
}
