package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// tight has bounds that a small change to a valid message is likely to break.
var tight = schema.MustParse("tight.dusk", `protocol tight
enum E : ubyte { a = 0, b = 200 }
list L {
  a = 0 int
  b = 1 int range -1 9
  c = 2 ulong
  d = 3 ushort
  e = 4 float range 0 1
  f = 5 double
  g = 6 entity short
  h = 7 bool
  oneof o {
    i = 8 int
    j = 9 string max 3
  }
  k = 10 optional (entity L)
  l = 11 E
}
packed P = 128 {
  x float range -1 1 step 0.01
  s string max 3
  b bytes[2]
  n int range 0 5
  c bytes max 2
  t string default "a"
}
message list = 0 L
message lists = 1 repeated L max 2
message pose = 2 entity P
message texts = 3 repeated (string max 3) max 2
message numbers = 4 repeated (short range 0 9) max 3
message items = 5 transaction max 2
message id = 6 bytes[3]
message slots = 7 indexed (byte range 0 9) max 2
message thing = 8 entity-update
`)

var passSchemas = []*schema.Schema{tight, kitchen.Schema(), protocol.Schema()}

// checkPass holds the quick pass against the validator, and reports whether it decided.
func checkPass(t *testing.T, s *schema.Schema, data []byte) bool {
	m, err := dusk.Parse(data)
	declared := s.Message(m.Name(), schema.Either)
	if err != nil || declared == nil {
		return false
	}
	size := schema.PassedSize(m, declared.Type)
	if size == 0 {
		return false
	}
	unknown, err := schema.Diagnose(m, declared.Type)
	require.NoError(t, err, "%s: %x", s.Name, data)
	require.Empty(t, unknown, "%s: %x", s.Name, data)
	require.Len(t, data, size)
	return true
}

func FuzzQuickPass(f *testing.F) {
	for _, s := range passSchemas {
		g := fuzz.New(1, fuzz.Options{Schema: s, Size: 12})
		for range 100 {
			f.Add([]byte(g.Message().Wire()))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, s := range passSchemas {
			checkPass(t, s, data)
		}
	})
}

func TestQuickPassAgreesWithTheValidatorOnMutants(t *testing.T) {
	const messages = 1500
	for _, s := range passSchemas {
		g := fuzz.New(2, fuzz.Options{Schema: s, Size: 12})
		decided := 0
		for range messages {
			m := g.Message()
			if checkPass(t, s, []byte(m.Wire())) {
				decided++
			}
			for range 20 {
				checkPass(t, s, g.Mutate(m))
			}
		}
		require.Greater(t, decided, messages/2, s.Name)
	}
}

func TestValidatingAValidMessageAllocatesNothing(t *testing.T) {
	for _, declared := range tight.Messages {
		g := fuzz.New(3, fuzz.Options{Schema: tight, Size: 12})
		m := g.Message()
		for m.Name() != declared.Number {
			m = g.Message()
		}
		var err error
		require.Zero(t, testing.AllocsPerRun(10, func() { _, err = tight.Validate(m, schema.FromClient) }), declared.Name)
		require.NoError(t, err)
	}
}

func TestValidateRefusesALoneSurrogateWhereverTextIs(t *testing.T) {
	const lone = "\x00\x03\xed\xa0\x80"
	const id = "\x00\x00\x00\x00\x00\x00\x00\x01"
	for _, wire := range []string{
		"\x00\x00\x00\x01\x06\x09" + lone,
		"\x07\x03\x00\x01" + lone,
		"\x12\x05\x00\x01" + lone + id + "\x00\x00",
		"\x12\x05\x00\x01\x00\x00" + id + lone,
		"\x11\x08" + id + id + lone + "\x00" + id,
	} {
		m, err := dusk.Parse([]byte(wire))
		require.NoError(t, err)
		_, err = tight.Validate(m, schema.FromClient)
		require.ErrorIs(t, err, dusk.ErrString, "%x", wire)
	}
}
