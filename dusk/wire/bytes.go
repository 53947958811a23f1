package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// AppendBytes appends a bytes message.
func AppendBytes(b []byte, name Name, content []byte) ([]byte, error) {
	return appendCounted(b, name, TypeBytes, content)
}

// AppendCustom appends the payload of a custom type, from 128 to 191, or of one
// of the library's own, from 64 to 127.
func AppendCustom(b []byte, name Name, t Type, payload []byte) ([]byte, error) {
	if !t.IsCustom() {
		return b, refuse(name, cause.ErrType, fmt.Sprintf("code %d is not a custom type", uint8(t)))
	}
	return appendCounted(b, name, t, payload)
}

func appendCounted(b []byte, name Name, t Type, content []byte) ([]byte, error) {
	if len(content) > scan.MaxSize-scan.HeaderSize-binary.MaxVarintLen32 {
		return b, refuse(name, cause.ErrTooLarge, "a message is smaller than 2 GiB")
	}
	b = binary.AppendUvarint(append(b, byte(t), byte(name)), uint64(len(content)))
	return append(b, content...), nil
}

// ConsumeBytes reads a bytes message. The result is part of the cursor's input:
// copy it to keep or change it.
func (c *Cursor) ConsumeBytes() []byte { return c.ConsumeCustom(TypeBytes) }

// ConsumeCustom reads a message of custom type t and returns its payload, which
// is part of the cursor's input: copy it to keep or change it.
func (c *Cursor) ConsumeCustom(t Type) []byte {
	if t != TypeBytes && !t.IsCustom() {
		c.fail(c.pos, cause.ErrType, fmt.Sprintf("code %d is not a custom type", uint8(t)))
	}
	if content, ok := c.consumeShort(t); ok {
		return content
	}
	body, ok := c.body(t)
	if !ok {
		return nil
	}
	content := body.Counted()
	return content[:len(content):len(content)]
}

// consumeShort reads a t whose length takes one byte. For anything else it reports
// false, and the cursor stays.
func (c *Cursor) consumeShort(t Type) (content []byte, ok bool) {
	rest := c.data[c.pos:]
	if len(rest) == 0 || Type(scan.Plain(rest[0])) != t {
		return nil, false
	}
	start := scan.BodyOffset(rest[0]) + 1
	if start > len(rest) || rest[start-1] > shortLength {
		return nil, false
	}
	end := start + int(rest[start-1])
	if end > len(rest) {
		return nil, false
	}
	c.pos += end
	return rest[start:end:end], true
}
