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
	open := 0                    // how many lists are not closed yet
	hiddenBelow := scan.MaxDepth // the depth of the hidden list that is being passed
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
			dst = append(dst, `,"hidden":true}`...)
			hiddenBelow = depth
		case m[0] == scan.Int: // the most common field
			dst = append(appendInt(dst, `,"value":`, int32(binary.BigEndian.Uint32(m[scan.HeaderSize:]))), '}')
		case plain == scan.List:
			dst = append(dst, `,"value":[`...)
			open++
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
	dst = append(dst, '"')
	if scan.IsCustom(plain) {
		dst = appendInt(dst, `,"code":`, plain)
	}
	dst = appendInt(dst, `,"name":`, msg[1])
	if id, ok := scan.ID(msg); ok {
		dst = append(appendInt(dst, `,"id":"`, id), '"')
	}
	return dst
}

// appendValue appends the value of any message but a list or a notify.
func appendValue(dst, msg []byte) []byte {
	body := scan.BodyOf(msg)
	switch scan.FormOf(msg[0]) {
	case scan.IntegerForm:
		return appendInteger(dst, &body, len(body))
	case scan.FloatForm:
		return literal.FloatOfSize(len(body)).Append(dst, literal.FloatBits(body))
	case scan.StringForm:
		return literal.AppendQuoted(dst, body.Str())
	case scan.StringsForm:
		return appendArray(dst, body.Count(), func(dst []byte) []byte { return literal.AppendQuoted(dst, body.Str()) })
	case scan.RecordForm:
		parts, body := scan.Record(msg)
		return appendParts(dst, msg, parts, &body)
	case scan.RowsForm:
		parts := scan.Parts(msg[0])
		return appendArray(dst, body.Count(), func(dst []byte) []byte { return appendParts(dst, msg, parts, &body) })
	}
	return append(hex.AppendEncode(append(dst, '"'), body.Counted()), '"')
}

// appendParts takes a record or a row of msg off body, and appends it as an object.
func appendParts(dst, msg []byte, parts []scan.Part, body *scan.Body) []byte {
	before := byte('{')
	for i := range parts {
		part := &parts[i]
		dst = append(append(dst, before), part.Key...)
		before = ','
		switch part.Kind {
		case scan.StringPart:
			dst = literal.AppendQuoted(dst, body.Str())
		case scan.LayersPart:
			dst = appendLayers(dst, msg, body)
		default:
			dst = appendInteger(dst, body, part.Size)
		}
	}
	return append(dst, '}')
}

func appendLayers(dst, msg []byte, body *scan.Body) []byte {
	width, height := scan.MapSize(msg)
	return appendArray(dst, body.Count(), func(dst []byte) []byte {
		tiles := body.Take(2 * width * height)
		return append(literal.AppendTiles(append(dst, '['), tiles, ',', 1), ']')
	})
}

// appendInteger takes an integer of size bytes off body. It quotes one of 64 bits,
// which JavaScript would otherwise round.
func appendInteger(dst []byte, body *scan.Body, size int) []byte {
	if size == 8 {
		return append(appendInt(dst, `"`, body.Int64()), '"')
	}
	return literal.AppendInt(dst, body.Int(size))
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

func appendInt[T uint8 | int32 | int64](dst []byte, prefix string, v T) []byte {
	return literal.AppendInt(append(dst, prefix...), int64(v))
}
