package dusk_test

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

type pet struct {
	Name  string `dusk:"0"`
	Level int16  `dusk:"1"`
}

type hero struct {
	HP      int32        `dusk:"0"`
	Title   *string      `dusk:"1"`
	Pet     pet          `dusk:"2"`
	Mount   *pet         `dusk:"3"`
	Skills  []string     `dusk:"4,omitempty"`
	Unknown dusk.Unknown `dusk:"unknown"`
}

// A celsius encodes itself, as text.
type celsius int

var errTooCold = errors.New("below absolute zero")

func (c celsius) AppendDusk(b []byte, name dusk.Name) ([]byte, error) {
	if c < -273 {
		return b, errTooCold
	}
	return wire.AppendString(b, name, fmt.Sprint(int(c), "C"))
}

func (c *celsius) UnmarshalDusk(m dusk.Message) error {
	text, err := m.Text()
	if err == nil {
		_, err = fmt.Sscanf(text, "%dC", (*int)(c))
	}
	return err
}

func TestEachGoTypeHasItsContainer(t *testing.T) {
	type embedded struct {
		A int8 `dusk:"0"`
	}
	tiles := dusk.TileMap{Width: 2, Height: 1, Layers: 1, Tiles: []int16{7, 8}}
	for _, c := range []struct {
		value any
		want  dusk.Message
	}{
		{int8(-1), dusk.Byte(9, -1)},
		{int16(-1), dusk.Short(9, -1)},
		{int32(-1), dusk.Int(9, -1)},
		{int64(-1), dusk.Long(9, -1)},
		{-1, dusk.Long(9, -1)},
		{uint8(255), dusk.Short(9, 255)},
		{uint16(65535), dusk.Int(9, 65535)},
		{uint32(math.MaxUint32), dusk.Long(9, math.MaxUint32)},
		{uint(7), dusk.Long(9, 7)},
		{uint64(math.MaxUint64), dusk.Long(9, -1)},
		{true, dusk.Byte(9, 1)},
		{float32(1.5), dusk.Float(9, 1.5)},
		{1.5, dusk.Double(9, 1.5)},
		{"a\x00😀", dusk.String(9, "a\x00😀")},
		{time.Unix(1, 2).UTC(), dusk.Long(9, 1_000_000_002)},
		{time.Second, dusk.Long(9, 1_000_000_000)},
		{[]byte{1, 2}, dusk.Bytes(9, []byte{1, 2})},
		{[2]byte{1, 2}, dusk.Bytes(9, []byte{1, 2})},
		{[]string{"a", "b"}, dusk.Strings(9, "a", "b")},
		{[]int16{1, -2}, dusk.Bytes(9, []byte{0, 1, 0xFF, 0xFE})},
		{[]int{1}, dusk.Bytes(9, []byte{0, 0, 0, 0, 0, 0, 0, 1})},
		{[]float32{1}, dusk.Bytes(9, []byte{0x3F, 0x80, 0, 0})},
		{[]bool{true, false}, dusk.List(9, dusk.Byte(0, 1), dusk.Byte(0, 0))},
		{[]pet{{"rex", 2}}, dusk.List(9, dusk.List(0, dusk.String(0, "rex"), dusk.Short(1, 2)))},
		{map[dusk.Name]string{5: "b", 2: "a"}, dusk.List(9, dusk.String(2, "a"), dusk.String(5, "b"))},
		{map[string]int8{"b": 2, "a": 1}, dusk.List(9, dusk.String(0, "a"), dusk.Byte(1, 1), dusk.String(0, "b"), dusk.Byte(1, 2))},
		{map[int8]bool{1: true, -1: false}, dusk.List(9, dusk.Byte(0, -1), dusk.Byte(1, 0), dusk.Byte(0, 1), dusk.Byte(1, 1))},
		{[2]int16{1, -2}, dusk.Bytes(9, []byte{0, 1, 0xFF, 0xFE})},
		{[0]int32{}, dusk.Bytes(9, nil)},
		{[2]string{"a", "b"}, dusk.Strings(9, "a", "b")},
		{[2][1]int8{{1}, {2}}, dusk.List(9, dusk.Bytes(0, []byte{1}), dusk.Bytes(0, []byte{2}))},
		{[1]*pet{{"rex", 2}}, dusk.List(9, dusk.List(0, dusk.String(0, "rex"), dusk.Short(1, 2)))},
		{[1]celsius{1}, dusk.List(9, dusk.String(0, "1C"))},
		{stamp(time.Unix(1, 2).UTC()), dusk.Long(9, 1_000_000_002)},
		{struct{ time.Time }{time.Unix(1, 2).UTC()}, dusk.Long(9, 1_000_000_002)},
		{map[[2]byte]bool{{2, 0}: true, {1, 9}: false}, dusk.List(9, dusk.Bytes(0, []byte{1, 9}), dusk.Byte(1, 0), dusk.Bytes(0, []byte{2, 0}), dusk.Byte(1, 1))},
		{map[[2]int8]bool{{0, -1}: true, {0, 1}: false}, dusk.List(9, dusk.Bytes(0, []byte{0, 1}), dusk.Byte(1, 0), dusk.Bytes(0, []byte{0, 0xFF}), dusk.Byte(1, 1))},
		{netip.MustParseAddr("127.0.0.1"), dusk.Bytes(9, []byte{127, 0, 0, 1})},
		{[]netip.Addr{{}}, dusk.List(9, dusk.Bytes(0, nil))},
		{halves{0.5: true}, dusk.Bytes(9, []byte{1})},
		{struct{}{}, dusk.Notify(9)},
		{tiles, dusk.Map(9, tiles)},
		{dusk.Entity{ID: 4, Name: "rat"}, dusk.EntityUpdate(9, dusk.Entity{ID: 4, Name: "rat"})},
		{[]dusk.Item{{Name: "cap", Count: 1}}, dusk.Transaction(9, dusk.Item{Name: "cap", Count: 1})},
		{dusk.About[int8]{ID: 195, Value: 'n'}, dusk.Byte(9, 'n').For(195)},
		{dusk.About[pet]{ID: 5}, dusk.List(9, dusk.String(0, ""), dusk.Short(1, 0)).For(5)},
		{celsius(20), dusk.String(9, "20C")},
		{[]celsius{1}, dusk.List(9, dusk.String(0, "1C"))},
		{struct {
			ID int64 `dusk:"id"`
		}{3}, dusk.Notify(9).For(3)},
		{struct {
			embedded
			B       int8 `dusk:"1"`
			Ignored chan int
		}{embedded: embedded{1}, B: 2}, dusk.List(9, dusk.Byte(0, 1), dusk.Byte(1, 2))},
		{struct {
			Empty []string `dusk:"0,omitempty"`
			Zero  int8     `dusk:"1,omitempty"`
			Nil   []string `dusk:"2,omitzero"`
			None  []string `dusk:"3,omitzero"`
			Given *int8    `dusk:"4"`
		}{None: []string{}, Given: new(int8(0))}, dusk.List(9, dusk.Strings(3), dusk.Byte(4, 0))},
	} {
		t.Run(fmt.Sprintf("%T", c.value), func(t *testing.T) {
			m, err := dusk.Marshal(9, c.value)
			require.NoError(t, err)
			requireSame(t, c.want, m)
			back := reflect.New(reflect.TypeOf(c.value))
			require.NoError(t, dusk.Unmarshal(m, back.Interface()))
			require.Equal(t, c.value, back.Elem().Interface())
		})
	}
}

func TestUnmarshalLeavesNothingOfTheLastMessage(t *testing.T) {
	var h hero
	require.NoError(t, dusk.Unmarshal(dusk.List(1, dusk.Int(0, 80), dusk.String(1, "sir"), dusk.Strings(4, "swim"), dusk.Notify(77)), &h))
	require.NoError(t, dusk.Unmarshal(dusk.List(1, dusk.List(2, dusk.Short(1, 3))), &h))
	require.Equal(t, hero{Pet: pet{Level: 3}}, h)
}

func TestMergeKeepsWhatIsAbsentAndWritesThroughNothing(t *testing.T) {
	before := hero{HP: 80, Pet: pet{"rex", 1}, Mount: &pet{"ed", 1}, Skills: []string{"swim", "dig"}}
	after := before
	change := dusk.List(1, dusk.List(2, dusk.Short(1, 2)), dusk.List(3, dusk.Short(1, 5)), dusk.Strings(4, "fly"))
	require.NoError(t, dusk.Merge(change, &after))
	require.Equal(t, hero{HP: 80, Pet: pet{"rex", 2}, Mount: &pet{"ed", 5}, Skills: []string{"fly"}}, after)
	require.Equal(t, hero{HP: 80, Pet: pet{"rex", 1}, Mount: &pet{"ed", 1}, Skills: []string{"swim", "dig"}}, before)
}

func TestUnknownFieldsSurviveAnOldStruct(t *testing.T) {
	newer := dusk.List(1, dusk.Custom(90, 130, []byte{1}), dusk.Int(0, 80), dusk.List(91, dusk.Double(0, 1)))
	var h hero
	require.NoError(t, dusk.Unmarshal(newer, &h))
	h.HP--
	m, err := dusk.Marshal(1, h)
	require.NoError(t, err)
	requireSame(t, dusk.Int(0, 79), m.Get(0))
	requireSame(t, newer.Get(90), m.Get(90))
	requireSame(t, newer.Get(91), m.Get(91))
}

func TestUnmarshalTakesTheFirstOfANameAndAnyIntegerThatFits(t *testing.T) {
	var p pet
	require.NoError(t, dusk.Unmarshal(dusk.List(1, dusk.Long(1, 7), dusk.Short(1, 8), dusk.Notify(9)), &p))
	require.Equal(t, pet{Level: 7}, p)
}

type prize struct {
	Gold *int32 `dusk:"0,oneof=prize"`
	Pet  *pet   `dusk:"1,oneof=prize"`
}

func TestUnmarshalErrorsHaveThePath(t *testing.T) {
	requireFault(t, dusk.Unmarshal(dusk.List(1, dusk.List(2, dusk.Int(0, 1))), new(hero)), dusk.ErrType, 1, 2, 0)
	requireFault(t, dusk.Unmarshal(dusk.List(1, dusk.List(3, dusk.Int(1, 1<<20))), new(hero)), dusk.ErrRange, 1, 3, 1)
	requireFault(t, dusk.Unmarshal(dusk.List(1, dusk.List(2, dusk.Int(0, 1))).Get(2), new(pet)), dusk.ErrType, 1, 2, 0)
	requireFault(t, dusk.Unmarshal(dusk.List(1).Get(2), new(pet)), dusk.ErrMissing, 1, 2)
	requireFault(t, dusk.Unmarshal(dusk.Byte(1, 2), new(bool)), dusk.ErrRange, 1)
	requireFault(t, dusk.Unmarshal(dusk.Byte(1, -1), new(uint8)), dusk.ErrRange, 1)
	requireFault(t, dusk.Unmarshal(dusk.Byte(1, 1), new(dusk.About[int8])), dusk.ErrType, 1)
	requireFault(t, dusk.Unmarshal(dusk.List(1, dusk.Int(0, 1)), new([]celsius)), dusk.ErrType, 1, 0)
	require.Error(t, dusk.Unmarshal(dusk.Bytes(1, []byte{1, 2, 3}), new([]int16)))
	require.Error(t, dusk.Unmarshal(dusk.Bytes(1, []byte{1, 2, 3}), new([4]byte)))
	require.Error(t, dusk.Unmarshal(dusk.List(1, dusk.Int(0, 1), dusk.List(1)), new(prize)), "both of a oneof")
	unsorted := dusk.List(1, dusk.Byte(0, 2), dusk.Byte(1, 0), dusk.Byte(0, 1), dusk.Byte(1, 0))
	require.Error(t, dusk.Unmarshal(unsorted, new(map[int8]int8)), "a map has one encoding")
	require.ErrorIs(t, dusk.Unmarshal(dusk.Notify(1), pet{}), dusk.ErrType)
	require.ErrorIs(t, dusk.Unmarshal(dusk.Notify(1), (*pet)(nil)), dusk.ErrType)
}

func TestMergeReplacesTheChoiceOfAOneof(t *testing.T) {
	p := prize{Gold: new(int32(5))}
	require.NoError(t, dusk.Merge(dusk.List(1, dusk.List(1)), &p))
	require.Equal(t, prize{Pet: &pet{}}, p)
}

type chain struct {
	Next *chain `dusk:"0"`
}

func TestMarshalRefusesValues(t *testing.T) {
	marshal := func(v any) error {
		m, err := dusk.Marshal(9, v)
		require.Equal(t, err, m.Err())
		return err
	}
	loop := &chain{}
	loop.Next = loop
	require.ErrorIs(t, marshal(loop), dusk.ErrTooDeep)
	requireFault(t, marshal(hero{Mount: &pet{Name: "\xff"}}), dusk.ErrString, 9, 3, 0)
	requireFault(t, marshal([]celsius{-300}), errTooCold, 9, 0)
	requireFault(t, marshal(nil), dusk.ErrMissing, 9)
	requireFault(t, marshal([]*pet{nil}), dusk.ErrMissing, 9, 0)
	require.ErrorIs(t, marshal(make([]bool, 32768)), dusk.ErrCount)
	require.ErrorIs(t, marshal(time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)), dusk.ErrRange)
	require.Error(t, marshal(prize{new(int32(1)), &pet{}}))
	for _, bytes := range []verbatim{"", "\x03\x09\x00", "\x01\x08", "\x01\x09\x01\x09"} {
		require.ErrorContains(t, marshal(bytes), "AppendDusk must")
	}
}

func TestMarshalRefusesTypes(t *testing.T) {
	for advice, v := range map[string]any{
		"chan int has no container":  make(chan int),
		"interface {} has no":        []any{},
		"complex64 has no container": [2]complex64{},
		"or arrays of those":         map[[2]float32]int{},
		"from a field that it embeds": struct {
			netip.Addr
			Port int
		}{},
		"which knows nothing of it": struct{ *netip.Addr }{},
		"is tagged but not exported": struct {
			netip.Addr
			port int `dusk:"0"`
		}{port: 1},
		"not plain integers":      map[float32]int{},
		"has no field with a tag": struct{ A int }{},
		"another field has the number 1": struct {
			A, B int `dusk:"1"`
		}{},
		"a number from 0 to 255": struct {
			A int `dusk:"256"`
		}{},
		"omitempty, omitzero or oneof": struct {
			A int `dusk:"1,often"`
		}{},
		"an int64": struct {
			A string `dusk:"id"`
		}{},
		"embeds the pointer": struct{ *pet }{},
		"give that field a name": struct {
			celsius
			A int `dusk:"1"`
		}{},
	} {
		_, err := dusk.Marshal(9, v)
		require.ErrorIs(t, err, dusk.ErrType, advice)
		require.ErrorContains(t, err, advice)
		require.ErrorIs(t, dusk.Unmarshal(dusk.List(9), reflect.New(reflect.TypeOf(v)).Interface()), dusk.ErrType, advice)
	}
}

func ExampleMarshal() {
	type Player struct {
		HP    int32        `dusk:"0"`
		Title *string      `dusk:"23"`      // left out when nil
		Rest  dusk.Unknown `dusk:"unknown"` // what a newer peer sent
	}
	m, err := dusk.Marshal(MSG_PLAYER, Player{HP: 80})
	fmt.Println(m, err)

	player := Player{Title: new("the Bold")}
	err = dusk.Merge(m, &player) // Unmarshal would clear the title
	fmt.Println(player.HP, *player.Title, err)
	// Output:
	// 15 list{0 int} <nil>
	// 80 the Bold <nil>
}
