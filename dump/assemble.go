package dump

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// The methods here are the grammar of the text form. Each reads one part of a
// message and appends its wire bytes.

const (
	maxWord   = 2 << 10 // the digits of any double fit
	maxQuoted = len(`\u0000`) * scan.MaxStringSize
)

func (r *Reader) message() {
	name := r.name()
	r.path = append(r.path, name)
	entity := r.accept('@')
	var id int64
	if entity {
		id = r.integer(math.MinInt64, math.MaxInt64)
	}
	plain := r.container()
	code, hasVariant := scan.EntityCode(plain)
	switch {
	case entity && !hasVariant:
		r.fail(dusk.ErrType, "%v has no entity variant; remove the @id", dusk.Type(plain))
	case !entity && plain == scan.EntityUpdate:
		r.want("@ and an id before entity-update")
	case !entity:
		code = plain
	}
	r.out = append(r.out, code, byte(name))
	if entity && plain != scan.List {
		r.put(id, scan.IDSize)
	}
	if plain != scan.Notify {
		r.body(plain, id)
	}
	if entity && plain == scan.List {
		r.put(id, scan.IDSize)
	}
	r.checkSize()
	r.path = r.path[:len(r.path)-1]
}

// name reads NUMBER, SYMBOL or SYMBOL=NUMBER.
func (r *Reader) name() dusk.Name {
	if !isLetter(r.peek()) {
		word := r.word(maxWord)
		if len(word) == 0 || word[0] != '-' && (word[0] < '0' || word[0] > '9') {
			r.want("the name of a message: a number or a symbol")
		}
		return dusk.Name(r.parseInteger(0, math.MaxUint8))
	}
	at := r.start
	number, known := r.schema.Lookup(view.String(r.word(maxWord)))
	if r.accept('=') {
		return dusk.Name(r.integer(0, math.MaxUint8))
	}
	if !known || number < 0 || number > math.MaxUint8 {
		r.failAt(at, dusk.ErrSyntax, "the schema has no such name; write its number, as in MSG_CHAT=7")
	}
	return dusk.Name(number)
}

func isLetter(c int) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (r *Reader) container() byte {
	plain, ok := scan.CodeOf(view.String(r.word(maxWord)))
	if !ok {
		r.want("a container: %s or custom", strings.Join(scan.Words(), ", "))
	}
	if scan.IsCustom(plain) {
		return byte(r.integer(scan.FirstReserved, scan.LastCustom))
	}
	return plain
}

func (r *Reader) body(plain byte, id int64) {
	if r.peek() == '<' {
		r.fail(dusk.ErrMissing, "the value is hidden")
	}
	switch scan.FormOf(plain) {
	case scan.IntegerForm:
		r.number(scan.NumberSize(plain))
	case scan.FloatForm:
		r.float(scan.NumberSize(plain))
	case scan.StringForm:
		r.str()
	case scan.StringsForm:
		r.counted('[', ']', scan.MaxStrings, func() {
			r.str()
			if r.peek() != ']' && !r.accept(',') {
				r.want(`"," or "]"`)
			}
		})
	case scan.ListForm:
		if len(r.path) > r.limits.MaxDepth {
			r.fail(dusk.ErrTooDeep, "the limit is %d nested lists", r.limits.MaxDepth)
		}
		r.counted('{', '}', scan.MaxItems, r.message)
	case scan.RecordForm:
		r.parts(scan.Parts(plain), id)
	case scan.RowsForm:
		r.counted('{', '}', scan.MaxItems, func() { r.parts(scan.Parts(plain), id) })
	case scan.PayloadForm:
		r.payload(dusk.Type(plain))
	}
}

// parts reads a record or a row, in a message with this entity id.
func (r *Reader) parts(parts []scan.Part, id int64) {
	area := 1
	for _, part := range parts {
		if part.Kind == scan.SecondIDPart && r.peek() != int(part.Name[0]) {
			r.put(id, part.Size) // it is left out, and so repeats the first
			continue
		}
		if part.Label != "" {
			r.label(part.Name)
		}
		switch part.Kind {
		case scan.NumberPart, scan.SecondIDPart:
			r.number(part.Size)
		case scan.SidePart:
			side := r.integer(0, math.MaxInt16)
			r.put(side, part.Size)
			area *= int(side)
		case scan.StringPart:
			r.str()
		case scan.LayersPart:
			r.layers(area)
		}
	}
}

func (r *Reader) layers(area int) {
	r.counted('{', '}', scan.MaxLayers(area), func() {
		if string(r.word(maxWord)) != "layer" {
			r.want(`"layer" or "}"`)
		}
		at := r.start
		tiles := r.block('{', '}', math.MaxInt, func() { r.number(2) })
		if tiles != area {
			r.failAt(at, dusk.ErrCount, "the layer has %d tiles, but width and height make %d", tiles, area)
		}
	})
}

// payload reads bytes, a block of fields, or both.
func (r *Reader) payload(container dusk.Type) {
	var content []byte
	if r.peek() == '{' {
		content = r.writtenBlock(container)
	} else {
		content = r.hexBytes()
		if r.opensBlock() {
			content = r.dumpedBlock(container, content)
		}
	}
	r.out = append(binary.AppendUvarint(r.out, uint64(len(content))), content...)
}

func (r *Reader) str() {
	content := r.quoted(maxQuoted)
	start := len(r.out)
	out, at, err := literal.Unquote(append(r.out, 0, 0), content)
	size := len(out) - start - 2
	if err != nil {
		r.failAt(r.start.after([]byte{'"'}).after(content[:at]), dusk.ErrString, "%v", err)
	} else if size > scan.MaxStringSize {
		r.fail(dusk.ErrTooLarge, "a string of %d bytes is too long; the limit is %d", size, scan.MaxStringSize)
	}
	binary.BigEndian.PutUint16(out[start:], uint16(size))
	r.out = out
}

// counted reads a block, and writes the number of its elements before them.
func (r *Reader) counted(opening, closing byte, limit int, element func()) {
	at := len(r.out)
	r.put(0, 2)
	count := r.block(opening, closing, limit, element)
	binary.BigEndian.PutUint16(r.out[at:], uint16(count))
}

// block calls element until the closing mark, at most limit times.
func (r *Reader) block(opening, closing byte, limit int, element func()) (count int) {
	r.expect(opening)
	for r.more(closing) {
		count++
		if count > limit {
			r.fail(dusk.ErrCount, "the limit is %d items", limit)
		}
		element()
		r.checkSize()
	}
	return count
}

func (r *Reader) label(label string) {
	if string(r.word(maxWord)) != label {
		r.want("%s=", label)
	}
	r.expect('=')
}

// number reads a signed integer of size bytes.
func (r *Reader) number(size int) {
	r.put(r.integer(scan.IntRange(size)), size)
}

// integer reads digits, or one of the schema's constants.
func (r *Reader) integer(lo, hi int64) int64 {
	word := view.String(r.wordOrString(maxWord))
	if v, ok := r.schema.Lookup(word); ok && lo <= v && v <= hi {
		return v
	}
	return r.parseInteger(lo, hi)
}

func (r *Reader) parseInteger(lo, hi int64) int64 {
	v, err := literal.ParseInt(view.String(r.token), lo, hi)
	r.checkLiteral(err)
	return v
}

func (r *Reader) float(size int) {
	bits, err := literal.FloatOfSize(size).Parse(view.String(r.wordOrString(maxWord)))
	r.checkLiteral(err)
	r.put(int64(bits), size)
}

func (r *Reader) checkLiteral(err error) {
	if e, ok := errors.AsType[*literal.Error](err); ok {
		r.fail(e.Cause, "%s", e.Detail)
	}
}

func (r *Reader) put(v int64, size int) { r.out = scan.AppendInt(r.out, v, size) }

func (r *Reader) checkSize() {
	if len(r.out) > r.limits.MaxSize {
		r.fail(dusk.ErrTooLarge, "the limit for a message is %d bytes", r.limits.MaxSize)
	}
}
