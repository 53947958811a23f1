package wire

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// The Check functions hold a value against the bounds that a schema gives it.
// An encoder returns their error, and a decoder hands it to [Cursor.Check].

// A Number is a type of fixed width, which an array can hold.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Within reports whether v is from lo to hi. A NaN is not.
func Within[T Number](v, lo, hi T) bool { return lo <= v && v <= hi }

// CheckRange is [Within] with an error.
func CheckRange[T Number](name Name, v, lo, hi T) error {
	if Within(v, lo, hi) {
		return nil
	}
	return refuse(name, cause.ErrRange, fmt.Sprintf("want %v to %v", lo, hi))
}

// CheckLen reports whether a length is at most limit.
func CheckLen(name Name, length, limit int) error {
	if length <= limit {
		return nil
	}
	return tooLong(name, length, limit)
}

//go:noinline
func tooLong(name Name, length, limit int) error {
	return refuse(name, cause.ErrRange, fmt.Sprintf("a length of %d; the schema allows %d", length, limit))
}

// CheckText reports whether s takes at most limit bytes on the wire.
func CheckText(name Name, s string, limit int) error {
	size := len(s)
	for i := 0; i < len(s) && len(s) > limit/2; i++ {
		if s[i] == 0 {
			size++
		} else if s[i] >= 0xF0 {
			size += 2 // a surrogate pair
		}
	}
	return CheckLen(name, size, limit)
}

// CheckOneof reports whether at most one of a oneof's fields is present.
func CheckOneof(oneof string, present ...bool) error {
	count := 0
	for _, p := range present {
		if p {
			count++
		}
	}
	if count <= 1 {
		return nil
	}
	return &Error{Offset: -1, Err: cause.ErrCount, Detail: fmt.Sprintf("%d fields of oneof %s are set", count, oneof)}
}

// CheckDepth reports whether a list may start inside depth others. It is what
// ends the encoding of a value that holds itself.
func CheckDepth(name Name, depth int) error {
	if depth < scan.MaxDepth {
		return nil
	}
	return refuse(name, cause.ErrTooDeep, "at most 1000 lists can nest; does the value hold itself?")
}

// Check fails with err, if there is one, because of the message at offset start.
// The error's own path and offset, from that message on, are kept.
func (c *Cursor) Check(start int, err error) {
	if err == nil || c.err != nil {
		return
	}
	inner := asError(err)
	c.fail(start, inner.Err, inner.Detail)
	if c.err.Offset == int64(start) && len(inner.Path) > 1 {
		c.err.Path = append(c.err.Path, inner.Path[1:]...)
		c.err.Offset += max(inner.Offset, 0)
	}
}
