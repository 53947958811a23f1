package dusk

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// An Error has the Offset and Path of a fault, and wraps one of the sentinels
// below or [io.ErrUnexpectedEOF]. It never quotes a value, so it is safe to log:
//
//	dusk: byte 1041, in 15/22: invalid string: not modified UTF-8
type Error = wire.Error

// A Path is the names of nested messages, outermost first.
type Path = wire.Path

// The causes of an [Error], for [errors.Is].
var (
	ErrMissing     = cause.ErrMissing     // the field isn't there
	ErrType        = cause.ErrType        // the container is not the one that was wanted
	ErrRange       = cause.ErrRange       // the number doesn't fit
	ErrUnknownType = cause.ErrUnknownType // the type code has no container, so the stream can't go on
	ErrString      = cause.ErrString      // the text is badly encoded, or has a lone surrogate
	ErrCount       = cause.ErrCount       // the format doesn't allow this count, length or size of map
	ErrSyntax      = cause.ErrSyntax      // the JSON or text form is malformed
	ErrTooDeep     = cause.ErrTooDeep     // lists nest beyond the limit
	ErrTooLarge    = cause.ErrTooLarge    // the message or string is beyond the limit
	ErrTrailing    = cause.ErrTrailing    // bytes follow the one message that was wanted
)

// A trail is the names that led to a message, so that an accessor's error has a
// path although Get allocates nothing. The innermost name is in the low byte,
// and a 1 marks where the names start. It holds the last seven.
type trail uint64

const fullTrail = 1 << 56

func (t trail) then(name Name) trail {
	if t >= fullTrail {
		return (t<<8|trail(name))%fullTrail | 2*fullTrail
	}
	return max(t, 1)<<8 | trail(name)
}

// errorf returns an error at the end of the trail.
func (t trail) errorf(why error, format string, args ...any) *Error {
	e := &Error{Offset: -1, Err: why, Detail: fmt.Sprintf(format, args...)}
	for shift := 48; shift >= 0; shift -= 8 {
		if t>>shift > 0xFF {
			e.Path = append(e.Path, Name(t>>shift))
		}
	}
	if t >= 2*fullTrail {
		e.Detail += " (the path has lost its outer names)"
	}
	return e
}

// missingErrors caches the error for a missing field, by a hash of its trail, so
// that asking again for an optional field allocates nothing.
var missingErrors [256]atomic.Pointer[missingError]

type missingError struct {
	trail trail
	err   *Error
}

func (t trail) missing() *Error {
	slot := &missingErrors[uint64(t)*0x9E3779B97F4A7C15>>56]
	a := slot.Load()
	if a == nil || a.trail != t {
		a = &missingError{t, t.errorf(ErrMissing, "no such field")}
		slot.Store(a)
	}
	return a.err
}

// errorOf returns the *Error that a function of package wire gave.
func errorOf(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}
