package kitchen

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen/pantry"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// larder returns a valid Larder, whose jars are full.
func larder() Larder {
	l := NewLarder()
	l.Jar.Inside = []pantry.Jar{{Grams: 1, Recipe: "sesame"}}
	l.Spare = new(pantry.NewJar())
	l.Jars = Jars{{Barcode: pantry.Barcode{1, 2, 3}, Grams: 999}}
	l.Owned.ID = -7
	l.Coded = map[pantry.Barcode]pantry.Jar{{0xFF}: {Grams: 2}, {0, 9}: {Grams: 3}}
	l.Spice.Note = new("hush")
	return l
}

func TestImportedTypesAgreeWithMarshalAndJSON(t *testing.T) {
	type plain Larder
	want := MsgLarder(larder())
	m := want.Encode()
	reflected, err := dusk.Marshal(MSG_LARDER, plain(want))
	require.NoError(t, err)
	require.Equal(t, reflected.Wire(), m.Wire())
	require.Equal(t, want, decoded[MsgLarder](t, m))

	text, err := json.Marshal(want)
	require.NoError(t, err)
	var fromJSON MsgLarder
	require.NoError(t, json.Unmarshal(text, &fromJSON))
	require.Equal(t, want, fromJSON)
}

// decoded requires that Validate takes m, and that both of T's decoders give one value.
func decoded[T any, P interface {
	generated[T]
	UnmarshalBinary([]byte) error
}](t *testing.T, m dusk.Message) (v T) {
	t.Helper()
	_, err := Schema().Validate(m, schema.Either)
	require.NoError(t, err)
	var fromBytes T
	require.NoError(t, P(&v).UnmarshalDusk(m))
	require.NoError(t, P(&fromBytes).UnmarshalBinary([]byte(m.Wire())))
	require.Equal(t, v, fromBytes)
	return v
}

func TestImportedTypesKeepTheirDefaultsAndUnknownFields(t *testing.T) {
	l := decoded[MsgLarder](t, dusk.List(MSG_LARDER, dusk.List(FIELD_LARDER_SPARE), dusk.List(FIELD_LARDER_JARS, dusk.List(0, dusk.Int(99, 1)))))
	require.Equal(t, pantry.NewJar(), l.Jar)
	require.Equal(t, pantry.NewJar(), *l.Spare)
	require.EqualValues(t, 250, l.Jars[0].Grams)
	require.EqualValues(t, pantry.TASTE_SOUR, l.Taste)
	reads(t, int32(1))(l.Encode().Get(FIELD_LARDER_JARS).Get(0).Get(99).Int())

	require.Equal(t, MsgJar(pantry.NewJar()), decoded[MsgJar](t, dusk.List(MSG_JAR)))
	require.Equal(t, MsgWeighing{Scale: pantry.NewScale()}, decoded[MsgWeighing](t, dusk.List(MSG_WEIGHING, dusk.List(0))))

	l.Jar.Recipe = "kept"
	require.NoError(t, l.MergeDusk(dusk.List(MSG_LARDER, dusk.List(FIELD_LARDER_JAR, dusk.Int(pantry.FIELD_JAR_GRAMS, 9)))))
	require.Equal(t, pantry.Jar{Grams: 9, Recipe: "kept"}, l.Jar)
}

func TestAnErrorInAnImportedTypeHasItsWholePathAndOffset(t *testing.T) {
	l := larder()
	l.Jars[0].Grams = 1000
	kept, err := (*MsgLarder)(&l).AppendBinary([]byte("kept"))
	require.ErrorContains(t, err, "in 25/2/0/1: ")
	require.Equal(t, "kept", string(kept))

	bad := dusk.List(MSG_LARDER, dusk.List(FIELD_LARDER_JARS, dusk.List(0, dusk.Int(pantry.FIELD_JAR_GRAMS, 1000))))
	_, want := Schema().Validate(bad, schema.Either)
	require.ErrorContains(t, want, "byte 12, in 25/2/0/1: ")
	require.Equal(t, want, new(MsgLarder).UnmarshalDusk(bad))
	require.Equal(t, want, new(MsgLarder).UnmarshalBinary([]byte(bad.Wire())))

	refusedAlike[MsgJar](t, dusk.ErrType, dusk.List(MSG_JAR).For(1))
	refusedAlike[MsgLarder](t, dusk.ErrType, dusk.List(MSG_LARDER, dusk.List(FIELD_LARDER_JAR).For(1)))
}

func TestTheLimitOnDepthHoldsAcrossPackages(t *testing.T) {
	// Each larder is one list, and each jar two: itself, and those inside it.
	nested := func(larders, jars int) *MsgLarder {
		l := NewLarder()
		for range jars - 1 {
			l.Jar = pantry.Jar{Grams: 1, Inside: []pantry.Jar{l.Jar}}
		}
		for range larders - 1 {
			outer := NewLarder()
			outer.Deeper = new(l)
			l = outer
		}
		return (*MsgLarder)(&l)
	}
	_, err := nested(500, 250).AppendBinary(nil)
	require.NoError(t, err)
	_, err = nested(501, 250).AppendBinary(nil)
	require.ErrorIs(t, err, dusk.ErrTooDeep)

	require.NoError(t, new(MsgLarder).UnmarshalBinary([]byte(nested(32, 16).Encode().Wire())))
	require.ErrorIs(t, new(MsgLarder).UnmarshalBinary([]byte(nested(33, 16).Encode().Wire())), dusk.ErrTooDeep)
}

func TestImportedSecretsStayOutOfPrints(t *testing.T) {
	l := larder()
	pot := MsgPot{Spices: []pantry.Spice{l.Spice}}
	for _, v := range []any{l, MsgLarder(l), MsgJar(l.Jar.Inside[0]), pot, MsgCourse{Value: []dusk.Message{MsgLarder(l).Encode()}}} {
		require.Implements(t, (*fmt.Formatter)(nil), v)
		require.NotRegexp(t, "sesame|hush", fmt.Sprintf("%v %+v %#v", v, v, v))
	}
}

func TestHandlersTakeImportedMessages(t *testing.T) {
	var heard []any
	handlers := ServerHandlers{
		OnWeigh: func(m pantry.MsgWeigh) error {
			heard = append(heard, m.Load)
			return nil
		},
		// It holds an enum that kitchen extends, so its type is kitchen's.
		OnOrderIn: func(m MsgOrderIn) error {
			heard = append(heard, m.Aisle.String())
			return nil
		},
	}
	require.NoError(t, handlers.Dispatch(pantry.MsgWeigh{Load: 7}.Encode()))
	require.NoError(t, handlers.Dispatch(pantry.MsgOrderIn{Aisle: AISLE_CELLAR}.Encode()))
	require.Equal(t, []any{int32(7), "cellar"}, heard)
}

func TestImportedTypesAllocateNothing(t *testing.T) {
	weighing := MsgWeighing{Scale: pantry.NewScale()}
	m := weighing.Encode()
	buffer := make([]byte, 0, 64)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		var v MsgWeighing
		err := v.UnmarshalDusk(m)
		b, _ := v.AppendBinary(buffer)
		require.True(t, err == nil && string(b) == m.Wire())
	}))
}

func TestConstantsAndFieldsInPlace(t *testing.T) {
	require.Equal(t, []any{6, 0.5, `taste "first"`, 90 * time.Second, 72 * time.Hour}, []any{SEATS, SIMMER, MOTTO, REST, pantry.SHELF_LIFE})
	toast := dusk.List(MSG_TOAST, dusk.List(FIELD_TOAST_GLASS, dusk.Byte(FIELD_TOAST_GLASS_FULL, 1)))
	require.Equal(t, MsgToast{By: MOTTO, Glass: ToastGlass{Full: true}}, decoded[MsgToast](t, toast))

	reply := MsgSampleFromServer{ID: 4, Value: SampleReply{Result: new(pantry.NewJar())}}
	require.Equal(t, reply, decoded[MsgSampleFromServer](t, reply.Encode()))
}
