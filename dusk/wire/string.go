package wire

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// AppendString appends a string. It must be UTF-8, and take at most 65,535
// bytes on the wire.
func AppendString(b []byte, name Name, s string) ([]byte, error) {
	if all := b[:cap(b)]; len(s) <= mutf8.Window && mutf8.CopyPlain(all, len(b)+scan.StringHead, s) {
		Run(all).PutHead(len(b), TypeString, name, len(s))
		return b[:len(b)+scan.StringHead+len(s)], nil
	}
	return appendAnyString(b, name, s)
}

func appendAnyString(b []byte, name Name, s string) ([]byte, error) {
	out, err := appendStr(append(b, scan.String, byte(name)), s)
	if err != nil {
		return b, In(name, err)
	}
	return out, nil
}

// AppendStrings appends up to 65,535 strings as one message.
func AppendStrings(b []byte, name Name, list []string) ([]byte, error) {
	if len(list) > scan.MaxStrings {
		return b, tooMany(name, len(list), scan.MaxStrings)
	}
	out := binary.BigEndian.AppendUint16(append(b, scan.Strings, byte(name)), uint16(len(list)))
	for i, s := range list {
		var err error
		if out, err = appendStr(out, s); err != nil {
			return b, inItem(name, i, err)
		}
	}
	return out, nil
}

// appendStr appends a length and modified UTF-8.
func appendStr(b []byte, s string) ([]byte, error) {
	start := len(b)
	size := len(s)
	if size <= scan.MaxStringSize {
		b = slices.Grow(b, 2+size)
		if out := b[:start+2+size]; mutf8.CopyPlain(out, start+2, s) {
			binary.BigEndian.PutUint16(out[start:], uint16(size))
			return out, nil
		}
		var ok bool
		if b, ok = mutf8.Encode(append(b, 0, 0), view.Bytes(s)); !ok {
			return nil, &Error{Offset: -1, Err: cause.ErrString, Detail: "not UTF-8"}
		}
		size = len(b) - start - 2
	}
	if size > scan.MaxStringSize {
		return nil, &Error{Offset: -1, Err: cause.ErrTooLarge,
			Detail: fmt.Sprintf("a string of %d bytes is too long; the limit is %d", size, scan.MaxStringSize)}
	}
	binary.BigEndian.PutUint16(b[start:], uint16(size))
	return b, nil
}

func tooMany(name Name, count, limit int) error {
	return refuse(name, cause.ErrCount, fmt.Sprintf("%d items; the limit is %d", count, limit))
}

func inItem(name Name, index int, err error) error {
	return refuse(name, asError(err).Err, fmt.Sprintf("item %d: %s", index, asError(err).Detail))
}

// ExactText returns a copy of the text in b, if b is one string message of this
// name, with at most limit bytes of valid text and no lone surrogate.
func ExactText(b []byte, name Name, limit int) (text string, ok bool) {
	head, ok := view.Uint32(b, 0)
	size := int(uint16(head))
	if !ok || head>>16 != scan.String<<8|uint32(name) || size != len(b)-scan.StringHead || size > limit {
		return "", false
	}
	return mutf8.String(b[scan.StringHead:])
}

// ConsumeString reads a string. A lone surrogate becomes U+FFFD, and is an error.
func (c *Cursor) ConsumeString() string {
	head, ok := view.Uint32(c.data, c.pos)
	start := c.pos + scan.StringHead
	size := int(uint16(head))
	if !ok || head>>24 != scan.String || size > len(c.data)-start {
		return c.consumeAnyString()
	}
	encoded := c.data[start : start+size]
	if mutf8.Plain(encoded) {
		c.pos = start + size
		return c.cut(start, size)
	}
	if text, ok := mutf8.String(encoded); ok {
		c.pos = start + size
		return text
	}
	return c.consumeAnyString()
}

func (c *Cursor) consumeAnyString() string {
	start := c.pos
	body, ok := c.body(TypeString)
	if !ok {
		return ""
	}
	return c.str(start, &body)
}

// ConsumeStrings reads a strings message and appends them to dst.
func (c *Cursor) ConsumeStrings(dst []string) []string {
	start := c.pos
	body, ok := c.body(TypeStrings)
	if !ok {
		return dst
	}
	count := body.Count()
	dst = slices.Grow(dst, count)
	for range count {
		dst = append(dst, c.str(start, &body))
	}
	return dst
}

// str takes a str off the body of the checked message that runs from start to
// the cursor.
func (c *Cursor) str(start int, body *scan.Body) string {
	text := body.Str()
	if mutf8.Plain(text) {
		return c.cut(c.pos-len(*body)-len(text), len(text))
	}
	decoded, exact := mutf8.Decode(make([]byte, 0, len(text)), text, utf8.RuneError)
	if !exact {
		c.note(start, cause.ErrString, "it holds a lone surrogate, which UTF-8 can't")
	}
	return view.String(decoded)
}
