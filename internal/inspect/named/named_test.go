package named_test

import (
	"math"
	"strings"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var shop = schema.MustParse("shop.dusk", `protocol shop version 1
packed Key = 128 {
  door int range 0 9
  code int range 0 999 secret
}
list Order {
  item  = 0 string
  count = 1 int range 1 9 default 1
  pin   = 2 optional int range 0 9999 secret
}
message order = 1 Order
message heat  = 2 float
message key   = 3 Key
message batch = 4 messages
message token = 5 entity string secret
`)

// These are the messages that no generated struct holds, or that have secrets.
func TestWhatTheSchemaDoesNotExplainIsKept(t *testing.T) {
	order := dusk.List(1, dusk.String(0, "tea\x1b[2J"), dusk.Int(2, 1234))
	var text strings.Builder
	for _, test := range []struct {
		what string
		m    dusk.Message
	}{
		{"a default, an escape and a secret", order},
		{"an unknown field, and one that comes twice", dusk.List(1, dusk.String(0, "a"), dusk.Int(9, 7), dusk.String(0, "b"))},
		{"a secret that comes twice", dusk.List(1, dusk.Int(2, 1234), dusk.Int(2, 1234))},
		{"a secret out of range", dusk.List(1, dusk.Int(2, 12345))},
		{"a secret in the wrong container", dusk.List(1, dusk.String(2, "1234"))},
		{"a number out of range", dusk.List(1, dusk.Int(1, 10))},
		{"a field in the wrong container", dusk.List(1, dusk.Int(0, 5))},
		{"a message in the wrong container", dusk.String(2, "hot")},
		{"an unknown message", dusk.Int(77, 1)},
		{"a NaN", dusk.Float(2, float32(math.NaN()))},
		{"an infinity", dusk.Float(2, float32(math.Inf(-1)))},
		{"a packed type with a secret", dusk.Custom(3, 128, []byte{0x12, 0x36})},
		{"a secret message", dusk.String(5, "1234").For(8)},
		{"a batch", dusk.List(4, order, dusk.Float(2, 1.5))},
		{"a batch in a relay's envelope", dusk.List(netwire.First+5, dusk.List(4, order)).For(2)},
	} {
		opener := named.Opener{Schema: shop}
		text.WriteString("# " + test.what + "\n" + line(opener.Open(test.m, schema.Either, 0)) + "\n")
	}
	golden.Require(t, "testdata/unexplained.txt", text.String())
}
