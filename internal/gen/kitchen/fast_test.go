package kitchen

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// These tests hold the straight-line code of flat lists and packed types against
// the general code that stands behind it.

var texts = []string{"", "jam", "plum jam", "crème", "🍓", "a\x00b", "\xff", strings.Repeat("x", 127), strings.Repeat("é", 64), strings.Repeat("y", 5000)}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomGauges(random *rand.Rand) Gauges {
	return Gauges{Level: pick[int16](random, 1, 50, 99, 100), Label: pick(random, texts[:7]...), Open: random.IntN(2) == 0,
		Ratio: random.Float64(), Count: int32(random.Uint32()), Note: pick(random, texts...)}
}

func randomLabel(random *rand.Rand) Label {
	dish := NewDish()
	dish.Name = pick(random, texts...)
	return Label{Code: pick[uint8](random, 0, 1, 200), Text: pick(random, texts[:7]...), Dish: dish, Weight: random.Float32(), Serial: random.Uint64()}
}

func randomTag(random *rand.Rand) Tag {
	return Tag{On: random.IntN(2) == 0, Name: pick(random, texts...), Title: pick(random, "", "jam", "🍓", "pickle"),
		Drift: pick[int64](random, math.MinInt64, -1, 5, 6), Blob: pick(random, nil, []byte{0xFF, 1}, []byte{1, 2, 3}),
		Key: [9]byte{0xFF, 8: byte(random.Uint32())}, Heat: pick[float32](random, -0.1, 0, 0.2, 0.3, 0.31)}
}

func randomPose(random *rand.Rand) Pose {
	return Pose{X: 1030*random.Float32() - 515, Y: pick[float32](random, -512, 0.005, 512), Yaw: random.Int32N(365), Crouch: random.IntN(2) == 0}
}

type twoEncoders[T any] interface {
	*T
	appendDusk([]byte, dusk.Name, int) ([]byte, error)
	appendFields([]byte, dusk.Name, int) ([]byte, error)
}

// encodings requires that both encoders agree on many random values, in buffers of
// many sizes, and returns the bytes of some.
func encodings[T any, P twoEncoders[T]](t require.TestingT, name dusk.Name, draw func(*rand.Rand) T) (all [][]byte) {
	random := rand.New(rand.NewPCG(1, uint64(name)))
	for range 200 {
		v := draw(random)
		want, wantErr := P(&v).appendFields([]byte("kept"), name, 0)
		buffer := append(make([]byte, 0, random.IntN(300)), "kept"...)
		got, err := P(&v).appendDusk(buffer, name, 0)
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
		if err == nil {
			spare := buffer[min(len(got), cap(buffer)):cap(buffer)]
			require.Equal(t, make([]byte, len(spare)), spare, "it wrote past the message")
			all = append(all, got[len("kept"):])
		}
	}
	const some = 20
	require.GreaterOrEqual(t, len(all), some)
	return all[:some]
}

// asAnotherPeerSends returns a list with its fields shuffled, some missing or
// repeated, and some unknown ones among them.
func asAnotherPeerSends(random *rand.Rand, encoded []byte) []byte {
	m, _ := dusk.Parse(encoded)
	fields := slices.Collect(m.Fields())[random.IntN(2):]
	for range random.IntN(3) {
		fields = append(fields, pick(random, dusk.Int(5, 1), dusk.String(250, "new 🍓"), dusk.Notify(2), dusk.List(6), fields[0]))
	}
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return []byte(dusk.List(m.Name(), fields...).Wire())
}

func FuzzFastPaths(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, list := range slices.Concat(encodings(f, MSG_GAUGES, randomGauges), encodings(f, MSG_LABELS, randomLabel)) {
		f.Add(list)
		f.Add(asAnotherPeerSends(random, list))
	}
	for _, packed := range slices.Concat(encodings(f, MSG_TAG, randomTag), encodings(f, MSG_AIM, randomPose)) {
		f.Add(packed)
		packed = bytes.Clone(packed)
		packed[random.IntN(len(packed))] ^= 1 << random.IntN(8)
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decodersAgree[Gauges](t, data)
		decodersAgree[Label](t, data)
		exactIsValid[Tag](t, data, TypeTag, MSG_TAG)
		exactIsValid[Pose](t, data, TypePose, MSG_AIM)
	})
}

// decodersAgree requires that the general decoder gives whatever the fast ones do.
func decodersAgree[T any, P interface {
	*T
	exactDusk(wire.Span) int
	consumeFields(*wire.Cursor)
	AppendDusk([]byte, dusk.Name) ([]byte, error)
}](t *testing.T, data []byte) {
	lent := bytes.Clone(data)
	for _, in := range []wire.Span{wire.SpanOf(lent), wire.SpanOfString(string(data))} {
		var fast, general T
		size := P(&fast).exactDusk(in)
		clear(lent)
		if size == 0 {
			continue
		}
		var c wire.Cursor
		c.Reset(data[:size])
		P(&general).consumeFields(&c)
		require.NoError(t, c.Close())
		require.Equal(t, fmt.Sprintf("%#v", general), fmt.Sprintf("%#v", fast))
		want, _ := P(&general).AppendDusk(nil, 0)
		got, _ := P(&fast).AppendDusk(nil, 0)
		require.Equal(t, want, got, "the unknown fields differ")
	}
}

// exactIsValid requires that what a packed type's fast decoder takes is valid by the
// schema, and is what the general encoder makes of the result.
func exactIsValid[T any, P interface {
	twoEncoders[T]
	exactDusk(wire.Run) bool
}](t *testing.T, data []byte, code dusk.Type, name dusk.Name) {
	var v T
	if !P(&v).exactDusk(wire.Run(data).Payload(code, name)) {
		require.Zero(t, v)
		return
	}
	m, _ := dusk.Parse(data)
	_, err := Schema().Validate(m, schema.Either)
	require.NoError(t, err)
	again, err := P(&v).appendFields(nil, name, 0)
	require.NoError(t, err)
	require.Equal(t, data, again)
}

func TestUsualMessagesTakeTheFastPaths(t *testing.T) {
	bytesOf := func(m dusk.Message) []byte { return []byte(m.Wire()) }
	label := MsgLabels{Value: []Label{{Code: 1, Text: "crème"}}}.Encode().Get(0)
	require.Equal(t, len(label.Wire()), new(Label).exactDusk(wire.SpanOf(bytesOf(label))))

	newer := dusk.List(MSG_GAUGES, dusk.String(FIELD_GAUGES_NOTE, "🍓"), dusk.Int(99, 1), dusk.Int(FIELD_GAUGES_COUNT, 7))
	require.Equal(t, len(newer.Wire()), new(Gauges).exactDusk(wire.SpanOf(bytesOf(newer))))

	require.True(t, new(Tag).exactDusk(wire.Run(bytesOf(MsgTag{Name: "🍓"}.Encode())).Payload(TypeTag, MSG_TAG)))
}

// A straight-line encoder knows its size at the start, so it grows a buffer less often.
func TestAUsualValueTakesTheFastEncoder(t *testing.T) {
	gauges := Gauges{Level: 1, Label: "plum jam", Note: strings.Repeat("x", 100)}
	fast := testing.AllocsPerRun(100, func() { gauges.appendDusk(nil, 0, 0) })
	general := testing.AllocsPerRun(100, func() { gauges.appendFields(nil, 0, 0) })
	require.Less(t, fast, general)
}

func TestAllocations(t *testing.T) {
	handlers := ClientHandlers{
		OnStep:   func(MsgStep) error { return nil },
		OnPose:   func(MsgPose) error { return nil },
		OnGauges: func(MsgGauges) error { return nil },
	}
	gauges := MsgGauges{Level: 1, Note: "plum"}
	for _, m := range []dusk.Message{MsgStep{ID: 1}.Encode(), MsgPose{ID: 1}.Encode(), gauges.Encode()} {
		require.Zero(t, testing.AllocsPerRun(100, func() { require.True(t, handlers.Dispatch(m) == nil) }), "%v", m)
	}
	newer := []byte(gauges.Encode().With(dusk.Int(99, 1)).Wire())
	require.Equal(t, 1.0, testing.AllocsPerRun(100, func() { require.True(t, gauges.UnmarshalBinary(newer) == nil) }))
}
