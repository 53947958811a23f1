package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A Run is the bytes of several fields, in the containers and the order that a
// schema declares. They lie at offsets known in advance, so that after one test of
// the length none depends on the one before.
//
// The methods take an offset, and panic if the Run is too short for it.
type Run []byte

// AppendRun adds size bytes to b, and returns them for the Put methods to fill.
func AppendRun(b []byte, size int) ([]byte, Run) {
	b = slices.Grow(b, size)[:len(b)+size]
	return b, b[len(b)-size:][:size]
}

// FitsRun reports whether a list of size bytes, with levels of lists that start
// inside depth others, can be written as one Run with no further check: it is not
// too deep, and none of its strings is too long.
func FitsRun(size, depth, levels int) bool {
	return uint(size) <= scan.MaxStringSize && depth+levels <= scan.MaxDepth
}

// PutHead writes at an offset the start of a list or a string, which ends in the
// count of its fields or bytes.
func (r Run) PutHead(at int, t Type, name Name, count int) {
	binary.BigEndian.PutUint32(r.four(at), uint32(t)<<24|uint32(name)<<16|uint32(count))
}

// PutText copies s to an offset, if it fits. It reports whether it did, and s is
// text as [Run.IsText] means it.
func (r Run) PutText(at int, s string) bool { return mutf8.CopyPlain(r, at, s) }

func (r Run) putTag(at int, t Type, name Name) {
	binary.LittleEndian.PutUint16(r[at:], uint16(t)|uint16(name)<<8)
}

// PutByte writes at an offset what [AppendByte] appends.
func (r Run) PutByte(at int, name Name, v int8) {
	r.putTag(at, TypeByte, name)
	r[at+scan.HeaderSize] = byte(v)
}

// PutShort writes at an offset what [AppendShort] appends.
func (r Run) PutShort(at int, name Name, v int16) {
	r.putTag(at, TypeShort, name)
	binary.BigEndian.PutUint16(r[at+scan.HeaderSize:], uint16(v))
}

// PutInt writes at an offset what [AppendInt] appends.
func (r Run) PutInt(at int, name Name, v int32) {
	r.putTag(at, TypeInt, name)
	binary.BigEndian.PutUint32(r[at+scan.HeaderSize:], uint32(v))
}

// PutLong writes at an offset what [AppendLong] appends.
func (r Run) PutLong(at int, name Name, v int64) {
	r.putTag(at, TypeLong, name)
	binary.BigEndian.PutUint64(r[at+scan.HeaderSize:], uint64(v))
}

// PutFloat writes at an offset what [AppendFloat] appends.
func (r Run) PutFloat(at int, name Name, v float32) {
	r.putTag(at, TypeFloat, name)
	binary.BigEndian.PutUint32(r[at+scan.HeaderSize:], math.Float32bits(v))
}

// PutDouble writes at an offset what [AppendDouble] appends.
func (r Run) PutDouble(at int, name Name, v float64) {
	r.putTag(at, TypeDouble, name)
	binary.BigEndian.PutUint64(r[at+scan.HeaderSize:], math.Float64bits(v))
}

// Has reports whether a plain message of this container and name starts at an offset.
func (r Run) Has(at int, t Type, name Name) bool {
	return binary.LittleEndian.Uint16(r[at:]) == uint16(t)|uint16(name)<<8
}

// HasEntity is [Run.Has] for the entity variant of a number or a notify.
func (r Run) HasEntity(at int, t Type, name Name) bool { return r.Has(at, t+entityStep, name) }

// four returns four bytes. At an offset that varies, it costs half of what r[at:] does.
func (r Run) four(at int) []byte { return r[:len(r):len(r)][at : at+4 : at+4] }

// Byte returns the value at an offset.
func (r Run) Byte(at int) int8 { return int8(r[at]) }

// Short returns the value at an offset.
func (r Run) Short(at int) int16 { return int16(binary.BigEndian.Uint16(r[at:])) }

// Int returns the value at an offset.
func (r Run) Int(at int) int32 { return int32(binary.BigEndian.Uint32(r.four(at))) }

// Long returns the value, or the entity id, at an offset.
func (r Run) Long(at int) int64 { return int64(binary.BigEndian.Uint64(r[at:])) }

// Float returns the value at an offset.
func (r Run) Float(at int) float32 { return math.Float32frombits(binary.BigEndian.Uint32(r[at:])) }

// Double returns the value at an offset.
func (r Run) Double(at int) float64 { return math.Float64frombits(binary.BigEndian.Uint64(r[at:])) }

// Run returns the bytes from the field that the cursor is at, named first, if the
// list has room for fields named first to last and none of those came earlier.
// Both names are in one block of 64. If the bytes are as expected, call
// [Cursor.PassRun]; if not, read that one field in the usual way.
func (c *Cursor) Run(r *Record, first, last Name) Run {
	if r.list.left < int(last-first) || r.seen[first/64]>>(first%64) != 1 {
		return nil
	}
	return c.data[c.pos:]
}

// PassRun moves past the size bytes of the fields named first to last.
func (c *Cursor) PassRun(r *Record, first, last Name, size int) {
	r.list.left -= int(last - first)
	r.seen[first/64] |= uint64(2)<<(last%64) - uint64(1)<<(first%64)
	c.pos += size
}
