package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestShorthandsMeanWhatTheySpellOut(t *testing.T) {
	for short, long := range map[string]string{
		"message m = 4 int range -n n\nconst n = 9":                                         "message m = 4 int range -9 9",
		"const n = 3\nmessage m = 4 repeated bytes[n] max n channel n rate n":               "message m = 4 repeated bytes[3] max 3 channel 3 rate 3 burst 3",
		"const d = 250ms\nmessage m = 4 { a = 0 duration default d }":                       "list M { a = 0 duration default 250ms }\nmessage m = 4 M",
		"message m = 4 Names max 2\ntype Names = repeated Name\ntype Name = string max 9":   "message m = 4 repeated (string max 9) max 2",
		"type Level = int range 1 99\nmessage m = 4 { a = 0 Level range 1 5; b = 1 Level }": "list M { a = 0 int range 1 5; b = 1 int range 1 99 }\nmessage m = 4 M",
		"message add_item = 4 { at = 0 repeated { x = 0 int } }":                            "list AddItem { at = 0 repeated AddItemAt }\nlist AddItemAt { x = 0 int }\nmessage add_item = 4 AddItem",
		"extend E { b = 1 }\nenum E { a = 0 }\nmessage m = 4 E":                             "enum E { a = 0, b = 1 }\nmessage m = 4 E",
	} {
		s := parse(t, short)
		s.Constants = nil
		s.Aliases = nil
		require.Equal(t, parse(t, long).String(), s.String(), short)
	}
}

func TestNewerWordsAreStillNames(t *testing.T) {
	s := parse(t, `
		list vec3 { import = 0 int; const = 1 int; call = 2 int; extend = 3 int; type = 4 int }
		enum messages { rate = 0 }
		packed quat = 128 { varint int; channel bool }
		message call = 4 vec3
		message returns = 5 messages
		message priority = 6 quat`)
	require.Equal(t, schema.KindList, s.Message(4, schema.Either).Type.Kind)
	require.Equal(t, "messages", s.Message(5, schema.Either).Type.Enum.Name)
	require.Equal(t, schema.KindPacked, s.Message(6, schema.Either).Type.Kind)
}

func TestHints(t *testing.T) {
	for source, want := range map[string]string{
		"list Player {}\nmessage m = 4 Plyer":                "3:15: unknown type Plyer; did you mean Player?",
		"message m = 4 strng":                                "2:15: unknown type strng; did you mean string?",
		"const size = 1\nmessage m = 4 bytes max sise":       "3:25: unknown constant sise; did you mean size?",
		"import session\nextend Logn {}":                     "3:8: there is no list or enum Logn to extend; did you mean Login?",
		"kind K = 1 at plase.x, place.y { place vec2 }":      "2:15: K has no field plase; did you mean place?",
		"enum E { red = 0 }\nlist L { a = 0 E default rad }": "3:26: rad is not a value of E; did you mean red?",
		"message Player {\n  int32 hp = 1;\n}":               `2:16: a message has a number; write "message player = 4 {" for one that is sent, or "list Player {" for a type`,
		"list L { repeated int32 hp = 1; }":                  `2:10: a field's name comes first; write "hp = 1 repeated int"`,
		"list L { hp = 1 int [default = 1] }":                `2:21: attributes follow the type without brackets, as in "int range 0 10 default 5"`,
		"message m = 4 int range 0..10":                      `2:25: the ends of a range are parted by a space, as in "range 0 10"`,
		"message m = 4 int range 0 to 10":                    `2:25: the ends of a range are parted by a space, as in "range 0 10"`,
		"type T struct {}":                                   `2:8: "type" gives another name to a type; to declare fields, write "list T {"`,
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.EqualError(t, err, "p.dusk:"+want, source)
	}
}

func TestErrorsOfDeclarations(t *testing.T) {
	for source, want := range map[string]string{
		"type A = repeated B\ntype B = A":                          "3:10: A is defined by itself; declare a list, which may hold itself",
		"type A = repeated map<strings, int>":                      "2:23: the key of a map is an integer",
		"call c = 4 {} returns {}\nextend CReply { a = 9 int }":    "3:8: CReply is the reply of a call, which can't be extended",
		"const a = 1\nconst a = 2":                                 "rename one",
		"const a = 1.5\nmessage m = 4 bytes max a":                 "3:25: want a whole number from 1 to 2147483647",
		"import session\nextend Login { key = 12 string }":         "3:16: in Login the numbers below 32 are netcode's; give key another",
		"list L { a = 0 int }\nextend L { b = 0 int }":             "3:12: number 0 is taken by a at p.dusk:2:10; give b another",
		"message m = 4 int channel 8":                              "2:27: want a whole number from 0 to 7",
		"message m = 4 int burst 2":                                `2:19: a burst follows its rate, as in "rate 2 burst 10"`,
		"list L { all = 0 messages }":                              "only a whole message holds messages",
		"call c = 4 int returns {}":                                "2:12: a call takes and gives lists or packed types, so that they can grow; write { value = 0 int }",
		"call c = 4 {} returns {}\nmessage m = 4 int":              "number 4 is taken by c",
		"message m = 4 long varint":                                "only the field of a packed type or kind",
		"packed P = 128 { p optional P }":                          "P would hold itself, which a packed type can't; declare a list",
		"packed P = 128 { v vec3 range 0 1 }":                      "a vec3 in a packed type has both a range and a step, or neither",
		"packed E = 129 {}\npacked P = 128 { e repeated E max 9 }": "these elements take no bits",
		"kind K = 1 { a repeated vec3 max 2000 }":                  "2:6: K can hold more than 4096 values; lower a max",
		"kind K = 1 at p.x, p.z { p vec2 }":                        "p is a vec2; name one of its components, as in p.x",
		"packed S = 128 { s int secret }\nkind K = 1 { s S }":      "s holds a secret",
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.ErrorContains(t, err, want, source)
	}
}
