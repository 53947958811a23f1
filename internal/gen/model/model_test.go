package model_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func resolve(source string) *model.Protocol {
	return model.Resolve(schema.MustParse("p.dusk", "protocol p\n"+source))
}

func TestEachTypeHasOneEncodingContainerAndLimit(t *testing.T) {
	type resolved struct {
		encoding  model.Encoding
		container dusk.Type
		limit     model.Limit
		narrow    bool
	}
	for text, want := range map[string]resolved{
		"bool":                   {model.Bool, dusk.TypeByte, model.NoLimit, true},
		"int":                    {model.Integer, dusk.TypeInt, model.NoLimit, false},
		"ubyte":                  {model.Integer, dusk.TypeShort, model.NoLimit, true},
		"duration":               {model.Integer, dusk.TypeLong, model.NoLimit, false},
		"ulong":                  {model.Ulong, dusk.TypeLong, model.NoLimit, false},
		"ulong range 0 9":        {model.Integer, dusk.TypeLong, model.IntRange, true},
		"float range 0 1":        {model.Float, dusk.TypeFloat, model.FloatRange, true},
		"string max 9":           {model.String, dusk.TypeString, model.TextLength, false},
		"bytes max 9":            {model.Bytes, dusk.TypeBytes, model.Count, false},
		"bytes[9]":               {model.FixedBytes, dusk.TypeBytes, model.NoLimit, false},
		"repeated string":        {model.Strings, dusk.TypeStrings, model.NoLimit, false},
		"repeated short max 9":   {model.Array, dusk.TypeBytes, model.Count, false},
		"vec3 range 0 1":         {model.Vector, dusk.TypeBytes, model.NoLimit, false},
		"messages max 9":         {model.Messages, dusk.TypeList, model.Count, false},
		"repeated bool":          {model.Repeated, dusk.TypeList, model.NoLimit, false},
		"repeated entity string": {model.Repeated, dusk.TypeList, model.NoLimit, false},
		"map<int, string>":       {model.KeyValue, dusk.TypeList, model.NoLimit, false},
	} {
		got := resolve("message m = 4 " + text).Messages[0].Type
		require.Equal(t, want, resolved{got.Encoding, got.Container, got.Limit, got.Narrow}, text)
	}
}

func TestAPackedFieldHasAPackingAndAWidth(t *testing.T) {
	type resolved struct {
		packing schema.Packing
		width   int
		top     uint64
	}
	for text, want := range map[string]resolved{
		"bool":                      {schema.PackWhole, 1, 0},
		"short":                     {schema.PackWhole, 16, 0},
		"int range -3 5":            {schema.PackRanged, 4, 8},
		"float range 0 1 step 0.25": {schema.PackStepped, 3, 4},
		"string":                    {schema.PackCounted, 0, 0},
		"time":                      {schema.PackWhole, 64, 0},
		"long varint":               {schema.PackVarint, 0, 0},
		"repeated bool max 8":       {schema.PackRepeated, 4, 0},
		"vec2 range 0 1 step 0.25":  {schema.PackVector, 3, 0},
		"bytes[2]":                  {schema.PackFixed, 16, 0},
	} {
		got := resolve("packed P = 128 { f " + text + " }").Packed[0].Fields[0].Type
		require.Equal(t, want, resolved{got.Packing, got.Width, got.Top}, text)
	}
}

func TestDefaultsAndSecretsReachTheListsAroundThem(t *testing.T) {
	p := resolve(`
		list Outer { inner = 0 Inner; again = 1 repeated Outer }
		list Maybe { inner = 0 optional Inner }
		list Inner { level = 0 int default 1; code = 1 string secret }`)
	outer, maybe := p.Lists[0], p.Lists[1]
	require.True(t, outer.HasDefaults)
	require.False(t, maybe.HasDefaults)
	for _, f := range outer.Fields {
		require.True(t, f.HoldsSecret, f.Name)
		require.False(t, f.Secret, f.Name)
	}
}

func TestAMaxThatNoLinkLetsThroughGetsAWarning(t *testing.T) {
	for source, warns := range map[string]bool{
		"message m = 4 bytes":                                         false,
		"message m = 4 bytes max 1000000":                             false,
		"message m = 4 bytes max 1048576":                             true,
		"message m = 4 repeated int max 200000":                       false,
		"message m = 4 repeated long max 200000":                      true,
		"message m = 4 repeated (bytes max 100000) max 100":           false, // each may be short
		"message m = 4 map<int, bytes max 2000000>":                   true,
		"message m = 4 map<bytes[100], int> max 10000":                true,
		"list L { big = 0 bytes[999]; more = 1 repeated L max 99 }":   false,
		"list L { big = 0 bytes[999]; more = 1 repeated L max 2000 }": true,
		"packed P = 128 { all repeated bytes[999] max 999 }":          false,
		"packed P = 128 { one bytes max 2000000 }":                    true,
	} {
		warnings := resolve(source).Warnings()
		if warns {
			require.Len(t, warnings, 1, source)
			require.ErrorContains(t, warnings[0], "by default a link refuses a message of more than 1048576", source)
		} else {
			require.Empty(t, warnings, source)
		}
	}
}

func TestARateOfTheServersGetsAWarning(t *testing.T) {
	warnings := resolve("message a = 4 int rate 2 from server\nmessage b = 5 int rate 2").Warnings()
	require.Len(t, warnings, 1)
	require.ErrorContains(t, warnings[0], "a rate limits only what clients send, so it does nothing for a")
}

func TestBothDirectionsOfANameAreImportedOrNeither(t *testing.T) {
	for _, m := range resolve("import session\nextend Login { key = 32 string }").Messages {
		require.Equal(t, m.Name == "auth", m.Import == nil, m.Name)
	}
}

func TestACallIsTwoMessagesThatTravelAlike(t *testing.T) {
	p := resolve("list Item {}\ncall buy = 9 { sku = 0 uint } returns Item channel 2 rate 3")
	call := p.Calls[0]
	require.Equal(t, []*model.Message{call.Request, call.Reply}, p.Messages)
	require.Same(t, call, call.Reply.Call)
	require.Equal(t, "Item", call.Returns.Struct.Name)
	require.Nil(t, call.Fails)
	require.Equal(t, schema.Traffic{Channel: 2, Rate: 3, Burst: 3}, call.Request.Traffic)
	require.Equal(t, schema.Traffic{Channel: 2}, call.Reply.Traffic)
}
