package wire

import (
	"cmp"
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// Limits bound the messages that are accepted. Zero means the default, as does
// a negative number.
type Limits struct {
	MaxSize  int // bytes in one message: 16 MiB by default, and below 2 GiB
	MaxDepth int // nested lists: 64 by default, and at most 1,000
}

// Effective returns the limits that apply, with defaults and ceilings filled in.
func (l Limits) Effective() Limits {
	return Limits{
		MaxSize:  min(cmp.Or(max(l.MaxSize, 0), scan.DefaultSize), scan.MaxSize),
		MaxDepth: min(cmp.Or(max(l.MaxDepth, 0), scan.DefaultDepth), scan.MaxDepth),
	}
}

// Size checks the message at the start of b, and returns its size.
func (l Limits) Size(b []byte) (int, error) {
	l = l.Effective()
	size, fault := scan.Check(b, l.MaxSize, l.MaxDepth)
	if fault != nil {
		return 0, errorOf(fault)
	}
	return size, nil
}

// Check reports whether b is exactly one message.
func (l Limits) Check(b []byte) error {
	l = l.Effective()
	if e := checkWhole(b, l.MaxSize, l.MaxDepth); e != nil {
		return e
	}
	return nil
}

func checkWhole(b []byte, maxSize, maxDepth int) *Error {
	switch size, fault := scan.Check(b, maxSize, maxDepth); {
	case fault != nil:
		return errorOf(fault)
	case size < len(b):
		return &Error{Offset: int64(size), Err: cause.ErrTrailing, Detail: fmt.Sprintf("%d more after the message", len(b)-size)}
	}
	return nil
}
