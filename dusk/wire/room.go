package wire

import (
	"encoding/binary"
	"slices"

	"github.com/duskmsg/duskmsg/internal/mutf8"
	"github.com/duskmsg/duskmsg/internal/scan"
)

// The size of a list of numbers and plain strings is known before it is written. So
// a generated encoder tests the capacity once, with Room, and then puts each field
// at its offset. Anything unusual makes it start again with the Append functions.

// Room returns the spare capacity of b, if that takes size bytes and what
// [Run.PutText] may write after them. Otherwise it returns nil, as it does for a
// size at which a string could be too long.
func Room(b []byte, size int) Run {
	if uint(size) > scan.MaxStringSize || cap(b)-len(b) < size+mutf8.Window {
		return nil
	}
	return b[len(b):cap(b)]
}

// Reserve returns b. If that has to grow for size more bytes anyway, it grows by
// enough for [Room], which will then find room when the caller uses it again.
func Reserve(b []byte, size int) []byte {
	if size <= cap(b)-len(b) || size > scan.MaxStringSize {
		return b
	}
	return slices.Grow(b, size+mutf8.Window)
}

// CanNest reports whether levels of lists may start inside depth others.
func CanNest(depth, levels int) bool { return depth+levels <= scan.MaxDepth }

// PutHead writes at an offset the start of a list or a string, which ends in the
// count of its fields or bytes.
func (r Run) PutHead(at int, t Type, name Name, count int) {
	binary.BigEndian.PutUint32(r[at:], uint32(t)<<24|uint32(name)<<16|uint32(count))
}

// PutText copies s to an offset of what [Room] returned, and may write over bytes
// after that. It reports whether s is text as [Run.IsText] means it.
func (r Run) PutText(at int, s string) bool { return mutf8.CopyPlain(r[at:], s) }
