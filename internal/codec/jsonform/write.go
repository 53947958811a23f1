// Package jsonform converts between wire bytes and the JSON form.
package jsonform

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// An Annotator is called for each message, after its type, name and id have
// been written. It may append keys, each after a comma, and may hide the value.
type Annotator func(dst []byte, depth int, msg []byte) (_ []byte, hide bool)

// Append appends a valid message as one JSON object. annotate may be nil.
func Append(dst, msg []byte, annotate Annotator) []byte {
	open, hiddenBelow := 0, scan.MaxDepth
	for depth, m := range scan.Walk(msg) {
		if depth > hiddenBelow {
			continue
		}
		hiddenBelow = scan.MaxDepth
		for ; open > depth; open-- {
			dst = append(dst, "]}"...)
		}
		if depth > 0 && (len(dst) == 0 || dst[len(dst)-1] != '[') {
			dst = append(dst, ',')
		}
		dst = appendHead(dst, m)
		hide := false
		if annotate != nil {
			dst, hide = annotate(dst, depth, m)
		}
		switch plain := scan.Plain(m[0]); {
		case plain == scan.Notify:
			dst = append(dst, '}')
		case hide:
			dst, hiddenBelow = append(dst, `,"hidden":true}`...), depth
		case m[0] == scan.Int: // the most common field
			dst = append(appendInt(dst, `,"value":`, int32(binary.BigEndian.Uint32(m[scan.HeaderSize:]))), '}')
		case plain == scan.List:
			dst, open = append(dst, `,"value":[`...), open+1
		default:
			dst = append(appendValue(append(dst, `,"value":`...), m), '}')
		}
	}
	for range open {
		dst = append(dst, "]}"...)
	}
	return dst
}

func appendHead(dst, msg []byte) []byte {
	if msg[0] == scan.Int { // a constant is copied without a call
		return appendInt(dst, `{"type":"int","name":`, msg[1])
	}
	plain := scan.Plain(msg[0])
	dst = append(append(dst, `{"type":"`...), scan.Word(plain)...)
	if dst = append(dst, '"'); scan.IsCustom(plain) {
		dst = appendInt(dst, `,"code":`, plain)
	}
	dst = appendInt(dst, `,"name":`, msg[1])
	if id, ok := scan.ID(msg); ok {
		dst = append(appendInt(dst, `,"id":"`, id), '"')
	}
	return dst
}

func appendValue(dst, msg []byte) []byte {
	body := scan.BodyOf(msg)
	switch scan.Plain(msg[0]) {
	case scan.Byte, scan.Short, scan.Int:
		v, _ := scan.Integer(msg)
		return appendInt(dst, "", v)
	case scan.Long:
		return append(appendInt(dst, `"`, body.Int64()), '"')
	case scan.Float:
		return literal.Float32.Append(dst, uint64(uint32(body.Int32())))
	case scan.Double:
		return literal.Float64.Append(dst, uint64(body.Int64()))
	case scan.String:
		return literal.AppendQuoted(dst, body.Str())
	case scan.Strings:
		return appendArray(dst, body.Count(), func(dst []byte) []byte { return literal.AppendQuoted(dst, body.Str()) })
	case scan.Map:
		return appendMap(dst, body)
	case scan.EntityUpdate:
		id, _ := scan.ID(msg)
		return appendEntity(dst, id, body)
	case scan.Transaction:
		return appendArray(dst, body.Count(), func(dst []byte) []byte { return appendItem(dst, &body) })
	}
	return append(hex.AppendEncode(append(dst, '"'), body.Counted()), '"')
}

func appendMap(dst []byte, body scan.Body) []byte {
	x, y, width, height := body.Int16(), body.Int16(), body.Int16(), body.Int16()
	dst = appendInt(appendInt(dst, `{"x":`, x), `,"y":`, y)
	dst = appendInt(appendInt(dst, `,"width":`, width), `,"height":`, height)
	dst = append(appendInt(dst, `,"ground":`, body.Int16()), `,"layers":`...)
	dst = appendArray(dst, body.Count(), func(dst []byte) []byte {
		tiles := body.Take(2 * int(width) * int(height))
		return append(literal.AppendTiles(append(dst, '['), tiles, ',', 1), ']')
	})
	return append(dst, '}')
}

func appendEntity(dst []byte, id int64, body scan.Body) []byte {
	dst = append(dst, '{')
	if second := body.Int64(); second != id {
		dst = append(appendInt(dst, `"id2":"`, second), `",`...)
	}
	dst = literal.AppendQuoted(append(dst, `"name":`...), body.Str())
	dst = appendInt(dst, `,"kind":`, body.Int8())
	for _, key := range [...]string{`,"x":`, `,"y":`, `,"image":`, `,"step":`} {
		dst = appendInt(dst, key, body.Int16())
	}
	return append(dst, '}')
}

func appendItem(dst []byte, body *scan.Body) []byte {
	dst = literal.AppendQuoted(append(dst, `{"name":`...), body.Str())
	dst = appendInt(dst, `,"count":`, body.Int32())
	dst = appendInt(dst, `,"cost":`, body.Int32())
	return append(literal.AppendQuoted(append(dst, `,"units":`...), body.Str()), '}')
}

func appendArray(dst []byte, count int, element func([]byte) []byte) []byte {
	dst = append(dst, '[')
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = element(dst)
	}
	return append(dst, ']')
}

func appendInt[T uint8 | int8 | int16 | int32 | int64](dst []byte, prefix string, v T) []byte {
	return literal.AppendInt(append(dst, prefix...), int64(v))
}
