package dusk_test

import (
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

func jsonOf(t *testing.T, m dusk.Message) string {
	t.Helper()
	text, err := m.MarshalJSON()
	require.NoError(t, err)
	return string(text)
}

func fromJSON(text string) dusk.Message {
	m, _ := dusk.Limits{}.ParseJSON([]byte(text))
	return m
}

func viaJSON(t *testing.T, m dusk.Message) dusk.Message { return fromJSON(jsonOf(t, m)) }

func TestJSONOfEveryContainer(t *testing.T) {
	for _, s := range specimens {
		head := `{"type":"` + s.message.Type().String() + `","name":9`
		if s.message.Type().IsCustom() {
			head = `{"type":"custom","code":191,"name":9`
		}
		if s.message.Type() != dusk.TypeEntityUpdate {
			require.Equal(t, head+s.json+"}", jsonOf(t, s.message))
		}
		if s.entity != "" {
			require.Equal(t, head+`,"id":"258"`+s.json+"}", jsonOf(t, s.message.For(258)))
		}
	}
	requireSame(t, everything(), viaJSON(t, everything()))

	twoIDs := dusk.EntityUpdate(0, dusk.Entity{ID: 1, ID2: new(int64(2))})
	require.Contains(t, jsonOf(t, twoIDs), `"id2":"2"`)
	requireSame(t, twoIDs, viaJSON(t, twoIDs))
}

func TestJSONValues(t *testing.T) {
	for digits, value := range map[string]string{
		"0500 80000000":         `"-0"`,
		"0500 7f800000":         `"Infinity"`,
		"0500 ff800000":         `"-Infinity"`,
		"0500 7fc00000":         `"NaN"`,
		"0500 7f800001":         `"NaN:7f800001"`,
		"0500 00000001":         `1e-45`,
		"0500 7f7fffff":         `3.4028235e+38`,
		"0500 33d6bf95":         `1e-7`,
		"2100 7ff8000000000000": `"NaN"`,
		"2100 fff8000000000000": `"NaN:fff8000000000000"`,

		"0600 0002 c080":              `"\u0000"`,
		"0600 0006 eda0bdedb880":      `"😀"`,
		"0600 0006 edb880eda0bd":      `"\ude00\ud83d"`,
		"0600 0004 225c0a2f":          `"\"\\\n/"`,
		"0600 0007 1b 7f c29b e280ae": `"\u001b\u007f\u009b\u202e"`,
	} {
		m := parsed(digits)
		require.Equal(t, `{"type":"`+m.Type().String()+`","name":0,"value":`+value+"}", jsonOf(t, m))
		requireSame(t, m, viaJSON(t, m))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		m := dusk.List(0, dusk.Float(0, math.Float32frombits(random.Uint32())), dusk.Double(0, math.Float64frombits(random.Uint64())))
		requireSame(t, m, viaJSON(t, m))
	}
}

func TestJSONInputIsLenientWhereNothingIsLost(t *testing.T) {
	for text, want := range map[string]dusk.Message{
		` { "value" : [ {"name":2,"type":"notify"} ], "id":3, "name":1, "type":"list" } `:                          dusk.List(1, dusk.Notify(2)).For(3),
		`{"symbol":"A","time":"t","conn":1,"from":{"a":["]"]},"type":"notify","name":1}`:                           dusk.Notify(1),
		`{"type":"long","name":1,"value":9007199254740993}`:                                                        dusk.Long(1, 1<<53+1),
		`{"\u0074ype":"int","name":1.0,"value":1e3}`:                                                               dusk.Int(1, 1000),
		`{"type":"string","name":1,"value":"\ud83d\ude00\/"}`:                                                      dusk.String(1, "😀/"),
		`{"value":{"layers":[[1,2],[772,-1]],"ground":1,"height":1,"width":2,"y":-2,"x":1},"name":1,"type":"map"}`: dusk.Map(1, someMap),
	} {
		requireSame(t, want, fromJSON(text))
	}
}

func TestJSONErrors(t *testing.T) {
	// The caret is not part of the text: it marks the error's offset.
	const mapStart = `{"type":"map","name":1,"value":{"x":0,"y":0,"ground":0,"height":1,"width":`
	for text, cause := range map[string]error{
		`^`:                                 io.ErrUnexpectedEOF,
		`{"type":"notify^`:                  io.ErrUnexpectedEOF,
		`{"type":^x}`:                       dusk.ErrSyntax,
		`{"type":"notify","name":1} ^{}`:    dusk.ErrSyntax,
		`^[]`:                               dusk.ErrType,
		`^{"name":1}`:                       dusk.ErrSyntax,
		`^{"type":"notify"}`:                dusk.ErrSyntax,
		`^{"type":"int","name":1}`:          dusk.ErrSyntax,
		`{"type":^"bool","name":1}`:         dusk.ErrUnknownType,
		`{"type":"notify","name":^256}`:     dusk.ErrRange,
		`{"type":"notify","name":^"1"}`:     dusk.ErrType,
		`{"type":"notify",^"Name":1}`:       dusk.ErrSyntax,
		`{"name":1,^"name":1,"type":"int"}`: dusk.ErrSyntax,

		`{"type":"notify","name":1,"value":^null}`:                dusk.ErrType,
		`{"type":"notify","name":1,"code":^128}`:                  dusk.ErrSyntax,
		`{"type":"string","name":1,"hidden":^true}`:               dusk.ErrMissing,
		`{"type":"byte","name":1,"value":^128}`:                   dusk.ErrRange,
		`{"type":"int","name":1,"value":^1.5}`:                    dusk.ErrRange,
		`{"type":"long","name":1,"value":^"9223372036854775808"}`: dusk.ErrRange,
		`{"type":"long","name":1,"value":^9007199254740993.0}`:    dusk.ErrRange,
		`{"type":"long","name":1,"value":^"0x10"}`:                dusk.ErrSyntax,
		`{"type":"float","name":1,"value":^1e39}`:                 dusk.ErrRange,
		`{"type":"float","name":1,"value":^"NaN:3f800000"}`:       dusk.ErrRange,
		`{"type":"float","name":1,"value":^"inf"}`:                dusk.ErrSyntax,
		`{"type":"string","name":1,"value":"a^` + "\xff" + `"}`:   dusk.ErrString,
		`{"type":"strings","name":1,"value":["a",^1]}`:            dusk.ErrType,
		`{"type":"bytes","name":1,"value":^"abc"}`:                dusk.ErrSyntax,
		`^{"type":"custom","name":1,"value":""}`:                  dusk.ErrSyntax,
		`{"type":"custom","name":1,"value":"","code":^192}`:       dusk.ErrRange,
		`{"type":"custom","name":1,"value":"","code":64,"id":^1}`: dusk.ErrType,
		`{"type":"transaction","name":1,"value":[^{"name":""}]}`:  dusk.ErrSyntax,
		`^{"type":"entity-update","name":1,"value":{}}`:           dusk.ErrSyntax,

		mapStart + `^-1,"layers":[]}}`:                                   dusk.ErrRange,
		mapStart + `2,"layers":[^[1]]}}`:                                 dusk.ErrCount,
		mapStart + `0,"layers":[` + strings.Repeat("[],", 16) + `^[]]}}`: dusk.ErrCount,

		`{"type":"string","name":1,"value":^"` + strings.Repeat("x", 65536) + `"}`:      dusk.ErrTooLarge,
		`{"type":"strings","name":1,"value":[` + strings.Repeat(`"",`, 65535) + `^""]}`: dusk.ErrCount,
	} {
		before, after, _ := strings.Cut(text, "^")
		var e *dusk.Error
		require.ErrorAs(t, fromJSON(before+after).Err(), &e, "%.80s", text)
		require.ErrorIs(t, e, cause, "%.80s", text)
		require.EqualValues(t, len(before), e.Offset, "%.80s", text)
	}
	requireFault(t, fromJSON(`{"value":[{"value":true,"type":"int","name":22}],"type":"list","name":15}`).Err(), dusk.ErrType, 15, 22)
}

func TestJSONHasTheSameLimits(t *testing.T) {
	m := dusk.List(0, dusk.List(1, dusk.Map(2, someMap)))
	text, size := []byte(jsonOf(t, m)), len(m.Wire())
	require.NoError(t, errorOnly(dusk.Limits{MaxSize: size, MaxDepth: 2}.ParseJSON(text)))
	require.ErrorIs(t, errorOnly(dusk.Limits{MaxSize: size - 1}.ParseJSON(text)), dusk.ErrTooLarge)
	require.ErrorIs(t, errorOnly(dusk.Limits{MaxDepth: 1}.ParseJSON(text)), dusk.ErrTooDeep)
	require.ErrorIs(t, errorOnly(dusk.Limits{MaxDepth: 1}.ParseJSON([]byte(jsonOf(t, dusk.List(0, dusk.List(1)))))), dusk.ErrTooDeep)
	require.ErrorIs(t, fromJSON(strings.Repeat("[", 1<<20)).Err(), dusk.ErrTooDeep)
	require.ErrorIs(t, errorOnly(dusk.Limits{MaxSize: size}.ParseJSON(append(text, strings.Repeat(" ", 8192)...))), dusk.ErrTooLarge)
}

func TestMessageInAStructOfPackageJSON(t *testing.T) {
	type envelope struct{ Body dusk.Message }
	want := everything().With(parsed("0601 0004 3c eda080"))
	text, err := json.Marshal(envelope{want})
	require.NoError(t, err)
	var got envelope
	require.NoError(t, json.Unmarshal(text, &got))
	require.NoError(t, json.Unmarshal([]byte(`{"Body":null}`), &got))
	requireSame(t, want, got.Body)
}
