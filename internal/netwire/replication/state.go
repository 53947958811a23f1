package replication

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A State is a value for each cell of a Kind. The empty one stands for absence.
//
// A tick reads thousands of them, so each is one small block with no pointers: a
// word for each cell, and then the texts. A text's word is its offset and length.
type State string

// A Mask has bit i set for field i.
type Mask = uint64

// maxFields counts the owner too.
const maxFields = 64

// Fields yields the index of each field in m.
func Fields(m Mask) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

// N returns the N of a cell that is no text.
func (s State) N(cell int) uint64 {
	return binary.LittleEndian.Uint64(view.Bytes(string(s))[8*cell:])
}

// Get returns a cell of s.
func (k *Kind) Get(s State, cell int) Value {
	n := s.N(cell)
	if !k.Cells[cell].Form.IsText() {
		return Value{N: n}
	}
	return Value{Text: string(s[n>>32:][:uint32(n)])}
}

// Float returns a cell of s that is a number of any type.
func (k *Kind) Float(s State, cell int) float64 { return k.Cells[cell].Float(Value{N: s.N(cell)}) }

// A Draft is a State that is being made. Each cell is put into it once, in order.
type Draft []byte

// DraftRoom is memory for a small Draft, on its maker's stack.
type DraftRoom [8 * maxFields]byte

// NewDraft returns a Draft with no cell set.
func (k *Kind) NewDraft(room *DraftRoom) Draft {
	size := 8 * len(k.Cells)
	if size > len(room) {
		return make(Draft, size)
	}
	return room[:size]
}

// Put returns d with a value in its next cell.
func (k *Kind) Put(d Draft, cell int, v Value) Draft {
	if k.Cells[cell].Form.IsText() {
		v.N = uint64(len(d))<<32 | uint64(len(v.Text))
		d = append(d, v.Text...)
	}
	binary.LittleEndian.PutUint64(d[8*cell:], v.N)
	return d
}

// Copy puts the cells of s from first up to end into d.
func (k *Kind) Copy(d Draft, s State, first, end int) Draft {
	for cell := first; cell < end; cell++ {
		d = k.Put(d, cell, k.Get(s, cell))
	}
	return d
}

// Build returns the state whose cells value gives. It asks for each once, in order.
func (k *Kind) Build(value func(cell int) Value) State {
	var room DraftRoom
	d := k.NewDraft(&room)
	for cell := range k.Cells {
		d = k.Put(d, cell, value(cell))
	}
	return State(d)
}

// Differing returns the fields in which two states differ.
func (k *Kind) Differing(a, b State) (m Mask) {
	if k.compound != 0 {
		return k.differingAmong(1<<len(k.Fields)-1, a, b)
	}
	// Each field is one word.
	n := len(k.Fields)
	x, y := view.Bytes(string(a[:8*n])), view.Bytes(string(b[:8*n]))
	for bit := Mask(1); len(x) >= 8 && len(y) >= 8; bit, x, y = bit<<1, x[8:], y[8:] {
		if [8]byte(x) != [8]byte(y) {
			m |= bit
		}
	}
	if m&k.texts == 0 && a[8*n:] == b[8*n:] {
		return m
	}
	return m&^k.texts | k.differingAmong(k.texts, a, b)
}

func (k *Kind) differingAmong(fields Mask, a, b State) (m Mask) {
	for i := range Fields(fields) {
		f := &k.Fields[i]
		same := true
		if k.texts>>i&1 == 0 {
			same = a[8*f.First:8*f.End] == b[8*f.First:8*f.End]
		} else {
			for cell := f.First; cell < f.End && same; cell++ {
				same = k.Get(a, cell) == k.Get(b, cell)
			}
		}
		if !same {
			m |= 1 << i
		}
	}
	return m
}

// Without returns s with defaults in the fields of mask.
func (k *Kind) Without(s State, mask Mask) State {
	if mask == 0 || k.Differing(s, k.Defaults)&mask == 0 {
		return s
	}
	return k.Build(func(cell int) Value {
		if mask>>k.Cells[cell].Field&1 != 0 {
			return k.Cells[cell].initial
		}
		return k.Get(s, cell)
	})
}
