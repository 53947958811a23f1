package dusk

import (
	"encoding/binary"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A flatPlan decodes a struct of only ints, longs and strings from a list that
// has just its fields, in their order, as [Marshal] writes it. That takes no
// search by name, and no record of which names have been seen.
type flatPlan struct {
	count int
	steps []flatStep
}

// A flatStep is a long, a string, or ints that are neighbours in the struct's memory.
type flatStep struct {
	container Type
	name      Name
	offset    uintptr
	heads     []uint16 // the code and name of each int, as they lie on the wire
}

const (
	longSize = scan.HeaderSize + 8
)

// flatten returns nil if s has a field of another kind.
func (s *structPlan) flatten() *flatPlan {
	flat := &flatPlan{count: len(s.fields)}
	for i, f := range s.fields {
		if f.plain == TypeInvalid {
			return nil
		}
		followsInt := i > 0 && s.fields[i-1].plain == TypeInt && s.fields[i-1].offset+4 == f.offset
		if f.plain != TypeInt || !followsInt {
			flat.steps = append(flat.steps, flatStep{container: f.plain, name: f.name, offset: f.offset})
		}
		if f.plain == TypeInt {
			step := &flat.steps[len(flat.steps)-1]
			step.heads = append(step.heads, scan.Int|uint16(f.name)<<8)
		}
	}
	return flat
}

// decode reads the next message into the struct at p. If that isn't the list
// that it expects, it reports false and the cursor stays. By then it has set
// only fields that the struct's usual plan will set to the same values.
func (flat *flatPlan) decode(c *wire.Cursor, p unsafe.Pointer) bool {
	at := c.ExactList(c.BeginExact(1), flat.count)
	for i := range flat.steps {
		step := &flat.steps[i]
		field := unsafe.Add(p, step.offset)
		switch step.container {
		case TypeString:
			at = c.ExactString(at, step.name, scan.MaxStringSize, (*string)(field))
		case TypeLong:
			run := c.ExactRun(at)
			if len(run) < longSize || !run.Has(0, TypeLong, step.name) {
				return false
			}
			*(*int64)(field) = run.Long(scan.HeaderSize)
			at += longSize
		default:
			if !readInts(c.ExactRun(at), step.heads, (*int32)(field)) {
				return false
			}
			at += len(step.heads) * scan.IntSize
		}
	}
	return c.EndExact(at)
}

// readInts reads ints that have these heads into first and its neighbours. It is
// not inlined, so that its loop stays in registers.
//
//go:noinline
func readInts(run []byte, heads []uint16, first *int32) bool {
	if len(run) < len(heads)*scan.IntSize {
		return false
	}
	values := unsafe.Slice(first, len(heads))
	for i, head := range heads {
		field := view.At[[scan.IntSize]byte](run, i*scan.IntSize)
		if binary.LittleEndian.Uint16(field[:]) != head {
			return false
		}
		values[i] = int32(binary.BigEndian.Uint32(field[scan.HeaderSize:]))
	}
	return true
}
