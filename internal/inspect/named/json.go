package named

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// TimeLayout is for when a message passed, in UTC. Its width is fixed, so times sort as text.
const TimeLayout = "2006-01-02T15:04:05.000000000Z"

// AppendKeys appends m as the keys of a JSON object, without the braces. Between values
// it calls spill, which may write out what has gathered, and returns what is left.
func (m Message) AppendKeys(dst []byte, spill func([]byte) []byte) []byte {
	w := jsonWriter{out: dst, spill: spill}
	w.message(m)
	return w.out
}

type jsonWriter struct {
	out        []byte
	spill      func([]byte) []byte
	sawUnknown bool // in the value of the message that is being written
}

func (w *jsonWriter) write(text string) { w.out = append(w.out, text...) }

func (w *jsonWriter) message(m Message) {
	w.out = AppendQuoted(append(w.out, `"message":`...), m.Name())
	if err := m.Err(); err != nil {
		w.out = AppendQuoted(append(w.out, `,"error":`...), strings.TrimPrefix(err.Error(), "dusk: "))
	}
	v := m.Value()
	if v.Form == Raw {
		w.out = v.appendRaw(append(w.out, `,"raw":`...))
		return
	}
	w.write(`,"value":`)
	w.value(v)
	if w.sawUnknown {
		w.write(`,"unknown":`)
		w.unknown(v, "", "[")
		w.write("]")
		w.sawUnknown = false
	}
}

func (w *jsonWriter) value(v Value) {
	w.out = w.spill(w.out)
	switch v.Form {
	case Null:
		w.write("null")
	case Scalar:
		w.out = appendScalar(w.out, v)
	case Hidden:
		w.write(`"<hidden>"`)
	case Unseen:
		w.write(`"<unseen>"`)
	case Raw:
		w.out = append(v.appendRaw(append(w.out, `{"raw":`...)), '}')
	case Nested:
		w.write("{")
		w.message(*v.Message)
		w.write("}")
	case Array:
		w.write("[")
		w.members(v)
		w.write("]")
	default:
		w.write("{")
		w.members(v)
		w.write("}")
	}
}

func (w *jsonWriter) members(v Value) {
	separator := ""
	for key, member := range v.Members {
		if member.Unknown {
			w.sawUnknown = true
			continue
		}
		w.write(separator)
		separator = ","
		if v.Form != Array {
			w.out = append(AppendQuoted(w.out, key), ':')
		}
		w.value(member)
	}
}

// unknown writes each unknown field in v, which is at this path, after a separator. It
// returns the separator for the next.
func (w *jsonWriter) unknown(v Value, path, separator string) string {
	if v.Members == nil {
		return separator
	}
	index := 0
	for key, member := range v.Members {
		if v.Form == Array {
			key = strconv.Itoa(index)
			index++
		}
		if member.Unknown {
			w.write(separator + `{"in":`)
			w.out = AppendQuoted(w.out, strings.TrimPrefix(path, "."))
			w.out = append(member.appendRaw(append(w.out, `,"raw":`...)), '}')
			w.out = w.spill(w.out)
			separator = ","
		} else if member.Members != nil {
			const longestKey = 64 // a map's may be long, and is repeated for each field
			separator = w.unknown(member, path+"."+key[:min(len(key), longestKey)], separator)
		}
	}
	return separator
}

// appendScalar writes v as package json writes its Go type in a generated struct.
func appendScalar(dst []byte, v Value) []byte {
	t := v.Type
	switch {
	case t.Kind == schema.KindString:
		return AppendQuoted(dst, v.Text)
	case t.Fixed:
		dst = append(dst, '[')
		for i := range len(v.Text) {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = literal.AppendInt(dst, int64(v.Text[i]))
		}
		return append(dst, ']')
	case t.Kind == schema.KindBytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), []byte(v.Text)), '"')
	case t.Kind.IsFloat():
		return appendFloat(dst, v.Float, t.Kind)
	case t.Kind == schema.KindBool && (v.Int == 0 || v.Int == 1):
		return strconv.AppendBool(dst, v.Int == 1)
	case t.Kind == schema.KindTime:
		return append(wire.TimeAt(v.Int).AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
	case t.Enum != nil || t.Kind.Bits() == 64:
		return AppendQuoted(dst, integerText(t, v.Int))
	}
	return literal.AppendInt(dst, v.Int)
}

// appendFloat spells a NaN or an infinity, which package json refuses, as the JSON form does.
func appendFloat(dst []byte, f float64, kind schema.Kind) []byte {
	var number []byte
	var err error
	if kind == schema.KindFloat {
		number, err = json.Marshal(float32(f))
	} else {
		number, err = json.Marshal(f)
	}
	if err == nil {
		return append(dst, number...)
	}
	if math.IsNaN(f) {
		return append(dst, `"NaN"`...)
	}
	return literal.Float64.Append(dst, math.Float64bits(f))
}

// AppendQuoted appends a JSON string that can't act on a terminal.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		if r == '"' || r == '\\' || literal.Disruptive(r) {
			dst = literal.AppendEscape(dst, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
