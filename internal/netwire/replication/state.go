package replication

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A State is a value for each field of a Kind. The empty one stands for absence.
//
// A tick reads thousands of them, so each is one small block with no pointers: a
// word for each field, and then the texts. A text's word is its offset and length.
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

// N returns the N of field i, which is a number.
func (s State) N(i int) uint64 { return binary.LittleEndian.Uint64(view.Bytes(string(s))[8*i:]) }

// Get returns field i of s.
func (k *Kind) Get(s State, i int) Value {
	n := s.N(i)
	if k.texts>>i&1 == 0 {
		return Value{N: n}
	}
	return Value{Text: string(s[n>>32:][:uint32(n)])}
}

// Float returns field i of s, which is a number of any type.
func (k *Kind) Float(s State, i int) float64 { return k.Fields[i].Float(Value{N: s.N(i)}) }

// Build returns the state whose fields value gives. It asks for each once, in order.
func (k *Kind) Build(value func(i int) Value) State {
	var room [8 * maxFields]byte
	b := room[:8*len(k.Fields)]
	for i := range k.Fields {
		v := value(i)
		if k.texts>>i&1 != 0 {
			v.N = uint64(len(b))<<32 | uint64(len(v.Text))
			b = append(b, v.Text...)
		}
		binary.LittleEndian.PutUint64(b[8*i:], v.N)
	}
	return State(b)
}

// Differing returns the fields in which two states differ.
func (k *Kind) Differing(a, b State) (m Mask) {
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
	m &^= k.texts
	for i := range Fields(k.texts) {
		if k.Get(a, i) != k.Get(b, i) {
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
	return k.Build(func(i int) Value {
		if mask>>i&1 != 0 {
			return k.Get(k.Defaults, i)
		}
		return k.Get(s, i)
	})
}
