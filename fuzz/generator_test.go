package fuzz_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// FuzzMutants puts generated messages and their mutants through every check of
// the codec. They reach shapes that changing single bytes seldom does.
func FuzzMutants(f *testing.F) {
	for i := range 30 {
		f.Add([]byte{byte(i), 7}, uint8(i))
	}
	f.Fuzz(func(t *testing.T, choices []byte, which uint8) {
		options := fuzz.Options{Schema: schemas[int(which)%len(schemas)], From: schema.Direction(which / 3 % 3)}
		checkMutants(t, fuzz.FromBytes(choices, options), options)
	})
}

func TestMutants(t *testing.T) {
	for i, s := range schemas {
		options := fuzz.Options{Schema: s, From: schema.Direction(i)}
		g := fuzz.New(3, options)
		for range 300 {
			checkMutants(t, g, options)
		}
	}
}

// Random mutants seldom hit one given field of a rich message, so these have many each.
func TestMutantsOfEachDeclaredMessage(t *testing.T) {
	g := fuzz.New(4, fuzz.Options{Size: 4})
	for _, s := range schemas[1:] {
		for _, declared := range s.Messages {
			m := s.Example(declared)
			for range 20 + 4*len(m.Wire()) {
				data := g.Mutate(m)
				checkGenerated(t, data)
				if mutant, err := dusk.Parse(data); err == nil {
					checkSecrets(t, mutant, s)
				}
			}
		}
	}
}

func checkMutants(t *testing.T, g *fuzz.Generator, options fuzz.Options) {
	m := g.Message()
	require.NoError(t, m.Err())
	if s := options.Schema; s != nil {
		unknown, err := s.Validate(m, options.From)
		require.NoError(t, err)
		require.True(t, len(unknown) == 0 || options.From == schema.Either, "unknown names: %v", unknown)
	}
	for data, round := []byte(m.Wire()), 0; round < 3; round++ {
		checkParse(t, data, dusk.Limits{})
		checkReader(t, slices.Concat([]byte(m.Wire()), data), data[len(data)/2:], dusk.Limits{})
		checkGenerated(t, data)
		if parsed, err := dusk.Parse(data); err == nil {
			m = parsed
			checkUnmarshal(t, m)
			checkSecrets(t, m, options.Schema)
		}
		data = g.Mutate(m)
		require.NotEqual(t, m.Wire(), string(data))
	}
}

func TestMessagesAtTheFormatsLimits(t *testing.T) {
	var mostText, mostFields int
	g := fuzz.New(1, fuzz.Options{Size: 40_000})
	for try := 0; mostText < math.MaxUint16 || mostFields < math.MaxInt16; try++ {
		require.Less(t, try, 2000, "the longest had %d bytes and %d fields", mostText, mostFields)
		m := g.Message()
		n := nodeOf(t, m)
		require.True(t, m.Wire() == string(n.encode()))
		mostFields = max(mostFields, len(n.fields))
		if n.code == codeString {
			mostText = max(mostText, len(encodeText(nil, n.texts[0]...)))
		}
	}
}

func TestGeneratorMakesEveryCode(t *testing.T) {
	var made [256]bool
	g := fuzz.New(1, fuzz.Options{})
	for range 20_000 {
		for _, m := range g.Message().Walk() {
			made[m.Wire()[0]] = true
		}
	}
	for code := range made {
		_, _, err := decode([]byte{byte(code)}, 1, 1)
		require.Equal(t, err != errCode, made[code], "code %d", code)
	}
}

func TestGeneratorMakesEveryMessageOfItsSender(t *testing.T) {
	for _, s := range []*schema.Schema{protocol.Schema(), kitchen.Schema()} {
		for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
			var made [256]bool
			g := fuzz.New(1, fuzz.Options{Schema: s, From: from, Size: 1})
			for range 400 {
				made[g.Message().Name()] = true
			}
			for name := range made {
				declared := slices.Contains(s.Messages, s.Message(dusk.Name(name), from)) // not netcode's, which are only implied
				require.Equal(t, declared, made[name], "%s: %d from the %v", s.Name, name, from)
			}
		}
	}
}

// A query's questions have the names of a reply's fields, in other containers.
func TestMessagesOfEitherEndAreValidWithoutTheirSender(t *testing.T) {
	g := fuzz.New(1, fuzz.Options{Schema: protocol.Schema(), Size: 8})
	for range 5000 {
		m := g.Message()
		_, err := protocol.Schema().Validate(m, schema.Either)
		require.NoError(t, err, "%x", m.Wire())
	}
}

func TestSenderWithNoMessages(t *testing.T) {
	s := schema.MustParse("quiet.dusk", "protocol quiet\nmessage news = 0 string from server")
	g := fuzz.New(1, fuzz.Options{Schema: s, From: schema.FromClient})
	require.ErrorIs(t, g.Message().Err(), dusk.ErrMissing)
	require.NotEmpty(t, g.Mutate(g.Message()))
}

func TestSameStartSameMessages(t *testing.T) {
	for _, start := range []func(byte) *fuzz.Generator{
		func(seed byte) *fuzz.Generator { return fuzz.New(int64(seed), fuzz.Options{Schema: kitchen.Schema()}) },
		func(seed byte) *fuzz.Generator { return fuzz.FromBytes([]byte{seed}, fuzz.Options{}) },
	} {
		run := func(seed byte) (all []byte) {
			g := start(seed)
			for range 100 {
				all = append(all, g.Mutate(g.Message())...)
			}
			return all
		}
		require.Equal(t, run(1), run(1))
		require.NotEqual(t, run(1), run(2))
	}
}

func TestMutantsHaveEveryFault(t *testing.T) {
	const tries = 4000
	outcomes := map[error]int{}
	g := fuzz.New(1, fuzz.Options{})
	for range tries {
		_, _, err := decode(g.Mutate(g.Message()), 16<<20, 64)
		outcomes[err]++
	}
	for fault := range causes {
		require.Positive(t, outcomes[fault], "%v", fault)
	}
	require.InDelta(t, tries/2, outcomes[nil], tries/5, "about half are messages")
}
