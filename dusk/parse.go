package dusk

import (
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Limits bound the messages that are accepted. Zero means the default, as does
// a negative number, and a number past the ceiling means the ceiling.
type Limits struct {
	MaxSize  int // bytes in one message: 16 MiB by default, and below 2 GiB
	MaxDepth int // nested lists: 64 by default, and at most 1,000
}

// Parse checks that b is exactly one message, within the default limits, and
// returns a copy of it. With an error, the Message is invalid and holds that error.
func Parse(b []byte) (Message, error) {
	if !isMessage(b) {
		return Limits{}.Parse(b)
	}
	return Message{wire: string(b)}, nil
}

// ParseBorrowed is [Parse] without the copy, and allocates nothing. The Message
// refers to b, as do its fields and the strings that are read or decoded from it.
// So b must not change while any of them is in use: [Message.Clone] and
// [strings.Clone] make copies that outlive it.
func ParseBorrowed(b []byte) (Message, error) {
	if !isMessage(b) {
		return Limits{}.Parse(b)
	}
	return Message{wire: view.String(b)}, nil
}

// isMessage reports whether b is exactly one message, within the default limits.
func isMessage(b []byte) bool {
	return len(b) > 0 && len(b) <= scan.DefaultSize && scan.Quick(b, scan.DefaultDepth) == len(b)
}

// Cut is [Parse] for the first of several messages. It also returns the bytes
// after that, or all of b with an error. An empty b has no first message, so its
// error is [io.ErrUnexpectedEOF] too.
func Cut(b []byte) (m Message, rest []byte, err error) { return Limits{}.Cut(b) }

// Parse is [Parse] within l.
func (l Limits) Parse(b []byte) (Message, error) {
	if err := wire.Limits(l).Check(b); err != nil {
		return Invalid(err), err
	}
	return Message{wire: string(b)}, nil
}

// Cut is [Cut] within l.
func (l Limits) Cut(b []byte) (m Message, rest []byte, err error) {
	size, err := wire.Limits(l).Size(b)
	if err != nil {
		return Invalid(err), b, err
	}
	return Message{wire: string(b[:size])}, b[size:], nil
}
