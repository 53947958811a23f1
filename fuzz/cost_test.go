package fuzz_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A hostile input is accepted to its end, and is as costly as its size allows.
type hostile struct {
	name string
	data []byte
}

// A workload is a decoder, and the inputs that it finds hardest.
type workload struct {
	name   string
	budget budget
	inputs []hostile
	decode func([]byte) error
}

// crowd returns a list with as many copies of field as fill size bytes, or as a list can hold.
func crowd(name dusk.Name, field dusk.Message, size int) dusk.Message {
	return dusk.List(name, slices.Repeat([]dusk.Message{field}, min(math.MaxInt16, size/len(field.Wire())))...)
}

func nest(m dusk.Message, depth int) dusk.Message {
	for range depth {
		m = dusk.List(0, m, dusk.Notify(1))
	}
	return m
}

func encoded(name string, m dusk.Message) hostile { return hostile{name, []byte(m.Wire())} }

func hostileMessages(size int) []hostile {
	return []hostile{
		encoded("notifies", crowd(0, dusk.Notify(0), size)),
		encoded("empty-bytes", crowd(0, dusk.Bytes(0, nil), size)),
		encoded("empty-lists", crowd(0, dusk.List(0), size)),
		encoded("empty-strings", dusk.Strings(0, make([]string, min(size/2, math.MaxUint16))...)),
		encoded("nul-and-emoji", crowd(0, dusk.String(0, strings.Repeat("\x00a😀", 100)), size)),
		encoded("floats", crowd(0, dusk.Float(0, 1.2345678e-30), size)),
		encoded("deep-and-wide", nest(crowd(0, dusk.Bytes(0, nil), size), 63)),
	}
}

// hostileRecords are messages of the kitchen schema whose Go values are largest.
func hostileRecords(size int) []hostile {
	collection := func(field dusk.Message) dusk.Message { return dusk.List(kitchen.MSG_COLLECTIONS, field) }
	return []hostile{
		encoded("empty-structs", collection(crowd(kitchen.FIELD_COLLECTIONS_DISHES, dusk.List(0), size))),
		encoded("empty-arrays", collection(crowd(kitchen.FIELD_COLLECTIONS_GRID, dusk.Bytes(0, nil), size))),
		encoded("empty-strings", collection(dusk.Strings(kitchen.FIELD_COLLECTIONS_WORDS, make([]string, min(size/2, math.MaxUint16))...))),
		encoded("unknown-fields", crowd(kitchen.MSG_COLLECTIONS, dusk.Notify(200), size)),
	}
}

func hostileTexts(size int, format dump.Format) (all []hostile) {
	for _, h := range hostileMessages(size / 8) {
		m, _ := dusk.Parse(h.data)
		all = append(all, hostile{h.name, []byte(strings.Join(strings.Fields(dump.String(m, dump.Options{Format: format})), " "))})
	}
	if format == dump.JSON { // with each value ahead of the type that says how to read it
		const depth = 63
		all = append(all, hostile{"values-first", slices.Concat(bytes.Repeat([]byte(`{"value":[`), depth), all[0].data, bytes.Repeat([]byte(`],"name":0,"type":"list"}`), depth))})
	}
	tiles := dusk.TileMap{Width: 128, Height: int16(size / 256), Layers: 1, Tiles: make([]int16, size/2)}
	return append(all, hostile{"tiles", []byte(dump.String(dusk.Map(0, tiles), dump.Options{Format: format}))})
}

func hostileSchemas(size int) []hostile {
	source := func(name string, line func(i int) string) hostile {
		text, i := []byte("protocol p\n"), 0
		for ; len(text) < size; i++ {
			text = append(text, line(i)...)
		}
		return hostile{name, fmt.Appendf(text, "list L%d{}", i)}
	}
	return []hostile{
		source("empty-lists", func(i int) string { return fmt.Sprintf("list L%d{}\n", i) }),
		source("chain-of-lists", func(i int) string { return fmt.Sprintf("list L%d{a=0 optional L%d}\n", i, i+1) }),
	}
}

func hostileCaptures(t testing.TB, size int) []hostile {
	pings := [3][]byte{schema.FromClient: bytes.Repeat([]byte(dusk.Notify(protocol.MSG_PING).Wire()), size/2)}
	ordered := segmentsOf(pings, nil, 0)
	backward := segmentsOf([3][]byte{schema.FromClient: pings[schema.FromClient][:size/64*2]}, bytes.Repeat([]byte{0}, 999), 0)
	slices.Reverse(backward[2 : len(backward)-2])
	// With no handshake, a message is looked for at each byte. All start well and end badly.
	noise := segmentsOf([3][]byte{schema.FromClient: bytes.Repeat(append(bytes.Repeat([]byte{0, 1, 1, 1}, 60), 63), size/241)}, nil, 0)
	var openings []segment
	for i := range uint32(size / 56) {
		openings = append(openings, segment{from: schema.FromClient, seq: i << 18, flags: flagSYN})
	}
	return []hostile{
		{"openings", captureFile(t, openings, false)},
		{"pings", captureFile(t, ordered, false)},
		{"backward", captureFile(t, backward, false)},
		{"noise", captureFile(t, noise[2:], false)},
	}
}

func drain(all func(yield func(dusk.Message, error) bool)) (last error) {
	for _, last = range all {
	}
	return last
}

// parsed makes a decoder of a use of a message. Its cost includes that of Parse.
func parsed(use func(dusk.Message) error) func([]byte) error {
	return func(data []byte) error {
		m, err := dusk.Parse(data)
		if err != nil {
			return err
		}
		return use(m)
	}
}

func descend(m dusk.Message) error {
	if m.Type() == dusk.TypeList {
		for field := range m.Fields() {
			descend(field)
		}
	}
	return m.Err()
}

func workloads(t testing.TB, size int) []workload {
	messages, records := hostileMessages(size), hostileRecords(size)
	stream := append(messages, hostile{"many-messages", bytes.Repeat([]byte(dusk.Notify(0).Wire()), size/2)})
	zeros, err := new(packed.Composer).Raw(bytes.Repeat([]byte{0xFF}, size)).AppendPayload(nil)
	require.NoError(t, err)
	printer := func(format dump.Format) func([]byte) error {
		return parsed(func(m dusk.Message) error {
			return dump.NewPrinter(io.Discard, dump.Options{Format: format, Schema: protocol.Schema()}).Print(m, dump.Origin{})
		})
	}
	read := func(data []byte) error {
		return capture.Read(bytes.NewReader(data), capture.Options{Schema: protocol.Schema()}, func(capture.Event) error { return nil })
	}
	var pasted []hostile
	for _, way := range spellings {
		pasted = append(pasted, hostile{way.name, []byte(way.spell(messages[0].data))})
	}

	return []workload{
		{"Parse", parseCost, messages, parsed(dusk.Message.Err)},
		{"Reader", readerCost, stream, func(b []byte) error { return drain(dusk.NewReader(bytes.NewReader(b)).All()) }},
		{"Reader-by-bytes", readerCost, stream, func(b []byte) error { return drain(dusk.NewReader(iotest.OneByteReader(bytes.NewReader(b))).All()) }},
		{"Walk", readerCost, messages, parsed(func(m dusk.Message) (err error) {
			for _, field := range m.Walk() {
				err = field.Err()
			}
			return err
		})},
		{"Fields-recursively", parseCost, messages, parsed(descend)},
		{"Validate", validateCost, records, parsed(func(m dusk.Message) error { _, err := kitchen.Schema().Validate(m, schema.Either); return err })},
		{"generated", generatedCost, records, new(kitchen.MsgCollections).UnmarshalBinary},
		{"Unmarshal", generatedCost, records, parsed(func(m dusk.Message) error { return dusk.Unmarshal(m, new(taggedCollections)) })},
		{"packed", packedCost, []hostile{{"one-bit-numbers", zeros}}, func(b []byte) error {
			var p packed.Parser
			var v uint64
			for p.Reset(b); !p.AtEnd(); p.Small(&v) {
			}
			return p.Err()
		}},
		{"compressed", compressedCost, []hostile{
			{"zeros", []byte(compressed.Pack(dusk.Bytes(0, make([]byte, 16*size))))},
			{"empty-bytes", []byte(compressed.Pack(crowd(0, crowd(0, dusk.Bytes(0, nil), size), 16*size)))},
		}, func(b []byte) error { _, err := compressed.Open(b, dusk.Limits{}); return err }},
		{"ParseJSON", jsonCost, hostileTexts(size, dump.JSON), func(b []byte) error { _, err := dusk.Limits{}.ParseJSON(b); return err }},
		{"read-text", textCost, hostileTexts(size, dump.Text), func(b []byte) error { return drain(dump.NewReader(bytes.NewReader(b), nil).All()) }},
		{"print-text", printCost, messages, printer(dump.Text)},
		{"print-json", printCost, messages, printer(dump.JSON)},
		{"print-hex", printCost, messages, printer(dump.Hex)},
		{"schema", schemaCost, hostileSchemas(size), func(b []byte) error { _, err := schema.Parse("p.dusk", b); return err }},
		{"pasted", pastedCost, pasted, read},
		{"capture", captureCost, hostileCaptures(t, size), read},
	}
}

func TestHostileInputsStayWithinBudget(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector changes what is allocated")
	}
	for _, w := range workloads(t, 64<<10) {
		for _, input := range w.inputs {
			t.Run(w.name+"/"+input.name, func(t *testing.T) {
				w.budget.check(t, len(input.data), func() { require.NoError(t, w.decode(input.data)) })
			})
		}
	}
}
