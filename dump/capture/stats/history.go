package stats

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

const (
	remembered = 1 << 17 // fields in each generation of a history
	firstSlots = 1 << 6
)

// A history has the last value of each field. Both are kept as hashes, so it
// holds on to no message. When recent is full it becomes older, so a field that
// has long been silent is forgotten.
type history struct {
	recent, older generation
	count         int // of the fields in recent
}

// A generation is a hash table with linear probing, at most half full, whose
// length is a power of two. Unlike a map it reads and replaces a value in one
// search, and doesn't hash a key that is a hash already.
type generation []slot

// A slot is empty if its key is 0.
type slot struct{ key, value uint64 }

// repeats records a field's value, and reports whether its last was the same.
func (h *history) repeats(key, value uint64) bool {
	if h.recent == nil {
		h.recent = make(generation, firstSlots)
		h.older = make(generation, 1)
	}
	key = max(key, 1)
	s := h.recent.find(key)
	last := *s
	if last.key == 0 {
		last = *h.older.find(key)
		h.makeRoom()
		h.count++
		s = h.recent.find(key)
	}
	*s = slot{key, value}
	return last == *s
}

// makeRoom prepares recent for one more field.
func (h *history) makeRoom() {
	switch full := h.recent; h.count {
	case remembered:
		h.older = full
		h.recent = make(generation, len(full))
		h.count = 0
	case len(full) / 2:
		h.recent = make(generation, 2*len(full))
		for _, s := range full {
			if s.key != 0 {
				*h.recent.find(s.key) = s
			}
		}
	}
}

// find returns the slot that has key, or else the empty one where it belongs.
func (g generation) find(key uint64) *slot {
	for i := key; ; i++ {
		s := &g[i&uint64(len(g)-1)]
		if s.key == key || s.key == 0 {
			return s
		}
	}
}

var seed = maphash.MakeSeed()

// hashValue hashes a message. A short one, such as an int, stands for itself.
func hashValue(msg []byte) uint64 {
	if len(msg) < 4 || len(msg) > 8 {
		return maphash.Bytes(seed, msg)
	}
	// The halves may overlap, but the first tells the length.
	return uint64(binary.LittleEndian.Uint32(msg))<<32 | uint64(binary.LittleEndian.Uint32(msg[len(msg)-4:]))
}

// salts keep a sender from choosing fields that collide.
var salts = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}

// hashPair hashes two numbers, by twice folding a 128-bit product. It is inlined,
// where package maphash takes several calls.
func hashPair(a, b uint64) uint64 {
	high, low := bits.Mul64(a^salts[0], b^salts[1])
	high, low = bits.Mul64(high^low, salts[2])
	return high ^ low
}
