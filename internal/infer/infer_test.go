package infer_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/infer"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type sent struct {
	dusk.Message
	from schema.Direction
}

func parse(t *testing.T, from schema.Direction, text string) (traffic []sent) {
	for m, err := range dump.NewReader(strings.NewReader(text), protocol.Schema()).All() {
		require.NoError(t, err)
		traffic = append(traffic, sent{m, from})
	}
	return traffic
}

// draft returns the draft of some traffic, having checked that it is a schema which allows all of it.
func draft(t *testing.T, traffic []sent) (string, *schema.Schema) {
	var d infer.Draft
	for _, m := range traffic {
		d.Add(m.Message, m.from)
	}
	text := d.String()
	s, err := schema.Parse("draft.dusk", []byte(text))
	require.NoError(t, err, text)
	for _, m := range traffic {
		_, err := s.Validate(m.Message, m.from)
		require.NoError(t, err, text)
	}
	return text, s
}

func TestDraft(t *testing.T) {
	text, s := draft(t, append(parse(t, schema.FromClient, `
		0 list { 3 string "ada"  4 string "sesame"  32 int 1 }
		4 string "hello"  5 list { 0 int 1 }  6 notify  7 int 1  8 custom 130 80  11 custom 131 00  240 int 7
	`), parse(t, schema.FromServer, `
		4 string "hi"  5 @7 strings ["a", "b"]  7 string "a"  7 notify
		9 list { 0 byte 1  1 float 0.5  2 list { 0 list { 0 long 1 }  0 list { 0 long 2  1 notify } }  3 int 1 }
		9 list { 0 int 70000  1 float -2  3 notify  4 int 1  4 int 2 }
		10 int 1  10 int 2  10 int 3  10 int 4  10 int 5  10 int 6  10 int -7
	`)...))
	golden.Require(t, "testdata/draft.txt", text)
	sessionPath := func(*schema.Import) (string, error) { return "github.com/duskmsg/duskmsg/protocol", nil }
	_, err := golang.Files(model.Resolve(s), golang.Options{Package: "draft", Source: "draft.dusk", ImportPath: sessionPath})
	require.NoError(t, err)
}

func TestNoTextAndNoSecretGetsIn(t *testing.T) {
	drafted := func(word, pin string) string {
		text, _ := draft(t, parse(t, schema.Either, strings.NewReplacer("WORD", word, "PIN", pin).Replace(`
			0 list { 3 string "WORD"  4 int PIN  8 list { 0 string "PIN" } }
			7 string "WORD"  12 strings ["WORD"]
		`)))
		return text
	}
	require.Equal(t, drafted("abc", "4711"), drafted("xyz", "123456"))
	require.Contains(t, drafted("abc", "4711"), "f4 = 4 int secret")
}

func TestTheDraftOfDuskZKnowsEveryMessage(t *testing.T) {
	var traffic []sent
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		g := fuzz.New(1, fuzz.Options{Schema: protocol.Schema(), From: from})
		for range 500 {
			traffic = append(traffic, sent{g.Message(), from})
		}
	}
	_, s := draft(t, traffic)
	for _, want := range protocol.Schema().Messages {
		got := s.Message(want.Number, want.From)
		require.Equal(t, want.From, got.From, want.Name)
		if want.Type.Kind.IsInteger() { // the generator sends any width
			require.True(t, got.Type.Kind.IsInteger(), want.Name)
		} else {
			require.Equal(t, want.Type.Container(), got.Type.Container(), want.Name)
		}
	}
}

func TestMemoryAndTheDraftAreBounded(t *testing.T) {
	var d infer.Draft
	heapAfter := func(first, last int) uint64 {
		for i := first; i < last; i++ {
			m := dusk.List(dusk.Name(i>>8), dusk.Long(dusk.Name(i), int64(i)))
			for range 9 {
				m = dusk.List(dusk.Name(100+i%100), m)
			}
			d.Add(m, schema.Direction(1+i/100%2))
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	early := heapAfter(0, 2_000)
	require.Less(t, heapAfter(2_000, 30_000), early+256<<10)
	_, err := schema.Parse("draft.dusk", []byte(d.String()))
	require.NoError(t, err)
	require.Contains(t, d.String(), "a draft has up to")
}

// FuzzInfer holds that the draft of any traffic is a schema under which that traffic is valid.
func FuzzInfer(f *testing.F) {
	for i := range 200 {
		f.Add([]byte{byte(i)}, uint8(i))
	}
	f.Fuzz(func(t *testing.T, choices []byte, plan uint8) {
		var options fuzz.Options
		if plan%2 == 0 {
			options.Schema = protocol.Schema()
		}
		g := fuzz.FromBytes(choices, options)
		var traffic []sent
		for i := range 1 + int(plan%8) {
			m := g.Message()
			from := schema.Direction((int(plan/8) + i) % 3)
			traffic = append(traffic, sent{m, from})
			if mutant, err := dusk.Parse(g.Mutate(m)); err == nil && plan >= 100 {
				traffic = append(traffic, sent{mutant, schema.FromServer})
			}
			element := []byte(m.Wire())
			element[1] = 0
			first, _ := dusk.Parse(element)
			traffic = append(traffic, sent{dusk.List(dusk.Name(200+i), first, first), from})
		}
		draft(t, traffic)
	})
}
