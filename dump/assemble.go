package dump

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"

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
	entity, id := r.accept('@'), int64(0)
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
		r.put(id, 8)
	}
	if plain != scan.Notify {
		r.body(plain, id)
	}
	if entity && plain == scan.List {
		r.put(id, 8)
	}
	r.checkSize()
	r.path = r.path[:len(r.path)-1]
}

// name reads NUMBER, SYMBOL or SYMBOL=NUMBER.
func (r *Reader) name() dusk.Name {
	if !startsSymbol(r.peek()) {
		if word := r.word(maxWord); len(word) == 0 || word[0] != '-' && (word[0] < '0' || word[0] > '9') {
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
		r.failAt(at, dusk.ErrSyntax, "the schema has no such name; write its number, as in MSG_CHAT=7, or give --schema")
	}
	return dusk.Name(number)
}

func startsSymbol(c int) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (r *Reader) container() byte {
	plain, ok := scan.CodeOf(view.String(r.word(maxWord)))
	if !ok {
		r.want("a container: list, notify, byte, short, int, long, float, double, string, strings, bytes, map, entity-update, transaction or custom")
	}
	if scan.IsCustom(plain) {
		return byte(r.integer(scan.FirstReserved, scan.LastCustom))
	}
	return plain
}

func (r *Reader) body(plain byte, id int64) {
	if r.peek() == '<' {
		r.fail(dusk.ErrMissing, "the value is hidden; dump it again with --reveal, or write it in")
	}
	switch plain {
	case scan.Byte:
		r.number(1)
	case scan.Short:
		r.number(2)
	case scan.Int:
		r.number(4)
	case scan.Long:
		r.number(8)
	case scan.Float:
		r.float(literal.Float32, 4)
	case scan.Double:
		r.float(literal.Float64, 8)
	case scan.String:
		r.str()
	case scan.Strings:
		r.counted('[', ']', scan.MaxStrings, func() {
			if r.str(); r.peek() != ']' && !r.accept(',') {
				r.want(`"," or "]"`)
			}
		})
	case scan.List:
		if len(r.path) > r.limits.MaxDepth {
			r.fail(dusk.ErrTooDeep, "the limit is %d nested lists", r.limits.MaxDepth)
		}
		r.counted('{', '}', scan.MaxItems, r.message)
	case scan.Transaction:
		r.counted('{', '}', scan.MaxItems, func() {
			r.str()
			r.labelled(4, "count", "cost")
			r.label("units")
			r.str()
		})
	case scan.Map:
		r.tileMap()
	case scan.EntityUpdate:
		r.entity(id)
	default:
		r.payload()
	}
}

func (r *Reader) entity(id int64) {
	if r.peek() == 'i' {
		r.label("id2")
		id = r.integer(math.MinInt64, math.MaxInt64)
	}
	r.put(id, 8)
	r.label("name")
	r.str()
	r.labelled(1, "kind")
	r.labelled(2, "x", "y", "image", "step")
}

func (r *Reader) tileMap() {
	r.labelled(2, "x", "y")
	area, maxLayers := 1, math.MaxInt16
	for _, label := range [...]string{"width", "height"} {
		r.label(label)
		side := r.integer(0, math.MaxInt16)
		r.put(side, 2)
		area *= int(side)
	}
	if r.labelled(2, "ground"); area == 0 {
		maxLayers = scan.MaxEmptyLayers
	}
	r.counted('{', '}', maxLayers, func() {
		if string(r.word(maxWord)) != "layer" {
			r.want(`"layer" or "}"`)
		}
		at := r.start
		if n := r.block('{', '}', math.MaxInt, func() { r.number(2) }); n != area {
			r.failAt(at, dusk.ErrCount, "the layer has %d tiles, but width and height make %d", n, area)
		}
	})
}

func (r *Reader) payload() {
	digits := bytes.TrimPrefix(r.bare(int(min(2*int64(r.limits.MaxSize), math.MaxInt))), []byte("0x"))
	var err error
	if r.out, err = hex.AppendDecode(binary.AppendUvarint(r.out, uint64(len(digits)/2)), digits); err != nil {
		r.want("pairs of hex digits")
	}
}

func (r *Reader) str() {
	content, start := r.quoted(maxQuoted), len(r.out)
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

func (r *Reader) block(opening, closing byte, limit int, element func()) (count int) {
	for r.expect(opening); r.more(closing); r.checkSize() {
		if count++; count > limit {
			r.fail(dusk.ErrCount, "the limit is %d items", limit)
		}
		element()
	}
	return count
}

func (r *Reader) label(label string) {
	if string(r.word(maxWord)) != label {
		r.want("%s=", label)
	}
	r.expect('=')
}

// labelled reads LABEL=NUMBER for each label.
func (r *Reader) labelled(size int, labels ...string) {
	for _, label := range labels {
		r.label(label)
		r.number(size)
	}
}

// number reads a signed integer of size bytes.
func (r *Reader) number(size int) {
	hi := int64(math.MaxInt64) >> (64 - 8*size)
	r.put(r.integer(-hi-1, hi), size)
}

// integer reads digits, or one of the schema's constants.
func (r *Reader) integer(lo, hi int64) int64 {
	if v, ok := r.schema.Lookup(view.String(r.bare(maxWord))); ok && lo <= v && v <= hi {
		return v
	}
	return r.parseInteger(lo, hi)
}

func (r *Reader) parseInteger(lo, hi int64) int64 {
	v, err := literal.ParseInt(view.String(r.token), lo, hi)
	r.misspelled(err)
	return v
}

func (r *Reader) float(kind literal.Float, size int) {
	bits, err := kind.Parse(view.String(r.bare(maxWord)))
	r.misspelled(err)
	r.put(int64(bits), size)
}

func (r *Reader) misspelled(err error) {
	if e, ok := errors.AsType[*literal.Error](err); ok {
		r.fail(e.Cause, "%s", e.Detail)
	}
}

// put writes the low size bytes of v.
func (r *Reader) put(v int64, size int) {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		r.out = append(r.out, byte(v>>shift))
	}
}

func (r *Reader) checkSize() {
	if len(r.out) > r.limits.MaxSize {
		r.fail(dusk.ErrTooLarge, "the limit for a message is %d bytes", r.limits.MaxSize)
	}
}
