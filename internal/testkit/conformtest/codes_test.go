package conformtest

import (
	"encoding/hex"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func compose() *packed.Composer { return new(packed.Composer) }

// finish returns what c holds, in hex and ready to read.
func finish(c *packed.Composer) (string, *packed.Parser) {
	payload := must(c.AppendPayload(nil))
	return hex.EncodeToString(payload), new(packed.Parser).Reset(payload)
}

type tableVector struct {
	Label      string         `json:"label"`
	Entries    []string       `json:"entries,omitempty"`
	MaxEntries int            `json:"max_entries,omitempty"`
	MaxBytes   int            `json:"max_bytes,omitempty"`
	Payloads   []tablePayload `json:"payloads"`
}

type tablePayload struct {
	Texts        []string `json:"texts,omitempty"`
	Hex          string   `json:"hex"`
	Lost         bool     `json:"lost,omitempty"`
	Acknowledged bool     `json:"acknowledged,omitempty"`
	Error        string   `json:"error,omitempty"`

	bad *packed.Composer // in place of Texts
}

func TestStringTables(t *testing.T) {
	arrives := func(texts ...string) tablePayload { return tablePayload{Texts: texts} }
	lost := func(texts ...string) tablePayload { return tablePayload{Texts: texts, Lost: true} }
	acknowledged := func(texts ...string) tablePayload { return tablePayload{Texts: texts, Acknowledged: true} }
	bad := func(c *packed.Composer) tablePayload { return tablePayload{bad: c} }
	teaches := func(id uint64, text string) tablePayload { return bad(compose().Bits(1, 2).Bits(id, 2).String(text)) }
	fixed := func(label string, entries []string, payloads ...tablePayload) tableVector {
		return tableVector{Label: label, Entries: entries, Payloads: payloads}
	}
	learned := func(label string, maxEntries, maxBytes int, payloads ...tablePayload) tableVector {
		return tableVector{Label: label, MaxEntries: maxEntries, MaxBytes: maxBytes, Payloads: payloads}
	}
	weapons := []string{"axe", "bow", "épée"}
	vectors := []tableVector{
		fixed("a fixed table", weapons, arrives("bow", "épée", "sling", "", "axe")),
		fixed("one entry takes no index", weapons[:1], arrives("axe", "axe", "bow")),
		fixed("an entry that is spelled out", weapons, bad(compose().Bool(false).String("bow"))),
		fixed("an index past the table", weapons, bad(compose().Bool(true).Bits(3, 2))),
		learned("taught until acknowledged", 256, 16384, arrives("axe"), acknowledged("axe", "bow"), arrives("bow", "axe")),
		learned("taught once in a payload", 256, 16384, arrives("axe", "", "axe", "", "😀")),
		learned("learned out of order", 256, 16384, lost("axe", "bow"), acknowledged("bow"), acknowledged("axe", "bow"), arrives("axe")),
		learned("out of entries", 3, 100, acknowledged("a", "b", "c", "d"), arrives("d", "c")),
		learned("out of bytes", 4, 7, acknowledged("épée", "ax", "b"), arrives("ax", "b", "épée")),
		learned("an id that wasn't taught", 4, 7, arrives("axe"), bad(compose().Bool(true).Bits(1, 2))),
		learned("other text for an id", 4, 7, arrives("axe"), teaches(0, "bow")),
		learned("a second id for a text", 4, 7, arrives("axe"), teaches(1, "axe")),
		learned("an entry past the limit on bytes", 4, 7, arrives("axe"), teaches(1, "sling")),
		learned("an id past the limit on entries", 3, 7, teaches(3, "axe")),
		learned("a learned entry that is spelled out", 4, 7, arrives("axe"), bad(compose().Bits(0, 2).String("axe"))),
		learned("text that isn't UTF-8", 4, 7, bad(compose().Bits(0, 2).Bytes([]byte{0xc0, 0x80}))),
	}
	for _, v := range vectors {
		v.play(t)
	}
	requireFile(t, "tables.jsonl", vectors)
}

// play fills in the hex and the error of each payload.
func (v tableVector) play(t *testing.T) {
	limits := packed.TableLimits{MaxEntries: v.MaxEntries, MaxBytes: v.MaxBytes}
	sender := packed.NewStringSender(limits)
	receiver := packed.NewStringReceiver(limits)
	write := func(c *packed.Composer, text string) { c.Learned(text, sender) }
	read := func(p *packed.Parser, text *string) { p.Learned(text, receiver) }
	if v.Entries != nil {
		table := must(packed.NewStringTable(v.Entries...))
		write = func(c *packed.Composer, text string) { c.StringIn(text, table) }
		read = func(p *packed.Parser, text *string) { p.StringIn(text, table) }
	}
	for i := range v.Payloads {
		payload := &v.Payloads[i]
		c := payload.bad
		if c == nil {
			c = compose()
		}
		for _, text := range payload.Texts {
			write(c, text)
		}
		var p *packed.Parser
		payload.Hex, p = finish(c)
		if payload.Lost {
			continue
		}
		var texts []string
		for !p.AtEnd() && p.Err() == nil {
			var text string
			read(p, &text)
			texts = append(texts, text)
		}
		if payload.bad != nil {
			payload.Error = packedErrorWord(t, p.Err())
			continue
		}
		require.NoError(t, p.Close(), v.Label)
		require.Equal(t, payload.Texts, texts, v.Label)
		if payload.Acknowledged {
			sender.Sent(c)
		}
	}
}

type huffmanVector struct {
	Label   string   `json:"label"`
	Counts  []string `json:"counts,omitempty"`
	Symbols []int    `json:"symbols,omitempty"`
	Hex     string   `json:"hex"`
	Error   string   `json:"error,omitempty"`
}

func TestHuffmanCodes(t *testing.T) {
	fibonacci := []uint64{1, 1}
	for i := range 40 {
		fibonacci = append(fibonacci, fibonacci[i]+fibonacci[i+1])
	}
	names := make([]uint64, 256)
	for i := range uint64(40) {
		names[i*i%251] = 100_000 / (i*i + 1)
	}
	// code starts one for three symbols, of which the first few have these lengths.
	code := func(lengths ...uint64) *packed.Composer {
		c := compose().Bits(2, 12).Bits(uint64(len(lengths)), 2)
		for _, length := range lengths {
			c.Small(0).Bits(length, 5)
		}
		return c
	}
	requireFile(t, "huffman.jsonl", []huffmanVector{
		goodCode(t, "every symbol was seen", 5, 9, 12, 13, 16, 45),
		goodCode(t, "some take the escape", 7, 0, 0, 2, 0, 1),
		goodCode(t, "one was seen", 0, 3),
		goodCode(t, "none was seen", 0, 0, 0),
		goodCode(t, "equal counts", 1, 1, 1, 1, 1),
		goodCode(t, "a leaf ties with a joined node", 1, 1, 2, 2, 4, 4),
		goodCode(t, "a tree that would be too deep", fibonacci...),
		goodCode(t, "counts whose sum passes 64 bits", math.MaxUint64, math.MaxUint64, 1<<63, 1, 0, 4097),
		goodCode(t, "message names", names...),
		badCode(t, "one symbol", compose().Bits(0, 12).Bits(0, 1)),
		badCode(t, "a length of 0", code(0)),
		badCode(t, "too many short codes", code(1, 1, 1)),
		badCode(t, "a gap, and no escape to fill it", code(1, 2, 3)),
		badCode(t, "a gap that no one escape fills", code(2)),
		badCode(t, "no room for the escape", code(1, 1)),
		badCode(t, "a symbol past the last", compose().Bits(2, 12).Bits(1, 2).Small(3).Bits(1, 5)),
		badCode(t, "a seen symbol after the escape", code(1).Bits(1, 1).Bits(0, 2)),
		badCode(t, "an escaped symbol past the last", code(1).Bits(1, 1).Bits(3, 2)),
		badCode(t, "half a symbol", code(1, 2, 2).Bits(1, 1)),
	})
}

// goodCode returns a payload of the code for some counts, and then each of its symbols.
func goodCode(t *testing.T, label string, counts ...uint64) huffmanVector {
	v := huffmanVector{Label: label}
	h := must(packed.NewHuffman(counts))
	c := compose().Huffman(h)
	for symbol, count := range counts {
		v.Counts = append(v.Counts, strconv.FormatUint(count, 10))
		v.Symbols = append(v.Symbols, symbol)
		c.Symbol(symbol, h)
	}
	var p *packed.Parser
	v.Hex, p = finish(c)
	require.Equal(t, v.Symbols, readSymbols(p), label)
	require.NoError(t, p.Close(), label)
	return v
}

func badCode(t *testing.T, label string, c *packed.Composer) huffmanVector {
	payload, p := finish(c)
	readSymbols(p)
	return huffmanVector{Label: label, Hex: payload, Error: packedErrorWord(t, p.Err())}
}

func readSymbols(p *packed.Parser) (symbols []int) {
	var h packed.Huffman
	p.Huffman(&h)
	for !p.AtEnd() && p.Err() == nil {
		var symbol int
		p.Symbol(&symbol, &h)
		symbols = append(symbols, symbol)
	}
	return symbols
}

func TestSums(t *testing.T) {
	type kind struct {
		Name   string   `json:"name"`
		Number uint8    `json:"number"`
		Sums   []uint32 `json:"sums"`
	}
	type vector struct {
		Schema      string `json:"schema"`
		Fingerprint uint32 `json:"fingerprint"`
		Kinds       []kind `json:"kinds"`
	}
	var vectors []vector
	for _, s := range []*schema.Schema{game.Schema(), party.Schema()} {
		resolved := model.Resolve(s)
		v := vector{Schema: s.Name, Fingerprint: resolved.Fingerprint}
		for _, k := range resolved.EntityKinds {
			v.Kinds = append(v.Kinds, kind{k.Name, k.Number, k.Sums})
		}
		vectors = append(vectors, v)
	}
	requireFile(t, "sums.jsonl", vectors)
}
