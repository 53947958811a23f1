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

var (
	messageKeys = []string{"type", "name", "id", "value", "code", "hidden", "symbol", "time", "conn", "from"}
	mapKeys     = []string{"x", "y", "width", "height", "ground", "layers"}
	entityKeys  = []string{"name", "kind", "x", "y", "image", "step", "id2"}
	itemKeys    = []string{"name", "count", "cost", "units"}
)

func (r *reader) message(object value) {
	keys := r.members(object, messageKeys, 2)
	word, name, id, content, code, hidden := keys[0], keys[1], keys[2], keys[3], keys[4], keys[5]
	number := wire.Name(r.integer(name, 0, math.MaxUint8))
	r.path = append(r.path, number)
	plain := r.container(object, word, code)
	switch {
	case hidden.present():
		r.fail(hidden, cause.ErrMissing, "the value is hidden; dump it again with --reveal")
	case plain == scan.Notify && content.present():
		r.fail(content, cause.ErrType, "a notify has no value")
	case plain != scan.Notify && !content.present():
		r.fail(object, cause.ErrSyntax, `the key "value" is missing`)
	case plain == scan.EntityUpdate && !id.present():
		r.fail(object, cause.ErrSyntax, `the key "id" is missing`)
	}

	variant, entity := plain, int64(0)
	if id.present() {
		var ok bool
		if variant, ok = scan.EntityCode(plain); !ok {
			r.fail(id, cause.ErrType, "%v has no entity variant", wire.Type(plain))
		}
		entity = r.long(id)
	}
	r.out = append(r.out, variant, byte(number))
	if id.present() && plain != scan.List {
		r.put(entity, 8)
	}
	if r.err == nil {
		r.body(plain, entity, content)
	}
	if id.present() && plain == scan.List {
		r.put(entity, 8)
	}
	r.checkSize(object)
	r.path = r.path[:len(r.path)-1]
}

func (r *reader) container(object, word, code value) byte {
	plain, ok := scan.CodeOf(string(r.unquote(word)))
	switch {
	case !ok:
		r.fail(word, cause.ErrUnknownType, `"type" is not the name of a container`)
	case scan.IsCustom(plain) && !code.present():
		r.fail(object, cause.ErrSyntax, `the key "code" is missing`)
	case scan.IsCustom(plain):
		plain = byte(r.integer(code, scan.FirstReserved, scan.LastCustom))
	case code.present():
		r.fail(code, cause.ErrSyntax, `only a custom type has the key "code"`)
	}
	return plain
}

func (r *reader) body(plain byte, id int64, v value) {
	switch plain {
	case scan.Notify:
	case scan.Byte:
		r.number(v, 1)
	case scan.Short:
		r.number(v, 2)
	case scan.Int:
		r.number(v, 4)
	case scan.Long:
		r.put(r.long(v), 8)
	case scan.Float:
		r.put(r.float(v, literal.Float32), 4)
	case scan.Double:
		r.put(r.float(v, literal.Float64), 8)
	case scan.String:
		r.str(v)
	case scan.Strings:
		r.counted(v, scan.MaxStrings, r.str)
	case scan.List:
		if len(r.path) > r.limits.MaxDepth {
			r.fail(v, cause.ErrTooDeep, "the limit is %d nested lists", r.limits.MaxDepth)
		}
		r.counted(v, scan.MaxItems, r.message)
	case scan.Transaction:
		r.counted(v, scan.MaxItems, r.item)
	case scan.Map:
		r.tileMap(v)
	case scan.EntityUpdate:
		r.entity(v, id)
	default:
		r.payload(v)
	}
}

func (r *reader) item(object value) {
	keys := r.members(object, itemKeys, len(itemKeys))
	r.str(keys[0])
	r.number(keys[1], 4)
	r.number(keys[2], 4)
	r.str(keys[3])
}

func (r *reader) entity(object value, id int64) {
	keys := r.members(object, entityKeys, len(entityKeys)-1)
	if second := keys[6]; second.present() {
		id = r.long(second)
	}
	r.put(id, 8)
	r.str(keys[0])
	r.number(keys[1], 1)
	for _, v := range keys[2:6] {
		r.number(v, 2)
	}
}

func (r *reader) tileMap(object value) {
	keys := r.members(object, mapKeys, len(mapKeys))
	r.number(keys[0], 2)
	r.number(keys[1], 2)
	width, height := r.integer(keys[2], 0, math.MaxInt16), r.integer(keys[3], 0, math.MaxInt16)
	r.put(width, 2)
	r.put(height, 2)
	r.number(keys[4], 2)
	area, maxLayers := int(width*height), math.MaxInt16
	if area == 0 {
		maxLayers = scan.MaxEmptyLayers
	}
	r.counted(keys[5], maxLayers, func(layer value) {
		if n := r.array(layer, math.MaxInt, func(tile value) { r.number(tile, 2) }); n != area {
			r.fail(layer, cause.ErrCount, "the layer has %d tiles, but width and height make %d", n, area)
		}
	})
}

func (r *reader) payload(v value) {
	digits := r.unquote(v)
	var err error
	if r.out, err = hex.AppendDecode(binary.AppendUvarint(r.out, uint64(len(digits)/2)), digits); err != nil {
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

// number writes a signed integer of size bytes.
func (r *reader) number(v value, size int) {
	hi := int64(1)<<(8*size-1) - 1
	r.put(r.integer(v, -hi-1, hi), size)
}

// put writes the low size bytes of v.
func (r *reader) put(v int64, size int) {
	r.out = binary.BigEndian.AppendUint64(r.out, uint64(v)<<(64-8*size))[:len(r.out)+size]
}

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
