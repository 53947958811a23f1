package jsonform

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// MaxText returns the longest JSON text that is read under these limits. What
// Append writes is at most 18 times the size of the message.
func MaxText(limits wire.Limits) int {
	return int(min(32*int64(limits.Effective().MaxSize)+4096, math.MaxInt))
}

// Parse returns the valid wire bytes of the one message in text. The offset of
// its error counts bytes of the text.
func Parse(text []byte, limits wire.Limits) ([]byte, *wire.Error) {
	r := reader{document: document{text: text}, limits: limits.Effective()}
	const aroundLeaf = 4 // a message, its map, the layers and one layer
	if longest := MaxText(limits); len(text) > longest {
		r.failAt(longest, cause.ErrTooLarge, "the limit for the JSON of a message is %d bytes", longest)
	} else if at := r.measure(2*r.limits.MaxDepth + aroundLeaf); at >= 0 {
		r.failAt(at, cause.ErrTooDeep, "the limit is %d nested lists", r.limits.MaxDepth)
	} else if at := r.firstInvalid(); at == len(text) {
		r.failAt(at, io.ErrUnexpectedEOF, "the JSON ends early")
	} else if at >= 0 {
		r.failAt(at, cause.ErrSyntax, "not valid JSON")
	} else {
		r.out = make([]byte, 0, min(len(text)/4+8, 1<<10)) // what a small message comes to
		r.message(r.root())
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.out, nil
}

// A reader turns a document into wire bytes. Its first error sticks.
type reader struct {
	document
	limits  wire.Limits
	out     []byte
	path    wire.Path
	scratch []byte
	err     *wire.Error
}

var messageKeys = []string{"type", "name", "id", "value", "code", "hidden", "symbol", "time", "conn", "from"}

func (r *reader) message(object value) {
	values := r.members(object, messageKeys)
	word, name, id, content, code, hidden := values[0], values[1], values[2], values[3], values[4], values[5]
	r.require(object, "type", word)
	r.require(object, "name", name)
	number := wire.Name(r.integer(name, 0, math.MaxUint8))
	r.path = append(r.path, number)
	plain := r.container(object, word, code)
	switch {
	case hidden.present():
		r.fail(hidden, cause.ErrMissing, "the value is hidden")
	case plain == scan.Notify && content.present():
		r.fail(content, cause.ErrType, "a notify has no value")
	case plain != scan.Notify:
		r.require(object, "value", content)
	}
	if plain == scan.EntityUpdate {
		r.require(object, "id", id)
	}

	variant := plain
	var entity int64
	if id.present() {
		var ok bool
		variant, ok = scan.EntityCode(plain)
		if !ok {
			r.fail(id, cause.ErrType, "%v has no entity variant", wire.Type(plain))
		}
		entity = r.long(id)
	}
	r.out = append(r.out, variant, byte(number))
	if id.present() && plain != scan.List {
		r.put(entity, scan.IDSize)
	}
	if r.err == nil {
		r.body(plain, entity, content)
	}
	if id.present() && plain == scan.List {
		r.put(entity, scan.IDSize)
	}
	r.checkSize(object)
	r.path = r.path[:len(r.path)-1]
}

func (r *reader) container(object, word, code value) byte {
	plain, ok := scan.CodeOf(string(r.unquote(word)))
	switch {
	case !ok:
		r.fail(word, cause.ErrUnknownType, `"type" is not the name of a container`)
	case scan.IsCustom(plain):
		r.require(object, "code", code)
		plain = byte(r.integer(code, scan.FirstReserved, scan.LastCustom))
	case code.present():
		r.fail(code, cause.ErrSyntax, `only a custom type has the key "code"`)
	}
	return plain
}

func (r *reader) body(plain byte, id int64, v value) {
	switch scan.FormOf(plain) {
	case scan.IntegerForm:
		r.number(v, scan.NumberSize(plain))
	case scan.FloatForm:
		size := scan.NumberSize(plain)
		r.put(r.float(v, literal.FloatOfSize(size)), size)
	case scan.StringForm:
		r.str(v)
	case scan.StringsForm:
		r.counted(v, scan.MaxStrings, r.str)
	case scan.ListForm:
		if len(r.path) > r.limits.MaxDepth {
			r.fail(v, cause.ErrTooDeep, "the limit is %d nested lists", r.limits.MaxDepth)
		}
		r.counted(v, scan.MaxItems, r.message)
	case scan.RecordForm:
		r.parts(v, scan.Parts(plain), id)
	case scan.RowsForm:
		r.counted(v, scan.MaxItems, func(row value) { r.parts(row, scan.Parts(plain), id) })
	case scan.PayloadForm:
		r.payload(v)
	}
}

// parts reads a record or a row, in a message with this entity id.
func (r *reader) parts(object value, parts []scan.Part, id int64) {
	keys := make([]string, 0, maxKeys)
	for i := range parts {
		keys = append(keys, parts[i].Name)
	}
	values := r.members(object, keys)
	for i, key := range keys {
		if parts[i].Kind != scan.SecondIDPart {
			r.require(object, key, values[i])
		}
	}
	area := 1
	for i, v := range values[:len(parts)] {
		switch part := &parts[i]; part.Kind {
		case scan.NumberPart:
			r.number(v, part.Size)
		case scan.SidePart:
			side := r.integer(v, 0, math.MaxInt16)
			r.put(side, part.Size)
			area *= int(side)
		case scan.SecondIDPart:
			if v.present() {
				id = r.long(v)
			}
			r.put(id, part.Size)
		case scan.StringPart:
			r.str(v)
		case scan.LayersPart:
			r.layers(v, area)
		}
	}
}

func (r *reader) layers(v value, area int) {
	r.counted(v, scan.MaxLayers(area), func(layer value) {
		tiles := r.array(layer, math.MaxInt, func(tile value) { r.number(tile, 2) })
		if tiles != area {
			r.fail(layer, cause.ErrCount, "the layer has %d tiles, but width and height make %d", tiles, area)
		}
	})
}

func (r *reader) payload(v value) {
	digits := r.unquote(v)
	out, err := hex.AppendDecode(binary.AppendUvarint(r.out, uint64(len(digits)/2)), digits)
	r.out = out
	if err != nil {
		r.fail(v, cause.ErrSyntax, "want pairs of hex digits")
	}
}

func (r *reader) str(v value) {
	text := r.unquote(v)
	if len(text) > scan.MaxStringSize {
		r.fail(v, cause.ErrTooLarge, "a string of %d bytes is too long; the limit is %d", len(text), scan.MaxStringSize)
		return
	}
	r.put(int64(len(text)), 2)
	r.out = append(r.out, text...)
}

// counted writes an array's length and then its elements.
func (r *reader) counted(v value, limit int, element func(value)) {
	at := len(r.out)
	r.put(0, 2)
	count := r.array(v, limit, element)
	binary.BigEndian.PutUint16(r.out[at:], uint16(count))
}

// number writes a signed integer of size bytes. One of 64 bits may be in a string.
func (r *reader) number(v value, size int) {
	if size == 8 {
		r.put(r.long(v), size)
		return
	}
	lo, hi := scan.IntRange(size)
	r.put(r.integer(v, lo, hi), size)
}

func (r *reader) put(v int64, size int) { r.out = scan.AppendInt(r.out, v, size) }

func (r *reader) checkSize(v value) {
	if len(r.out) > r.limits.MaxSize {
		r.fail(v, cause.ErrTooLarge, "the limit for a message is %d bytes", r.limits.MaxSize)
	}
}

func (r *reader) fail(v value, why error, format string, args ...any) {
	r.failAt(v.start, why, format, args...)
}

func (r *reader) failAt(offset int, why error, format string, args ...any) {
	if r.err == nil {
		r.err = &wire.Error{Offset: int64(offset), Path: append(wire.Path(nil), r.path...), Err: why, Detail: fmt.Sprintf(format, args...)}
	}
}
