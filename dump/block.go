package dump

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The text form shows a payload twice: as bytes, and opened in a block.
//
//	MSG_STANCE=6 custom 128 4d {
//	  x = 1.5
//	} <c2a9e1f0>
//
// The checksum after the block tells a Reader whether the block was edited. If not, the
// bytes count, and no schema is needed. If so, the Reader packs the fields anew. This
// file writes blocks, and edit.go reads them.

// maxEditable is the most numbers that a block lists for an array.
const maxEditable = 256

// A blockSum is the checksum of the text inside a block. Comments don't count, nor does
// white space outside strings, except that it separates words.
type blockSum struct {
	crc uint32

	started, inString, inComment, escaped, afterSpace bool
}

func (s *blockSum) add(b byte) {
	if b == '\n' || b == '\r' {
		s.inString = false
		s.inComment = false
	}
	if b == '#' && !s.inString {
		s.inComment = true
	}
	if s.inComment || b <= ' ' && !s.inString {
		s.afterSpace = s.started
		return
	}
	if b == '"' && !s.escaped {
		s.inString = !s.inString
	}
	s.escaped = b == '\\' && !s.escaped
	if s.afterSpace {
		s.count(' ')
	}
	s.count(b)
	s.started = true
	s.afterSpace = false
}

func (s *blockSum) count(b byte) { s.crc = crc32.IEEETable[byte(s.crc)^b] ^ s.crc>>8 }

func (s *blockSum) write(text []byte) {
	for _, b := range text {
		s.add(b)
	}
}

func (s *blockSum) String() string { return fmt.Sprintf("%08x", s.crc) }

// block writes the block of n, from its opening brace to its checksum. It reports false
// if the payload has no fields to edit, or is itself in comments.
func (p *Printer) block(n *node) bool {
	if n.hidden || p.inComment || p.options.Decoders[dusk.Type(n.plain)] != nil {
		return false
	}
	body := scan.BodyOf(n.msg)
	values, unknown, ok := unpack(n.typ, body.Counted())
	if !ok {
		return false
	}
	p.write(" {\n")
	var sum blockSum
	for i, f := range editableFields(n.typ)[:len(values)] {
		p.indent(n.depth + 1)
		start := len(p.out)
		p.out = append(appendField(p.out, f, values[i]), '\n')
		sum.write(p.out[start:])
		p.spill()
	}
	if unknown.Len() > 0 {
		p.commentsUnder(n).line(fmt.Sprintf("and %d bits that the schema lacks", unknown.Len()))
	}
	p.indent(n.depth)
	p.write("} ")
	p.styled(commentStyle, "<"+sum.String()+">")
	return true
}

// componentFields are those of a quaternion. A vector has the leading ones.
var componentFields = func() (fields []*schema.Field) {
	for _, name := range named.Components {
		fields = append(fields, &schema.Field{Decl: schema.Decl{Name: name}, Type: &schema.Type{Kind: schema.KindFloat}})
	}
	return fields
}()

// editableFields returns the fields in a block of t, which may be nil: those of a packed
// type, the components of a vector, or one that holds the numbers of an array.
func editableFields(t *schema.Type) []*schema.Field {
	switch {
	case t == nil:
		return nil
	case t.Kind == schema.KindPacked:
		return t.Packed.Fields
	case t.Kind == schema.KindRepeated && t.Container() == dusk.TypeBytes:
		return []*schema.Field{{Decl: schema.Decl{Name: "values"}, Type: t}}
	}
	return componentFields[:t.Kind.Components()]
}

// unpack returns the leading values of t's editable fields, if the payload is whole.
func unpack(t *schema.Type, payload []byte) (values []schema.Datum, unknown packed.Tail, ok bool) {
	if len(editableFields(t)) == 0 {
		return nil, unknown, false
	}
	if t.Kind == schema.KindPacked {
		values, unknown, err := t.Packed.Parse(payload)
		return values, unknown, err == nil
	}
	numbers, ok := named.NumbersIn(payload, t)
	if !ok || numbers.Len() > maxEditable {
		return nil, unknown, false
	}
	if t.Kind == schema.KindRepeated {
		return []schema.Datum{{Parts: numbers.Data()}}, unknown, true
	}
	return numbers.Data(), unknown, true
}

const absentWord = "absent"

func appendField(dst []byte, f *schema.Field, d schema.Datum) []byte {
	dst = append(append(dst, f.Name...), " = "...)
	if d.Absent {
		return append(dst, absentWord...)
	}
	return appendDatum(dst, f.Type, d)
}

func appendDatum(dst []byte, t *schema.Type, d schema.Datum) []byte {
	if t.Kind != schema.KindRepeated && t.Kind != schema.KindPacked && t.Kind.Components() == 0 {
		return appendValue(dst, t, d.Value)
	}
	brackets := "{}"
	if t.Kind == schema.KindRepeated {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i, part := range d.Parts {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if t.Kind == schema.KindRepeated {
			dst = appendDatum(dst, t.Elem, part)
		} else {
			dst = appendField(dst, editableFields(t)[i], part)
		}
	}
	return append(dst, brackets[1])
}

func appendValue(dst []byte, t *schema.Type, v schema.Value) []byte {
	switch {
	case t.Kind == schema.KindString:
		return named.AppendQuoted(dst, v.Text)
	case t.Kind == schema.KindBytes && v.Text == "":
		return append(dst, `""`...)
	case t.Kind == schema.KindBytes:
		return fmt.Appendf(dst, "%x", v.Text)
	case t.Kind.IsFloat():
		return literal.FloatOfSize(t.Kind.Bits()/8).Append(dst, floatBits(t, v.Float))
	case t.Kind == schema.KindTime:
		return wire.TimeAt(v.Int).AppendFormat(dst, time.RFC3339Nano)
	case t.Kind == schema.KindUlong && (t.Enum == nil || t.Enum.Value(v.Int) == nil):
		return strconv.AppendUint(dst, uint64(v.Int), 10)
	}
	if meaning, _ := t.Meaning(v.Int); meaning != "" {
		return append(dst, meaning...)
	}
	return literal.AppendInt(dst, v.Int)
}

func floatBits(t *schema.Type, f float64) uint64 {
	if t.Kind == schema.KindFloat {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}
