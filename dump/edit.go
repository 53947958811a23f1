package dump

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/jsonform"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/spelling"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The methods here read the block of a payload, which block.go explains.

// writtenBlock reads a block that stands without bytes, and returns its payload.
func (r *Reader) writtenBlock(container dusk.Type) []byte {
	t := r.editableType(container)
	if t == nil {
		r.fail(dusk.ErrSyntax, "fields need a schema that has a packed type, a vector or an array here")
		return nil
	}
	return r.pack(t, len(editableFields(t)), packed.Tail{})
}

// dumpedBlock reads the block and the checksum that follow a payload's bytes. It returns
// those bytes, or new ones if the block was edited.
func (r *Reader) dumpedBlock(container dusk.Type, payload []byte) []byte {
	r.peek()
	at := r.start
	text, found := r.blockText()
	if !r.accept('<') {
		r.want("the block's checksum; to write fields by hand, leave out the bytes before them")
	}
	dumped := string(r.word(maxWord))
	r.expect('>')
	if r.err != nil || found.String() == dumped {
		return payload
	}

	t := r.editableType(container)
	before, unknown, ok := unpack(t, payload)
	switch {
	case t == nil:
		r.failAt(at, dusk.ErrSyntax, "the block was edited, and packing its fields needs the dump's schema")
	case !ok || sumOf(t, before) != dumped:
		r.failAt(at, dusk.ErrSyntax, "the block was edited, and so were its bytes, or the schema is not the dump's; remove the bytes and the checksum, or the block")
	}
	if r.err != nil {
		return nil
	}
	fields := Reader{schema: r.schema, limits: r.limits}
	fields.lexer = lexer{source: bufio.NewReader(bytes.NewReader(text)), here: at, path: r.path, budget: math.MaxInt64}
	edited := fields.pack(t, len(before), unknown)
	r.err = fields.err
	return edited
}

// blockText reads a block whatever its fields are, and returns it without its comments.
func (r *Reader) blockText() (text []byte, found blockSum) {
	text = append(text, r.takeByte())
	for depth := 1; r.err == nil; {
		if r.peekByte() == endOfText {
			r.peek()
			r.want(`"}"`)
			break
		}
		b := r.takeByte()
		if !found.inString && !found.inComment {
			depth += strings.Count(string(b), "{") - strings.Count(string(b), "}")
		}
		if depth == 0 {
			return append(text, b), found
		}
		found.add(b)
		if !found.inComment {
			text = append(text, b)
		}
		if limit := jsonform.MaxText(r.limits); len(text) > limit {
			r.fail(dusk.ErrTooLarge, "the limit for the fields of a block is %d bytes", limit)
		}
	}
	return nil, found
}

// sumOf returns the checksum of the block that has these values.
func sumOf(t *schema.Type, values []schema.Datum) string {
	var s blockSum
	for i, f := range editableFields(t)[:len(values)] {
		s.write(append(appendField(nil, f, values[i]), '\n'))
	}
	return s.String()
}

// editableType returns the type of the payload that is being read, if it has fields to edit.
func (r *Reader) editableType(container dusk.Type) *schema.Type {
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		scopes := scoped.Along(r.schema.Scope(from), r.path)
		if len(scopes) < len(r.path) {
			continue
		}
		if t := scopes[len(scopes)-1].Want(); t.Container() == container && len(editableFields(t)) > 0 {
			return t
		}
	}
	return nil
}

// pack reads the fields of a t, and returns their payload, which ends with the unknown
// bits. Like an older peer, it sends only so many fields, unless later ones are given.
func (r *Reader) pack(t *schema.Type, sent int, unknown packed.Tail) (payload []byte) {
	values, given := r.fields(editableFields(t), t.Kind == schema.KindPacked)
	if r.err != nil {
		return nil
	}
	if t.Kind == schema.KindPacked {
		payload, err := t.Packed.Compose(values[:max(sent, given)], unknown)
		r.checkPacking(r.start, err)
		return payload
	}
	number := componentFields[0].Type
	if t.Kind == schema.KindRepeated {
		number = t.Elem
		values = values[0].Parts
	}
	for _, v := range values {
		if number.Kind.IsFloat() {
			v.Int = int64(floatBits(number, v.Float))
		}
		payload = scan.AppendInt(payload, v.Int, number.Kind.Bits()/8)
	}
	return payload
}

// bitPlace is where package packed says an error is. Here the line and column say that.
var bitPlace = regexp.MustCompile(`^bit \d+ of the payload: `)

func (r *Reader) checkPacking(at position, err error) {
	if e, ok := errors.AsType[*dusk.Error](err); ok {
		r.failAt(at, e.Err, "%s", bitPlace.ReplaceAllString(e.Detail, ""))
	} else if err != nil {
		r.failAt(at, dusk.ErrRange, "%v", err)
	}
}

// fields reads { NAME = VALUE … }, in any order. It returns a value for each of the
// declared fields, and how many there are up to the last that was given.
func (r *Reader) fields(declared []*schema.Field, isPacked bool) (values []schema.Datum, given int) {
	values = make([]schema.Datum, len(declared))
	seen := make([]bool, len(declared))
	r.block('{', '}', math.MaxInt, func() {
		i := r.fieldName(declared)
		if i < 0 {
			return
		}
		if seen[i] {
			r.fail(dusk.ErrSyntax, "%s is given twice", declared[i].Name)
		}
		seen[i] = true
		given = max(given, i+1)
		r.expect('=')
		values[i] = r.field(declared[i], isPacked)
		r.accept(',')
	})
	for i, f := range declared {
		switch {
		case seen[i]:
		case f.Default != nil:
			values[i].Value = *f.Default
		case f.Optional:
			values[i].Absent = true
		case f.Type.Kind != schema.KindRepeated:
			r.fail(dusk.ErrMissing, "want a value for %s", f.Name)
		}
	}
	return values, given
}

// fieldName returns the index of the field that is named next, or fails and returns -1.
func (r *Reader) fieldName(declared []*schema.Field) int {
	word := string(r.word(maxWord))
	i := slices.IndexFunc(declared, func(f *schema.Field) bool { return f.Name == word })
	if i >= 0 {
		return i
	}
	var names []string
	for _, f := range declared {
		names = append(names, f.Name)
	}
	if meant := spelling.Closest(word, names); meant != "" {
		r.want("the name of a field; did you mean %s?", meant)
	}
	r.want("the name of a field: %s", strings.Join(names, ", "))
	return -1
}

func (r *Reader) field(f *schema.Field, isPacked bool) schema.Datum {
	if f.Optional && r.acceptWord(absentWord) {
		return schema.Datum{Absent: true}
	}
	r.peek()
	at := r.start
	d := r.datum(f.Type)
	if isPacked && r.err == nil {
		var trial packed.Composer
		f.ComposePacked(&trial, d)
		r.checkPacking(at, trial.Err())
	}
	return d
}

func (r *Reader) datum(t *schema.Type) (d schema.Datum) {
	switch {
	case t.Kind == schema.KindRepeated:
		r.block('[', ']', math.MaxUint16, func() {
			d.Parts = append(d.Parts, r.datum(t.Elem))
			r.accept(',')
		})
	case t.Kind == schema.KindPacked || t.Kind.Components() > 0:
		d.Parts, _ = r.fields(editableFields(t), t.Kind == schema.KindPacked)
	case t.Kind == schema.KindString:
		quoted := slices.Concat([]byte(`"`), r.quoted(r.maxDigits()), []byte(`"`))
		if json.Unmarshal(quoted, &d.Text) != nil {
			r.fail(dusk.ErrString, "want a string with JSON's escapes")
		}
	case t.Kind == schema.KindBytes:
		d.Text = string(r.hexBytes())
	case t.Kind.IsFloat():
		float := literal.FloatOfSize(t.Kind.Bits() / 8)
		bits, err := float.Parse(view.String(r.wordOrString(maxWord)))
		r.checkLiteral(err)
		d.Float = float.Value(bits)
	default:
		d.Int = r.packedInteger(t)
	}
	return d
}

// packedInteger reads a value of a type that is an integer on the wire.
func (r *Reader) packedInteger(t *schema.Type) int64 {
	word := string(r.wordOrString(maxWord))
	if t.Enum != nil {
		for _, value := range t.Enum.Values {
			if word == value.Symbol || word == value.Name {
				return value.Number
			}
		}
	}
	switch t.Kind {
	case schema.KindBool:
		n := slices.Index([]string{"false", "true"}, word)
		if n < 0 {
			r.want("true or false")
		}
		return int64(n)
	case schema.KindTime:
		when, err := time.Parse(time.RFC3339, word)
		n, ok := wire.Nanos(when)
		if err != nil || !ok {
			r.want("a time such as 2026-03-01T10:42:07Z")
		}
		return n
	case schema.KindDuration:
		d, err := time.ParseDuration(word)
		if err != nil {
			return r.parseInteger(math.MinInt64, math.MaxInt64)
		}
		return int64(d)
	case schema.KindUlong:
		n, err := strconv.ParseUint(word, 10, 64)
		if err != nil {
			r.fail(dusk.ErrRange, "want 0 to %d", uint64(math.MaxUint64))
		}
		return int64(n)
	case schema.KindUbyte, schema.KindUshort, schema.KindUint:
		return r.parseInteger(0, 1<<t.Kind.Bits()-1)
	}
	return r.parseInteger(scan.IntRange(t.Kind.Bits() / 8))
}

func (r *Reader) maxDigits() int { return int(min(2*int64(r.limits.MaxSize), math.MaxInt)) }

func (r *Reader) hexBytes() []byte {
	content, err := hex.AppendDecode(nil, bytes.TrimPrefix(r.wordOrString(r.maxDigits()), []byte("0x")))
	if err != nil {
		r.want("pairs of hex digits")
	}
	return content
}
