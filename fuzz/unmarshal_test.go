package fuzz_test

import (
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// These have the tags of generated types but not their methods, so Unmarshal
// decodes them by reflection.
type (
	taggedScalars     kitchen.Scalars
	taggedCollections kitchen.Collections
	taggedOptionals   kitchen.Optionals
)

// byHand has what Unmarshal takes and duskgen never writes.
type byHand struct {
	Embedded
	Word     int                   `dusk:"1"`
	Words    []uint                `dusk:"2"`
	Any      dusk.Message          `dusk:"3"`
	Next     *byHand               `dusk:"4"`
	Children []byHand              `dusk:"5"`
	Sparse   map[int8]*Embedded    `dusk:"6"`
	Named    map[dusk.Name]float32 `dusk:"7"`
	Rest     dusk.Unknown          `dusk:"unknown"`
}

type Embedded struct {
	Label string `dusk:"0"`
}

// beyondSchemas has what Unmarshal takes and no schema can declare.
type beyondSchemas struct {
	At      [3]float32        `dusk:"0"`
	Pair    [2]Embedded       `dusk:"1"`
	Cells   map[[2]int16]bool `dusk:"2"`
	Address netip.Addr        `dusk:"3"`
	When    stamp             `dusk:"4,omitzero"`
}

type stamp time.Time

// A flatRecord has only ints, longs and strings, which have a fast path.
type flatRecord struct {
	A0      int32 `dusk:"0"`
	A1      int32 `dusk:"1"`
	A2      int32 `dusk:"2"`
	Skipped int32
	A3      int32        `dusk:"3"`
	A4      int32        `dusk:"4"`
	A5      int32        `dusk:"5"`
	A6      int32        `dusk:"6"`
	A7      int32        `dusk:"7"`
	A8      int32        `dusk:"8"`
	A9      int32        `dusk:"9"`
	Long    int64        `dusk:"10"`
	First   string       `dusk:"11"`
	Second  string       `dusk:"12"`
	Third   string       `dusk:"13"`
	Rest    dusk.Unknown `dusk:"unknown"`
}

var byHandSchema = schema.MustParse("hand.dusk", `protocol hand
list Embedded { label = 0 string }
list Hand {
  label = 0 string
  word = 1 long
  words = 2 repeated ulong
  next = 4 optional Hand
  children = 5 repeated Hand
  sparse = 6 map<byte, Embedded>
  named = 7 indexed float
}
message hand = 0 Hand`)

// FuzzUnmarshal requires that reflection and generated code agree on values and
// errors, that Marshal gives back what Unmarshal was given, and that UnmarshalBytes
// is Parse and Unmarshal.
func FuzzUnmarshal(f *testing.F) {
	for _, data := range slices.Concat(seedBytes(10), seedExamples()) {
		f.Add(data)
	}
	g := fuzz.New(1, fuzz.Options{Schema: byHandSchema, Size: 12})
	for range 10 {
		f.Add([]byte(g.Message().Wire()))
	}
	for _, m := range seedRecords() {
		f.Add([]byte(m.Wire()))
	}
	seed, err := dusk.Marshal(0, beyondSchemas{
		Cells:   map[[2]int16]bool{{0, 1}: true, {0, -1}: false},
		Address: netip.IPv6Loopback(),
		When:    stamp(time.Unix(1, 0)),
	})
	require.NoError(f, err)
	f.Add([]byte(seed.Wire()))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkUnmarshalBytes[flatRecord](t, data)
		checkUnmarshalBytes[byHand](t, data)
		checkUnmarshalBytes[beyondSchemas](t, data)
		checkUnmarshalBytes[taggedScalars](t, data)
		checkUnmarshalBytes[taggedCollections](t, data)
		checkUnmarshalBytes[kitchen.Optionals](t, data)
		if m, err := dusk.Parse(data); err == nil {
			checkUnmarshal(t, m)
		}
	})
}

func checkUnmarshal(t *testing.T, m dusk.Message) {
	checkTwins(t, m, new(taggedScalars), new(kitchen.Scalars))
	checkTwins(t, m, new(taggedCollections), new(kitchen.Collections))
	checkTwins(t, m, new(taggedOptionals), new(kitchen.Optionals))

	used := byHand{Word: 1, Next: &byHand{Word: 2}, Named: map[dusk.Name]float32{9: 9}}
	merged := used
	var fresh byHand
	err := unmarshal(t, m, &fresh)
	require.Equal(t, err, dusk.Merge(m, &merged))
	require.True(t, used.Next.Word == 2 && len(used.Named) == 1 && used.Named[9] == 9, "Merge wrote through to the original")
	if err != nil {
		return
	}
	require.NoError(t, dusk.Unmarshal(m, &used))
	require.Equal(t, knownPart(fresh), knownPart(used), "a value was left over")

	again, err := dusk.Marshal(m.Name(), &fresh)
	if !errorIsAny(err, dusk.ErrTooDeep, dusk.ErrCount) { // absent fields appear, and may pass a limit
		requireKept(t, byHandSchema.Messages[0].Type, nodeOf(t, m), nodeOf(t, again))
	}
}

func checkUnmarshalBytes[T any](t *testing.T, data []byte) {
	var got T
	var err error
	input := exact(data)
	generatedCost.check(t, len(data), func() { err = dusk.UnmarshalBytes(input, &got) })
	clear(input) // got must hold copies

	// Inside another struct, a T has no fast path.
	var want struct {
		Value T `dusk:"value"`
	}
	m, parseErr := dusk.Parse(data)
	require.Equal(t, dusk.Unmarshal(m, &want), err)
	_, size, referenceErr := decode(data, 16<<20, 64)
	if referenceErr != nil || size < len(data) {
		require.Error(t, parseErr)
		require.Equal(t, parseErr, err)
		require.Zero(t, got)
		return
	}
	var whole T
	require.Equal(t, err, dusk.Unmarshal(m, &whole))
	for _, v := range []*T{&got, &whole} {
		// Encodings compare NaNs by their bits.
		wantAgain, wantErr := dusk.Marshal(0, &want.Value)
		again, againErr := dusk.Marshal(0, v)
		require.Equal(t, wantErr, againErr)
		require.Equal(t, wantAgain.Wire(), again.Wire())
	}
}

func unmarshal(t *testing.T, m dusk.Message, v any) (err error) {
	generatedCost.check(t, len(m.Wire()), func() { err = dusk.Unmarshal(m, v) })
	if err != nil {
		placed(t, err, len(m.Wire()))
	}
	return err
}

func checkTwins(t *testing.T, m dusk.Message, tagged any, generated dusk.Unmarshaler) {
	err := unmarshal(t, m, tagged)
	generatedErr := generated.UnmarshalDusk(m)
	// Like an accessor, and unlike generated code, Unmarshal ignores an id that it has no place for.
	if e, ok := generatedErr.(*dusk.Error); ok && e.Detail == "want no entity id, and there is one" {
		require.True(t, scan.HasID(m.Wire()[e.Offset]))
		return
	}
	require.Equal(t, generatedErr, err, "%v", reflect.TypeOf(tagged))
	if err != nil {
		return
	}
	require.Equal(t, knownPart(generated), knownPart(tagged))
	want, wantErr := dusk.Marshal(m.Name(), generated)
	got, err := dusk.Marshal(m.Name(), tagged)
	require.Equal(t, wantErr, err)
	require.Equal(t, want.Wire(), got.Wire())
}
