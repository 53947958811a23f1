package schema

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Nearly every message is valid, so Validate first tries a quick pass, which
// allocates nothing and explains nothing. It relies on what the scan of a
// dusk.Message has shown already: that lengths add up, and that text is modified
// UTF-8.
//
// Each pass function takes bytes that start with a message, and returns its size
// if it is valid and has no unknown name. Otherwise, and for rare shapes such as
// a key/value map, it returns undecided, and the validator gives the verdict.
const undecided = 0

// A step is what the pass knows in advance of one field of a list.
type step struct {
	head    uint16 // the code and name that an encoder gives it
	size    uint16 // with that head, if it is a number that may have any value; or else 0
	maxText uint16 // its greatest length, if it is a string; or else 0
	oneof   uint64 // a bit that it shares with the other members of its oneof; or else 0
}

// planSteps gives l its steps, once its types are resolved.
func (l *List) planSteps() {
	for _, f := range l.Fields {
		t := f.Type
		s := step{head: uint16(t.Container())<<8 | uint16(f.Number)}
		switch {
		case f.Oneof != "":
			first := slices.IndexFunc(l.Fields, func(other *Field) bool { return other.Oneof == f.Oneof })
			s.oneof = 1 << (first % 64)
		case t.Entity:
		case t.Kind == KindString:
			s.maxText = uint16(t.maxLength())
		case t.takesAnyValue():
			s.size = uint16(scan.HeaderSize + t.Kind.Bits()/8)
		}
		l.steps = append(l.steps, s)
	}
}

// takesAnyValue reports whether t is a number that fills its container.
func (t *Type) takesAnyValue() bool {
	signed := t.Kind.Bits() > 0 && t.Min < 0
	return !t.Ranged && (signed || t.Kind.IsFloat() || t.exceedsLong())
}

func (t *Type) pass(data []byte) int {
	container := dusk.Type(scan.Plain(data[0]))
	if !t.fits(container, scan.HasID(data[0])) {
		return undecided
	}
	if container == dusk.TypeList {
		return t.passList(data)
	}
	size := scan.Size(data)
	if !t.allows(container, data[:size]) {
		return undecided
	}
	return size
}

func (t *Type) passList(data []byte) (size int) {
	count := int(binary.BigEndian.Uint16(data[scan.HeaderSize:]))
	switch {
	case t.Kind == KindList:
		size = t.List.passFields(data, count)
	case t.Kind != KindKeyValue && t.Kind != KindMessages && t.allowsLength(count):
		size = t.Elem.passElements(data, count)
	}
	if size != undecided && t.Entity {
		size += scan.IDSize
	}
	return size
}

// passFields passes the fields of a list. Most come in the order of their declarations,
// so it looks one up by its name, and lets passSimple go on from there while it can.
func (l *List) passFields(data []byte, count int) int {
	var oneofs uint64
	pos := scan.ListHead
	for count > 0 {
		i := int(l.index[data[pos+1]]) - 1
		if i < 0 {
			return undecided
		}
		passed, size := passSimple(data[pos:], l.steps[i:min(i+count, len(l.steps))])
		if passed == 0 {
			passed = 1
			size = l.Fields[i].Type.pass(data[pos:])
			if size == undecided || oneofs&l.steps[i].oneof != 0 {
				return undecided
			}
			oneofs |= l.steps[i].oneof
		}
		count -= passed
		pos += size
	}
	return pos
}

// passSimple passes numbers with no range and short ASCII strings, for as long as
// they match the steps. It makes no call, so that its loop stays in registers.
func passSimple(data []byte, steps []step) (passed, size int) {
	for i := range steps {
		s := &steps[i]
		start, ok := view.Uint32(data, size)
		switch length := int(uint16(start)); {
		case !ok || uint16(start>>16) != s.head:
			return i, size
		case s.size > 0:
			size += int(s.size)
		case s.maxText > 0 && length <= int(s.maxText) && mutf8.ShortASCII(data, size+scan.StringHead+length, length):
			size += scan.StringHead + length
		default:
			return i, size
		}
	}
	return len(steps), size
}

func (t *Type) passElements(data []byte, count int) int {
	pos := scan.ListHead
	for range count {
		size := t.pass(data[pos:])
		if size == undecided {
			return undecided
		}
		pos += size
	}
	return pos
}

// allows reports whether msg, which fits t and is no list, is surely valid.
func (t *Type) allows(container dusk.Type, msg []byte) bool {
	body := scan.BodyOf(msg)
	switch container {
	case dusk.TypeNotify, dusk.TypeMap:
		return true
	case dusk.TypeByte, dusk.TypeShort, dusk.TypeInt, dusk.TypeLong:
		v, _ := scan.Integer(msg)
		return t.values().holds(v) && (v >= 0 || t.hasNegatives() || container == dusk.TypeLong)
	case dusk.TypeFloat:
		return t.checkRange(Value{Float: float64(math.Float32frombits(uint32(body.Int32())))}) == nil
	case dusk.TypeDouble:
		return t.checkRange(Value{Float: math.Float64frombits(uint64(body.Int64()))}) == nil
	case dusk.TypeString:
		return t.allowsText(body.Str())
	case dusk.TypeStrings:
		return t.allowsTexts(body)
	case dusk.TypeBytes:
		return t.allowsBytes(body.Counted())
	case dusk.TypeEntityUpdate:
		body.Take(scan.IDSize)
		return !hasLoneSurrogate(body.Str())
	case dusk.TypeTransaction:
		return t.allowsItems(body)
	}
	return t.Packed.allows(body.Counted())
}

func (t *Type) allowsLength(length int) bool {
	return t.MaxLen == 0 || length == t.MaxLen || length < t.MaxLen && !t.Fixed
}

func (t *Type) allowsText(text []byte) bool {
	return t.allowsLength(len(text)) && !hasLoneSurrogate(text)
}

func (t *Type) allowsTexts(body scan.Body) bool {
	count := body.Count()
	for range count {
		if !t.Elem.allowsText(body.Str()) {
			return false
		}
	}
	return t.allowsLength(count)
}

func (t *Type) allowsBytes(content []byte) bool {
	if t.Kind == KindBytes {
		return t.allowsLength(len(content))
	}
	if t.Kind.Components() > 0 {
		return t.checkComponents(content) == nil
	}
	count, err := t.Elem.checkArray(content)
	return err == nil && t.allowsLength(count)
}

func (t *Type) allowsItems(body scan.Body) bool {
	const countAndCost = 8
	count := body.Count()
	for range count {
		name := body.Str()
		body.Take(countAndCost)
		if hasLoneSurrogate(name) || hasLoneSurrogate(body.Str()) {
			return false
		}
	}
	return t.allowsLength(count)
}

// hasLoneSurrogate looks for the one thing in modified UTF-8 that a decoder refuses.
func hasLoneSurrogate(text []byte) bool {
	const surrogateLead = 0xED
	for {
		i := bytes.IndexByte(text, surrogateLead)
		if i < 0 {
			return false
		}
		r, size := mutf8.Next(text[i:])
		if utf16.IsSurrogate(r) {
			return true
		}
		text = text[i+size:]
	}
}

// allows reads a payload as [Packed.Parse] does, but allocates nothing.
func (p *Packed) allows(payload []byte) bool {
	var parser packed.Parser
	parser.Reset(payload)
	for _, f := range p.Fields {
		if (!parser.AtEnd() || !f.MayBeMissing()) && !f.allowsPacked(&parser) {
			return false
		}
	}
	return parser.Err() == nil
}

func (f *Field) allowsPacked(parser *packed.Parser) bool {
	return !f.parsePresence(parser) || f.Type.allowsPacked(parser)
}

func (t *Type) allowsPacked(parser *packed.Parser) bool {
	switch packing, width := t.Packing(); packing {
	case PackCounted, PackFixed:
		return t.allowsPackedContent(parser, packing)
	case PackNested:
		for _, f := range t.Packed.Fields {
			if !f.allowsPacked(parser) {
				return false
			}
		}
	case PackRepeated:
		for range t.parseCount(parser, width) {
			if !t.Elem.allowsPacked(parser) {
				return false
			}
		}
	case PackVector:
		component := t.component()
		componentPacking, _ := component.Packing()
		for range t.Kind.Components() {
			component.parseValue(parser, componentPacking, width)
		}
	case PackQuat:
		var q dusk.Quat
		parser.Quat(&q)
	default:
		t.parseValue(parser, packing, width)
	}
	return true
}

// allowsPackedContent reads a string or bytes, unless it is too long for the stack.
func (t *Type) allowsPackedContent(parser *packed.Parser, packing Packing) bool {
	var room [256]byte
	length := uint64(t.MaxLen)
	if packing == PackCounted {
		parser.Uvarint(&length)
	}
	if length > uint64(len(room)) {
		return false
	}
	content := room[:length]
	parser.Raw(content)
	return t.allowsLength(len(content)) && (t.Kind == KindBytes || utf8.Valid(content))
}
