package fuzz

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// Mutate returns m's encoding with one thing wrong: a length or count that lies,
// another type code or name, bad text, a payload of the wrong size or with an
// impossible number in it, a piece cut out, or a field repeated, spliced in or
// buried in lists. The bytes always differ from m's.
//
// About half of the results are still messages, which reach a handler with the
// wrong shape; mutate such a one again for more damage. If m is invalid, Mutate
// starts from a message of its own.
func (g *Generator) Mutate(m dusk.Message) (mutant []byte) {
	g.draw(func(d *dice) {
		if m.Err() != nil {
			m = d.arbitrary(d.name())
		}
		original := []byte(m.Wire())
		places := appendPlaces(nil, m, 0, -1)
		// Bounded, since a fuzzer's bytes can make the same idle choice for ever.
		for range 20 {
			mutant = pick(d, mutations...)(d, slices.Clone(original), pick(d, places...))
			if !bytes.Equal(mutant, original) {
				return
			}
		}
		mutant = original[:len(original)-1]
	})
	if tracing {
		g.trace(mutant)
	}
	return mutant
}

// A place is where one message, at any depth, lies in an encoding.
type place struct {
	start, end int
	parent     int   // where the count of the list around it is, or -1
	counts     []int // where its 16-bit counts and dimensions are
	fieldEnds  []int // where its fields end
	texts      []int // where its strs are
	varint     int   // where its length is, or 0
}

func appendPlaces(places []place, m dusk.Message, start, parent int) []place {
	const entityID2, rowNumbers = 8, 8
	wire := m.Wire()
	p := place{start: start, end: start + len(wire), parent: parent}
	at := scan.BodyOffset(wire[0])
	count := func() int {
		p.counts = append(p.counts, start+at)
		at += 2
		return int(wire[at-2])<<8 | int(wire[at-1])
	}
	text := func() {
		p.texts = append(p.texts, start+at)
		size := count()
		at += size
	}
	switch t := m.Type(); {
	case t == dusk.TypeList:
		count()
		for field := range m.Fields() {
			places = appendPlaces(places, field, start+at, p.counts[0])
			at += len(field.Wire())
			p.fieldEnds = append(p.fieldEnds, start+at)
		}
	case t == dusk.TypeString:
		text()
	case t == dusk.TypeStrings:
		for range count() {
			text()
		}
	case t == dusk.TypeEntityUpdate:
		at += entityID2
		text()
	case t == dusk.TypeTransaction:
		for range count() {
			text()
			at += rowNumbers
			text()
		}
	case t == dusk.TypeMap:
		p.counts = []int{start + at + 4, start + at + 6, start + at + 10} // width, height and layers
	case t == dusk.TypeBytes || t.IsCustom():
		p.varint = start + at
	}
	return append(places, p)
}

// Each mutation may change b in place. One that doesn't suit p returns b as it is.
var mutations = []func(d *dice, b []byte, p place) []byte{
	lieAboutCount, lieAboutCount, lieAboutLength, spoilText, swapCode, rename, flipBit,
	cutShort, cutOut, drop, repeat, repeatPair, splice, nestInLists, resizePayload, spoilPayload,
}

func addToCount(b []byte, count, more int) {
	binary.BigEndian.PutUint16(b[count:], binary.BigEndian.Uint16(b[count:])+uint16(more))
}

func lieAboutCount(d *dice, b []byte, p place) []byte {
	if len(p.counts) == 0 {
		return b
	}
	if at := pick(d, p.counts...); d.RandBool() {
		addToCount(b, at, pick(d, -1, 1, 2, 256))
	} else {
		binary.BigEndian.PutUint16(b[at:], pick[uint16](d, 0, scan.MaxEmptyLayers+1, math.MaxInt16, math.MaxInt16+1, math.MaxUint16))
	}
	return b
}

func lieAboutLength(d *dice, b []byte, p place) []byte {
	if p.varint == 0 {
		return b
	}
	length, size := binary.Uvarint(b[p.varint:])
	if last := p.varint + size - 1; d.oneIn(3) {
		return slices.Replace(b, last, last+1, b[last]|0x80, 0) // true, but not in its shortest form
	}
	lie := pick(d, 0, length-1, length+1, scan.DefaultSize/2, scan.DefaultSize, math.MaxInt32, math.MaxInt32+1, 1<<32+length)
	return slices.Replace(b, p.varint, p.varint+size, binary.AppendUvarint(nil, lie)...)
}

// resizePayload makes bytes or a custom type shorter or longer, under a length that is true.
func resizePayload(d *dice, b []byte, p place) []byte {
	if p.varint == 0 {
		return b
	}
	_, size := binary.Uvarint(b[p.varint:])
	payload := b[p.varint+size : p.end]
	more := pick(d, 1, 4, 1+d.Intn(16))
	if d.RandBool() {
		payload = payload[:max(len(payload)-more, 0)]
	} else {
		payload = slices.Concat(payload, d.exactly(more))
	}
	return slices.Concat(b[:p.varint], binary.AppendUvarint(nil, uint64(len(payload))), payload, b[p.end:])
}

// spoilPayload overwrites part of bytes or a custom type. A run of ones is a NaN in a
// vector, and in a packed type a count past its max, or a varint that goes on too long.
func spoilPayload(d *dice, b []byte, p place) []byte {
	const floatSize, infinity = 4, "\x7F\x80\x00\x00"
	if p.varint == 0 {
		return b
	}
	_, size := binary.Uvarint(b[p.varint:])
	payload := b[p.varint+size : p.end]
	at := d.Intn(len(payload) + 1)
	if d.RandBool() {
		at -= at % floatSize
	}
	run := pick(d, 1, floatSize, binary.MaxVarintLen64+1)
	copy(payload[at:], pick(d, bytes.Repeat([]byte{0xFF}, run), make([]byte, run), []byte(infinity)))
	return b
}

// notText is what modified UTF-8 forbids, and then the lone surrogates that it allows.
var notText = []string{
	"\x00", "\x80", "\xC2", "\xE4\xB8", "\xC0\x81", "\xC1\xBF", "\xE0\x80\x80", "\xE0\x9F\xBF", "😀", "\xFF",
	"\xED\xA0\x80", "\xED\xB0\x80",
}

func spoilText(d *dice, b []byte, p place) []byte {
	if len(p.texts) == 0 {
		return b
	}
	at := pick(d, p.texts...)
	bad := pick(d, notText...)
	size := int(binary.BigEndian.Uint16(b[at:]))
	addToCount(b, at, len(bad))
	return slices.Insert(b, at+2+pick(d, 0, size, d.Intn(size+1)), []byte(bad)...)
}

func swapCode(d *dice, b []byte, p place) []byte {
	const entityBit, customEntityBit = 8, 64
	code := &b[p.start]
	*code = pick(d, byte(pick(d, containers...)), *code^entityBit, *code^customEntityBit, *code+1, byte(d.Intn(256)))
	return b
}

func rename(d *dice, b []byte, p place) []byte {
	b[p.start+1] = byte(d.name())
	return b
}

func flipBit(d *dice, b []byte, p place) []byte {
	b[p.start+d.Intn(p.end-p.start)] ^= 1 << d.Intn(8)
	return b
}

func cutShort(d *dice, b []byte, p place) []byte { return b[:p.start+d.Intn(p.end-p.start)] }

func cutOut(d *dice, b []byte, p place) []byte {
	return slices.Delete(b, p.start+d.Intn(p.end-p.start), p.end)
}

func drop(_ *dice, b []byte, p place) []byte {
	if p.parent < 0 {
		return b
	}
	addToCount(b, p.parent, -1)
	return slices.Delete(b, p.start, p.end)
}

// repeat follows a field with another of its name, and of its container if it can.
func repeat(d *dice, b []byte, p place) []byte {
	if p.parent >= 0 {
		addToCount(b, p.parent, 1)
	}
	again := d.leaf(dusk.Name(b[p.start+1]), dusk.Type(scan.Plain(b[p.start])))
	return slices.Insert(b, p.end, pick(d, slices.Clone(b[p.start:p.end]), []byte(again.Wire()))...)
}

// repeatPair repeats the first two fields of a list: in a map, a key and its value.
func repeatPair(_ *dice, b []byte, p place) []byte {
	if len(p.fieldEnds) < 2 {
		return b
	}
	count, end := p.counts[0], p.fieldEnds[1]
	addToCount(b, count, 2)
	return slices.Insert(b, end, slices.Clone(b[count+2:end])...)
}

// splice puts any other message in a field's place, under its name.
func splice(d *dice, b []byte, p place) []byte {
	return slices.Replace(b, p.start, p.end, []byte(d.arbitrary(dusk.Name(b[p.start+1])).Wire())...)
}

func nestInLists(d *dice, b []byte, p place) []byte {
	listOfOne := []byte{scan.List, b[p.start+1], 0, 1}
	return slices.Insert(b, p.start, bytes.Repeat(listOfOne, pick(d, 1, 2, scan.DefaultDepth-d.Intn(4), scan.DefaultDepth+1))...)
}
