package wire

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// The functions here serve the code that is generated for a packed type.
//
// Its strings and bytes take whole bytes, though they may start inside one. So how
// far into a byte each field starts, its phase, is known in advance. Numbers then
// need only constant shifts. Neighbouring strings, with their lengths, form a block
// that is laid out at a byte's edge and moved by its phase all at once.
//
// Only a length of one byte, below 128, is handled so. Package packed does the rest.

// shortLength is the highest varint of one byte.
const shortLength = 0x7F

// Steps returns how many steps v lies above low, to the nearest. A half rounds up.
func Steps(v, low, step float64) uint64 {
	// Count half steps and round those up: adding 0.5 to a float could itself round.
	return uint64(int64((v-low)/step*2)+1) / 2
}

// Stepped is the inverse of [Steps], but never above high.
func Stepped(steps uint64, low, high, step float64) float64 {
	// The conversion forbids a fused multiply-add, which would round otherwise.
	if v := low + float64(float64(int64(steps))*step); v < high {
		return v
	}
	return high
}

// Bit returns 1 for true and 0 for false.
func Bit(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}

// AppendPayload appends a message of custom type t, and returns its payload, of size
// bytes, to be filled.
func AppendPayload(b []byte, t Type, name Name, size int) ([]byte, Run) {
	return AppendRun(binary.AppendUvarint(append(b, byte(t), byte(name)), uint64(size)), size)
}

// Payload returns the payload, if r is exactly one short message of this plain
// custom type and name. Otherwise it returns nil.
func (r Run) Payload(t Type, name Name) Run {
	const head = scan.HeaderSize + 1
	if len(r) <= head || !r.Has(0, t, name) || int(int8(r[2])) != len(r)-head {
		return nil
	}
	return r[head:]
}

// ShiftIn moves r's bits to the right by phase, from 1 to 7, and puts the low bits
// of carry in front. It returns the bits that left at the other end.
func (r Run) ShiftIn(carry uint64, phase uint) uint64 {
	phase &= 7
	if len(r) <= 8 {
		for i, b := range r {
			carry = carry<<8 | uint64(b)
			r[i] = byte(carry >> phase)
		}
		return carry & (1<<phase - 1)
	}
	// The last word may overlap the one before, so it is read before any is written.
	last := (*[9]byte)(r[len(r)-9:])
	beforeLast := uint64(last[0])
	lastWord := binary.BigEndian.Uint64(last[1:])
	for ; len(r) > 8; r = r[8:] {
		word := binary.BigEndian.Uint64(r)
		binary.BigEndian.PutUint64(r, carry<<(-phase&63)|word>>phase)
		carry = word
	}
	binary.BigEndian.PutUint64(last[1:], beforeLast<<(-phase&63)|lastWord>>phase)
	return lastWord & (1<<phase - 1)
}

// CountedEnd returns the offset of the byte in which a string or bytes ends, if it
// starts phase bits into the byte at an offset. If its length is cut off or takes
// more than a byte, the result is past the end of r.
func (r Run) CountedEnd(at int, phase uint) int {
	if at >= len(r)-1 {
		return len(r) + 1
	}
	length := r[at]<<phase | r[at+1]>>(8-phase)
	if length > shortLength {
		return len(r) + 1
	}
	return at + 1 + int(length)
}

// CopyBits fills dst with the bits that start phase bits into the byte at an offset.
// r has at least one more byte after them.
func (r Run) CopyBits(dst []byte, at int, phase uint) { r.copyBits(dst, at, phase) }

// copyBits is CopyBits, and reports whether the result is ASCII.
func (r Run) copyBits(dst []byte, at int, phase uint) (ascii bool) {
	src := r[at:len(r):len(r)][:len(dst)+1]
	phase &= 7
	var seen uint64
	if len(dst) < 8 {
		for i := range dst {
			dst[i] = src[i]<<phase | src[i+1]>>(8-phase)
			seen |= uint64(dst[i])
		}
		return seen < utf8.RuneSelf
	}
	for next := 0; next < len(dst); next += 8 {
		i := min(next, len(dst)-8) // the last word may overlap the one before
		from := view.At[[9]byte](src, i)
		word := binary.BigEndian.Uint64(from[:])<<phase | uint64(from[8])>>(8-phase)
		binary.BigEndian.PutUint64(view.At[[8]byte](dst, i)[:], word)
		seen |= word
	}
	return seen&0x8080808080808080 == 0
}

// CopyText returns a copy of a block of strings, which lies phase bits after the
// bytes between two offsets, and reports whether it is UTF-8. Their lengths are
// ASCII, so then each string is.
func (r Run) CopyText(from, to int, phase uint) (text string, ok bool) {
	block := make([]byte, to-from)
	ascii := r.copyBits(block, from, phase)
	return view.String(block), ascii || mutf8.Plain(block) || utf8.Valid(block)
}
