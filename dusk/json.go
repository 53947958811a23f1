package dusk

import (
	"bytes"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/jsonform"
)

// AppendJSON appends m's JSON form, which loses nothing and hides nothing.
func (m Message) AppendJSON(b []byte) ([]byte, error) {
	if err := m.Err(); err != nil {
		return b, err
	}
	return jsonform.Append(b, m.bytes(), nil), nil
}

// MarshalJSON returns m's JSON form.
func (m Message) MarshalJSON() ([]byte, error) { return m.AppendJSON(nil) }

// UnmarshalJSON sets m to the result of [Limits.ParseJSON] with the default
// limits. As package json expects, null leaves m as it is.
func (m *Message) UnmarshalJSON(text []byte) (err error) {
	if string(bytes.TrimSpace(text)) != "null" {
		*m, err = Limits{}.ParseJSON(text)
	}
	return err
}

// ParseJSON returns the message whose JSON form is text. The text may be 32
// times as long as l.MaxSize, plus 4 KiB. An error's Offset counts bytes of it.
func (l Limits) ParseJSON(text []byte) (Message, error) {
	b, e := jsonform.Parse(text, wire.Limits(l))
	if e != nil {
		return Message{err: e}, e
	}
	return adopt(b, nil), nil
}
