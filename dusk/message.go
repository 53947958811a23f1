package dusk

import (
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A Message is a small immutable value, safe to keep and to share between
// goroutines. Only one from [ParseBorrowed] depends on its input. Compare two
// with [Message.Equal].
//
// A Message is either valid or has an error, which [Message.Err] returns. The
// zero Message is missing: its error is [ErrMissing].
//
// A field, or a string read from one, keeps its whole message alive.
// [Message.Clone] and [strings.Clone] free it.
//
// Printing a Message shows no value. But package fmt can't call the methods of
// an unexported struct field, and prints its bytes: give such a struct a String.
type Message struct {
	_     [0]func()
	wire  string // checked bytes; empty in an invalid Message
	trail trail  // the lists around it, and in a missing Message its own name too
	err   *Error // why it is invalid; nil if it is missing
}

// invalidName is the Name of an invalid Message. 0 would pass for MSG_AUTH, or a first field.
const invalidName = 255

// adopt returns b, which is valid and will not change, as a Message. Or it
// returns the error from making b.
func adopt(b []byte, err error) Message {
	if err != nil {
		return Invalid(err)
	}
	return Message{wire: view.String(b)}
}

// Invalid returns a Message whose error is err, for a function that returns a
// Message alone. An err that is no [*Error] is wrapped in one. With nil, the
// Message is missing.
func Invalid(err error) Message {
	e, ok := err.(*Error)
	if !ok && err != nil {
		e = &Error{Offset: -1, Err: err}
	}
	return Message{err: e}
}

// Err returns nil if m is valid, and otherwise an [*Error] that says why not.
func (m Message) Err() error {
	if m.wire != "" {
		return nil
	}
	return m.whyInvalid()
}

func (m Message) whyInvalid() *Error {
	if m.err != nil {
		return m.err
	}
	return m.trail.missing()
}

func (m Message) missing() bool { return m.wire == "" && m.err == nil }

// Type returns m's container, which is the same for an entity variant, or
// [TypeInvalid].
func (m Message) Type() Type {
	if m.wire == "" {
		return TypeInvalid
	}
	return Type(scan.Plain(m.wire[0]))
}

// Name returns m's name, or 255 if m is invalid.
func (m Message) Name() Name {
	if len(m.wire) < scan.HeaderSize {
		return invalidName
	}
	return Name(m.wire[1])
}

// EntityID returns the id of an entity variant.
func (m Message) EntityID() (int64, bool) {
	if m.wire == "" {
		return 0, false
	}
	return scan.ID(m.bytes())
}

// Wire returns m's encoding, without copying it. It is empty if m is invalid.
// Its length is m's size on the wire, and it serves as a map key.
func (m Message) Wire() string { return m.wire }

// Equal reports whether both messages are valid and have the same encoding.
func (m Message) Equal(other Message) bool { return m.wire != "" && m.wire == other.wire }

// Clone returns m with memory of its own, as a top-level message.
func (m Message) Clone() Message {
	if m.wire == "" {
		return m
	}
	return Message{wire: strings.Clone(m.wire)}
}

// AppendBinary appends m's encoding to b.
func (m Message) AppendBinary(b []byte) ([]byte, error) { return append(b, m.wire...), m.Err() }

// MarshalBinary returns a copy of m's encoding.
func (m Message) MarshalBinary() ([]byte, error) { return m.AppendBinary(nil) }

// UnmarshalBinary sets m to the result of [Parse].
func (m *Message) UnmarshalBinary(b []byte) (err error) {
	*m, err = Parse(b)
	return err
}

// bytes returns m's encoding, which must not be written to.
func (m Message) bytes() []byte { return view.Bytes(m.wire) }

// errorf returns an error about m, which is valid.
func (m Message) errorf(why error, format string, args ...any) *Error {
	return m.trail.then(m.Name()).errorf(why, format, args...)
}

// mismatch returns the error for a message that is not what was wanted.
func (m Message) mismatch(want string) *Error {
	if m.wire == "" {
		return m.whyInvalid()
	}
	return m.errorf(ErrType, "want %s, found %v", want, m.Type())
}
