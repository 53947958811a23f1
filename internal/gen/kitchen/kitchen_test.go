package kitchen

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	fuzz "github.com/google/gofuzz"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// filler fills values with anything that their types in the schema allow.
func filler(seed int64) *fuzz.Fuzzer {
	return fuzz.NewWithSeed(seed).NilChance(0.3).NumElements(1, 3).MaxDepth(12).Funcs(
		func(*dusk.Unknown, fuzz.Continue) {},
		func(s *string, c fuzz.Continue) { *s = c.RandString() + []string{"", "", "\x00", "😀"}[c.Intn(4)] },
		func(t *time.Time, c fuzz.Continue) { *t = time.Unix(0, c.Int63()).UTC() },
		func(m *dusk.TileMap, c fuzz.Continue) {
			*m = dusk.TileMap{X: int16(c.Int()), Width: 2, Height: 1, Layers: 1, Tiles: []int16{int16(c.Int()), -1}}
		},
		func(o *Optionals, c fuzz.Continue) {
			c.FuzzNoCustom(o)
			if o.Gold != nil || o.Meal != nil {
				o.Notes = nil
			}
			if o.Gold != nil {
				o.Meal = nil
			}
		})
}

type generated[T any] interface {
	*T
	dusk.Marshaler
	dusk.Unmarshaler
}

// agree checks values of a generated type T against their conversions to Plain,
// which has T's tags and none of its methods, and so is encoded by reflection.
func agree[T any, P generated[T], Plain any](t *testing.T, name dusk.Name, plain func(T) Plain, also func(T, dusk.Message)) {
	for seed := range int64(300) {
		var v, decoded, fromJSON T
		filler(seed).Fuzz(&v)
		encoded, err := P(&v).AppendDusk(nil, name)
		require.NoError(t, err)
		m, err := dusk.Parse(encoded)
		require.NoError(t, err)
		unknown, err := Schema().Validate(m, schema.Either)
		require.NoError(t, err)
		require.Empty(t, unknown)

		reflected, err := dusk.Marshal(name, plain(v))
		require.NoError(t, err)
		require.Equal(t, m.Wire(), reflected.Wire())

		require.NoError(t, P(&decoded).UnmarshalDusk(m))
		require.Equal(t, v, decoded)
		var unreflected Plain
		require.NoError(t, dusk.Unmarshal(m, &unreflected))
		require.Equal(t, plain(v), unreflected)

		text, err := json.Marshal(v)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &fromJSON))
		require.Equal(t, v, fromJSON)
		also(v, m)
	}
}

// reads returns a check that an accessor gives want.
func reads[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestScalarsAgreeWithMarshalAndTheAccessors(t *testing.T) {
	type plain Scalars
	agree(t, MSG_SCALARS, func(v Scalars) plain { return plain(v) }, func(v Scalars, m dusk.Message) {
		reads(t, v.Flag)(dusk.Or(m.Get(FIELD_SCALARS_FLAG), !v.Flag))
		reads(t, v.Tiny)(m.Get(FIELD_SCALARS_TINY).Byte())
		reads(t, v.Small)(m.Get(FIELD_SCALARS_SMALL).Short())
		reads(t, v.Medium)(m.Get(FIELD_SCALARS_MEDIUM).Int())
		reads(t, v.Large)(m.Get(FIELD_SCALARS_LARGE).Long())
		reads(t, v.Utiny)(dusk.Or(m.Get(FIELD_SCALARS_UTINY), ^v.Utiny))
		reads(t, v.Usmall)(dusk.Or(m.Get(FIELD_SCALARS_USMALL), ^v.Usmall))
		reads(t, v.Umedium)(dusk.Or(m.Get(FIELD_SCALARS_UMEDIUM), ^v.Umedium))
		reads(t, v.Ularge)(dusk.Or(m.Get(FIELD_SCALARS_ULARGE), ^v.Ularge))
		reads(t, v.Single)(m.Get(FIELD_SCALARS_SINGLE).Float())
		reads(t, v.Precise)(m.Get(FIELD_SCALARS_PRECISE).Double())
		reads(t, v.Text)(m.Get(FIELD_SCALARS_TEXT).Text())
		reads(t, v.UUID[:])(m.Get(FIELD_SCALARS_UUID).Bytes())
		reads(t, v.When.UnixNano())(m.Get(FIELD_SCALARS_WHEN).Long())
		reads(t, v.Took)(dusk.Or(m.Get(FIELD_SCALARS_TOOK), ^v.Took))
		reads(t, v.Rank)(dusk.Or(m.Get(FIELD_SCALARS_RANK), ^v.Rank))
		reads(t, v.Tiles)(m.Get(FIELD_SCALARS_TILES).Map())
		reads(t, v.Arrival)(m.Get(FIELD_SCALARS_ARRIVAL).EntityUpdate())
		require.True(t, dusk.Transaction(FIELD_SCALARS_STOCK, v.Stock...).Equal(m.Get(FIELD_SCALARS_STOCK)))
		require.True(t, dusk.String(FIELD_SCALARS_OWNER, v.Owner.Value).For(v.Owner.ID).Equal(m.Get(FIELD_SCALARS_OWNER)))
	})
}

func TestCollectionsAgreeWithMarshalAndTheAccessors(t *testing.T) {
	type plain Collections
	agree(t, MSG_COLLECTIONS, func(v Collections) plain { return plain(v) }, func(v Collections, m dusk.Message) {
		require.True(t, dusk.Strings(FIELD_COLLECTIONS_WORDS, v.Words...).Equal(m.Get(FIELD_COLLECTIONS_WORDS)))
		require.Equal(t, len(v.Dishes), m.Get(FIELD_COLLECTIONS_DISHES).Len())
		require.Equal(t, 2*len(v.Prices), m.Get(FIELD_COLLECTIONS_PRICES).Len())
		for index, shelf := range v.Shelves {
			reads(t, shelf)(m.Get(FIELD_COLLECTIONS_SHELVES).Get(index).Text())
		}
	})
}

func TestOptionalsAgreeWithMarshalAndTheAccessors(t *testing.T) {
	type plain Optionals
	agree(t, MSG_OPTIONALS, func(v Optionals) plain { return plain(v) }, func(v Optionals, m dusk.Message) {
		require.Equal(t, v.Count != nil, m.Has(FIELD_OPTIONALS_COUNT))
		require.Equal(t, v.Words != nil, m.Has(FIELD_OPTIONALS_WORDS))
		if v.Dish != nil {
			reads(t, v.Dish.Name)(m.Get(FIELD_OPTIONALS_DISH).Get(FIELD_DISH_NAME).Text())
		}
	})
}

func TestAbsentFieldsTakeTheirDefaultsUnlessMerged(t *testing.T) {
	dish := Dish{Name: "pie", Serves: 9}
	change := dusk.List(MSG_ORDER, dusk.Byte(FIELD_DISH_HOT, 0), dusk.Long(FIELD_DISH_SERVES, 4), dusk.Short(FIELD_DISH_SERVES, 5))
	require.NoError(t, dusk.Merge(change, &dish))
	require.Equal(t, Dish{Name: "pie", Serves: 4}, dish)
	require.NoError(t, dusk.Unmarshal(change, &dish))
	require.Equal(t, Dish{Name: "soup `du` jour", Serves: 4, Takes: 90 * time.Minute, MadeBy: RANK_CHEF}, dish)
}

func TestOptionalTellsAbsentFromZero(t *testing.T) {
	var o MsgOptionals
	require.NoError(t, o.UnmarshalDusk(MsgOptionals{Count: new(int32(0)), Words: []string{}, Blob: []byte{}}.Encode()))
	require.Equal(t, MsgOptionals{Count: new(int32(0)), Words: []string{}, Blob: []byte{}}, o)
	require.NoError(t, o.UnmarshalDusk(dusk.List(MSG_OPTIONALS)))
	require.Zero(t, o)
}

func TestUnknownFieldsAndEnumValuesSurvive(t *testing.T) {
	newer := dusk.List(MSG_TREE, dusk.Double(70, 1), dusk.List(FIELD_TREE_DISH, dusk.Byte(FIELD_DISH_MADE_BY, 99), dusk.String(71, "new")))
	var tree MsgTree
	require.NoError(t, tree.UnmarshalBinary([]byte(newer.Wire())))
	tree.Dish.Serves++
	sent := tree.Encode()
	reads(t, 1.0)(sent.Get(70).Double())
	reads(t, "new")(sent.Get(FIELD_TREE_DISH).Get(71).Text())
	reads(t, int8(99))(sent.Get(FIELD_TREE_DISH).Get(FIELD_DISH_MADE_BY).Byte())
	require.Equal(t, "chef 99", fmt.Sprint(Rank(RANK_CHEF), " ", tree.Dish.MadeBy))
}

func TestBoundsHoldInEncoderDecoderAndValidation(t *testing.T) {
	type plain Bounded
	for field, breach := range []func(*Bounded){
		FIELD_BOUNDED_LEVEL:  func(b *Bounded) { b.Level = 100 },
		FIELD_BOUNDED_HEAT:   func(b *Bounded) { b.Heat = float32(math.NaN()) },
		FIELD_BOUNDED_NAME:   func(b *Bounded) { b.Name = "😀!" }, // five bytes in Go, seven on the wire
		FIELD_BOUNDED_BLOB:   func(b *Bounded) { b.Blob = make([]byte, 3) },
		FIELD_BOUNDED_ROLLS:  func(b *Bounded) { b.Rolls = []int8{1, 7} },
		FIELD_BOUNDED_TAGS:   func(b *Bounded) { b.Tags = []string{"abc"} },
		FIELD_BOUNDED_DISHES: func(b *Bounded) { b.Dishes = make([]Dish, 2) },
		FIELD_BOUNDED_SCORES: func(b *Bounded) { b.Scores = map[uint8]float64{10: 0} },
		FIELD_BOUNDED_STOCK:  func(b *Bounded) { b.Stock = make([]dusk.Item, 2) },
		FIELD_BOUNDED_BIG:    func(b *Bounded) { b.Big = math.MaxUint64 },
		FIELD_BOUNDED_OWNER:  func(b *Bounded) { b.Owner.Value = "abc" },
	} {
		b := NewBounded()
		require.NoError(t, MsgBounded(b).Encode().Err())
		breach(&b)
		unchecked, err := dusk.Marshal(MSG_BOUNDED, plain(b))
		require.NoError(t, err)
		kept, encoding := (*MsgBounded)(&b).AppendBinary([]byte("kept"))
		require.Equal(t, "kept", string(kept))
		_, validating := Schema().Validate(unchecked, schema.Either)
		for _, err := range []error{encoding, validating, b.UnmarshalDusk(unchecked)} {
			require.ErrorContains(t, err, fmt.Sprintf("in %d/%d", MSG_BOUNDED, field))
		}
	}
}

func TestOnlyAnEmptiedSliceIsDecodedInto(t *testing.T) {
	encoded := func(name string) []byte { return []byte(dusk.Transaction(MSG_STOCK, dusk.Item{Name: name}).Wire()) }
	var stock MsgStock
	require.NoError(t, stock.UnmarshalBinary(encoded("cap")))
	first := stock.Value
	require.NoError(t, stock.UnmarshalBinary(encoded("pear")))
	require.Equal(t, "cap", first[0].Name)
	stock.Value = first[:0]
	require.NoError(t, stock.UnmarshalBinary(encoded("plum")))
	require.Equal(t, []dusk.Item{{Name: "plum"}}, stock.Value)
	require.Same(t, &first[0], &stock.Value[0])
}

// Fields 1 to 4 of Scalars are a run, which is read at once if it comes as declared.
func TestEveryOrderOfARunDecodesAlike(t *testing.T) {
	type plain Scalars
	choices := []dusk.Message{
		dusk.Byte(1, 1), dusk.Short(2, 2), dusk.Int(3, 3), dusk.Long(4, 4),
		dusk.Int(3, 30), dusk.Byte(4, 40), dusk.Int(98, 31).For(7), dusk.Int(99, 5),
	}
	for pick := range 1 << 15 {
		var fields []dusk.Message
		for ; pick > 0; pick /= len(choices) {
			fields = append(fields, choices[pick%len(choices)])
		}
		// In a list of its own, so that a run could read on into what follows.
		m := dusk.List(0, dusk.List(0, fields...), choices[2], choices[3])
		var generated struct {
			V Scalars `dusk:"0"`
		}
		var reflected struct {
			V plain `dusk:"0"`
		}
		if dusk.Unmarshal(m, &generated) != nil || dusk.Unmarshal(m, &reflected) != nil {
			t.Fatalf("%v is refused", m)
		}
		medium, _ := dusk.Or(m.Get(0).Get(3), int32(0))
		large, _ := dusk.Or(m.Get(0).Get(4), int64(0))
		if g, r := generated.V, reflected.V; g.Medium != medium || r.Medium != medium || g.Large != large || r.Large != large ||
			g.UnknownFields != r.UnknownFields {
			t.Fatalf("%v gives %v and %v", m, g, r)
		}
	}
}

func TestAListThatIsNearlyAsDeclared(t *testing.T) {
	want := Label{Code: 200, Text: "plum jam", Dish: NewDish(), Weight: 1, Serial: math.MaxUint64}
	exact := MsgLabels{Value: []Label{want}}.Encode().Get(0)
	decode := func(fields ...dusk.Message) (got Label, err error) {
		return got, got.UnmarshalDusk(exact.With(fields...))
	}
	reads(t, want)(decode())
	reads(t, want)(decode(dusk.Int(FIELD_LABEL_CODE, 200)))
	reads(t, want)(decode(dusk.List(FIELD_LABEL_DISH)))
	for _, bad := range []dusk.Message{
		dusk.Short(FIELD_LABEL_CODE, 0), dusk.Short(FIELD_LABEL_CODE, 201), dusk.String(FIELD_LABEL_TEXT, strings.Repeat("x", 21)),
		dusk.Float(FIELD_LABEL_WEIGHT, float32(math.NaN())), exact.Get(FIELD_LABEL_DISH).With(dusk.Byte(FIELD_DISH_HOT, 2)),
	} {
		_, err := decode(bad)
		require.ErrorIs(t, err, dusk.ErrRange, "%v", bad)
	}
	want.Text = "jam 🍓"
	reads(t, want)(decode(dusk.String(FIELD_LABEL_TEXT, want.Text)))
}

func TestMessagesOfOneNumber(t *testing.T) {
	require.True(t, dusk.Byte(MSG_STEP, RANK_CHEF).For(-2).Equal(MsgStep{ID: -2, Value: RANK_CHEF}.Encode()))
	for _, m := range []dusk.Message{dusk.Byte(MSG_STEP, RANK_CHEF), dusk.Long(MSG_STEP, RANK_CHEF)} {
		var step MsgStep
		require.NoError(t, step.UnmarshalBinary([]byte(m.For(-2).Wire())))
		require.Equal(t, MsgStep{ID: -2, Value: RANK_CHEF}, step)
		require.ErrorIs(t, step.UnmarshalBinary([]byte(m.Wire())), dusk.ErrType)
		require.ErrorIs(t, step.UnmarshalBinary([]byte(m.For(-2).Wire()+"\x00")), dusk.ErrTrailing)
	}
	var heat MsgHeat
	require.NoError(t, heat.UnmarshalBinary([]byte(dusk.Float(MSG_HEAT, 1.5).Wire())))
	require.Equal(t, MsgHeat{Value: 1.5}, heat)
	require.ErrorIs(t, heat.UnmarshalBinary([]byte(dusk.Float(MSG_STEP, 1.5).Wire())), dusk.ErrType)
}

func TestPackedTypes(t *testing.T) {
	bits := MsgBits{Tiny: -1, Port: 7423, Large: math.MaxUint64, Single: 0.1, Precise: 0.75, Rank: 99, Low: RANK_CHEF,
		Took: time.Hour, Text: "é", Blob: []byte{1}, Key: [2]byte{2, 3}, Lives: 5}
	var decoded MsgBits
	require.NoError(t, decoded.UnmarshalDusk(bits.Encode()))
	require.Equal(t, bits, decoded)
	bits.Lives = 6
	require.ErrorIs(t, bits.Encode().Err(), dusk.ErrRange)
}

func TestAValueThatHoldsItselfIsAnError(t *testing.T) {
	tree := new(Tree)
	tree.Next = tree
	require.ErrorIs(t, MsgTree(*tree).Encode().Err(), dusk.ErrTooDeep)
}

func TestSecretsStayOutOfPrintsAndLogs(t *testing.T) {
	safe := Safe{Owner: "ada", Code: "sesame", Pin: new(int32(4711))}
	var out strings.Builder
	for _, v := range []any{safe, &safe, MsgVault{Safes: []Safe{safe}}, MsgToken{Value: []byte{47, 11}}} {
		fmt.Fprintf(&out, "%v %+v %#v %s %d\n", v, v, v, v, v)
		timeless := slog.NewRecord(time.Time{}, slog.LevelInfo, "", 0)
		timeless.Add("value", v)
		require.NoError(t, slog.NewJSONHandler(&out, nil).Handle(t.Context(), timeless))
	}
	require.Contains(t, out.String(), "ada")
	require.NotRegexp(t, `sesame|4711|47 11|0x2f`, out.String())
}

func TestJSONHasTheSchemasNames(t *testing.T) {
	text, err := json.Marshal(MsgOrderFromServer{ID: math.MaxInt64, Value: NewDish()})
	require.NoError(t, err)
	require.JSONEq(t, `{"id": "9223372036854775807", "value":
		{"name": "soup `+"`du`"+` jour", "serves": 2, "takes": "5400000000000", "made_by": "chef", "hot": true}}`, string(text))
}

func TestJSONHasEvery64BitIntegerInAString(t *testing.T) {
	const big = 1<<53 + 1
	ledger := MsgLedger{Ids: []int64{-big}, Gold: map[string]uint64{"id": 1 << 63}, Last: &dusk.About[int64]{ID: 1, Value: big},
		Waits: map[dusk.Name][]time.Duration{2: {big}}, Seals: []Seal{SEAL_TOP, 7}}
	const quoted = `{"ids":["-9007199254740993"],"gold":{"id":"9223372036854775808"},"last":{"id":"1","value":"9007199254740993"},` +
		`"waits":{"2":["9007199254740993"]},"seals":["top","7"],"banquet":null}`
	const asFirstReleased = `{"ids":[-9007199254740993],"gold":{"id":9223372036854775808},"last":{"id":"1","value":9007199254740993},` +
		`"waits":{"2":[9007199254740993]},"seals":["top","7"]}`
	reads(t, []byte(quoted))(json.Marshal(ledger))
	for _, text := range []string{quoted, asFirstReleased} {
		var decoded MsgLedger
		require.NoError(t, json.Unmarshal([]byte(text), &decoded))
		require.Equal(t, ledger, decoded)
	}
	require.Error(t, json.Unmarshal([]byte(`{"ids":["seven"]}`), new(Ledger)))
}

func TestJSONAppliesDefaults(t *testing.T) {
	cold := NewDish()
	cold.Hot = false
	var menu MsgMenu
	require.NoError(t, json.Unmarshal([]byte(`{"value":{"a":{},"b":{"hot":false}}}`), &menu))
	require.Equal(t, map[string]Dish{"a": NewDish(), "b": cold}, menu.Value)

	var tree MsgTree
	require.NoError(t, json.Unmarshal([]byte(`{"next":{}}`), &tree))
	require.Equal(t, MsgTree{Dish: NewDish(), Next: new(NewTree())}, tree)

	pie := Dish{Name: "pie"}
	require.NoError(t, json.Unmarshal([]byte(`{"serves":9}`), &pie))
	require.Equal(t, Dish{Name: "pie", Serves: 9}, pie)
}

// refusedAlike requires that a message's decoders and Validate all refuse m for one cause.
func refusedAlike[T any, P interface {
	generated[T]
	UnmarshalBinary([]byte) error
}](t *testing.T, cause error, m dusk.Message) {
	t.Helper()
	_, err := Schema().Validate(m, schema.Either)
	require.ErrorIs(t, err, cause)
	require.ErrorIs(t, P(new(T)).UnmarshalDusk(m), cause)
	require.ErrorIs(t, P(new(T)).UnmarshalBinary([]byte(m.Wire())), cause)
}

func TestAnEntityVariantIsRefusedWhereNoneIsDeclared(t *testing.T) {
	refusedAlike[MsgChat](t, dusk.ErrType, MsgChat{}.Encode().For(1))
	refusedAlike[MsgGauges](t, dusk.ErrType, MsgGauges{Level: 1}.Encode().For(1))
	refusedAlike[MsgTag](t, dusk.ErrType, MsgTag{}.Encode().For(1))
	refusedAlike[MsgScalars](t, dusk.ErrType, dusk.List(MSG_SCALARS, dusk.Int(FIELD_SCALARS_MEDIUM, 1).For(1)))
	refusedAlike[MsgLabels](t, dusk.ErrType, dusk.List(MSG_LABELS, dusk.List(0).For(1)))

	var about dusk.About[Dish]
	require.NoError(t, dusk.Unmarshal(dusk.List(0).For(1), &about))
}

func TestMaxIsCheckedBeforeElementsAreBuilt(t *testing.T) {
	empties := slices.Repeat([]dusk.Message{dusk.List(0)}, 32767)
	crowd := dusk.List(MSG_LEDGER, dusk.List(FIELD_LEDGER_BANQUET, empties...))
	refusedAlike[MsgLedger](t, dusk.ErrRange, crowd)
	var ledger MsgLedger
	require.ErrorContains(t, ledger.UnmarshalDusk(crowd), "a length of 32767; the schema allows 10")
	require.Empty(t, ledger.Banquet)

	var waits []dusk.Message
	for i := range 200 {
		waits = append(waits, dusk.Bytes(dusk.Name(i), nil))
	}
	crowd = dusk.List(MSG_LEDGER, dusk.List(FIELD_LEDGER_WAITS, waits...))
	refusedAlike[MsgLedger](t, dusk.ErrRange, crowd)
	require.Error(t, ledger.UnmarshalDusk(crowd))
	require.Len(t, ledger.Waits, 3)

	repeats := dusk.List(MSG_LEDGER, dusk.List(FIELD_LEDGER_WAITS, waits[0], waits[0], waits[0]))
	require.NoError(t, ledger.UnmarshalDusk(repeats), "a name that repeats counts once")
}

func TestAUlongGoesBeyondTheHighestLong(t *testing.T) {
	var huge MsgHuge
	require.NoError(t, huge.UnmarshalDusk(dusk.List(MSG_HUGE)))
	require.Equal(t, MsgHuge{Most: math.MaxUint64, Upper: 1 << 63, Seal: SEAL_TOP}, huge)
	require.Equal(t, "top 9223372036854775808", fmt.Sprint(huge.Seal, " ", Seal(1<<63)))

	for _, upper := range []uint64{1<<63 - 8, 1<<63 - 1, 1 << 63, 1<<63 + 92} {
		huge.Upper = upper
		var again MsgHuge
		require.NoError(t, again.UnmarshalDusk(huge.Encode()))
		require.Equal(t, huge, again)
		var stamp MsgStamp
		require.NoError(t, stamp.UnmarshalDusk(MsgStamp{Upper: upper, Seal: SEAL_TOP}.Encode()))
		require.Equal(t, MsgStamp{Upper: upper, Seal: SEAL_TOP}, stamp)
		for _, m := range []dusk.Message{huge.Encode(), stamp.Encode()} {
			_, err := Schema().Validate(m, schema.Either)
			require.NoError(t, err)
		}
	}
	for _, outside := range []uint64{0, 1<<63 - 9, math.MaxUint64} {
		require.ErrorIs(t, MsgHuge{Upper: outside}.Encode().Err(), dusk.ErrRange)
		require.ErrorIs(t, MsgStamp{Upper: outside}.Encode().Err(), dusk.ErrRange)
		refusedAlike[MsgHuge](t, dusk.ErrRange, huge.Encode().With(dusk.Long(FIELD_HUGE_UPPER, int64(outside))))
	}
	refusedAlike[MsgHuge](t, dusk.ErrRange, huge.Encode().With(dusk.Int(FIELD_HUGE_UPPER, -5)))
}

func TestDispatchSkipsWhatItDoesNotKnow(t *testing.T) {
	var heard []string
	handlers := ServerHandlers{OnChat: func(m MsgChat) error {
		heard = append(heard, m.Value)
		return nil
	}}
	for _, m := range []dusk.Message{dusk.Notify(200), MsgBell{}.Encode(), MsgChat{Value: "hi"}.Encode()} {
		require.NoError(t, handlers.Dispatch(m))
	}
	require.ErrorIs(t, handlers.Dispatch(dusk.Int(MSG_CHAT, 1)), dusk.ErrType)
	require.Equal(t, []string{"hi"}, heard)
}

func TestAnEnumIsReadFromItsNameOrAnyNumberThatFits(t *testing.T) {
	var v struct {
		Rank  Rank
		Shelf Shelf
		Seal  Seal
	}
	require.NoError(t, json.Unmarshal([]byte(`{"Rank":-128,"Shelf":"bottom","Seal":"18446744073709551614"}`), &v))
	require.NoError(t, json.Unmarshal([]byte(`{"Rank":null}`), &v))
	require.Equal(t, "{-128 bottom 18446744073709551614}", fmt.Sprint(v))
	for _, text := range []string{`{"Rank":128}`, `{"Rank":"18446744073709551615"}`, `{"Rank":"top"}`, `{"Shelf":-1}`, `{"Shelf":256}`, `{"Seal":-1}`} {
		require.ErrorIs(t, json.Unmarshal([]byte(text), &v), dusk.ErrRange, text)
	}
}
