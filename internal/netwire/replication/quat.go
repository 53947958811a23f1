package replication

import (
	"encoding/binary"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A quatPayload is a rotation's bits and the end mark.
type quatPayload [packed.QuatBits/8 + 1]byte

// quatPayloads spares QuatOf an allocation, since what a Parser reads lives on the heap.
var quatPayloads = sync.Pool{New: func() any { return new(quatPayload) }}

// FromQuat returns the Value of a rotation, which is the bits that package packed
// gives it, and whether it is finite.
func FromQuat(q dusk.Quat) (Value, bool) {
	var c packed.Composer
	var room quatPayload
	payload, err := c.Quat(q).AppendPayload(room[:0])
	if err != nil {
		return Value{}, false
	}
	return Value{N: uint64(binary.BigEndian.Uint32(payload))}, true
}

// QuatOf is the inverse of FromQuat.
func QuatOf(v Value) (q dusk.Quat) {
	const endMark = 0x80
	payload := quatPayloads.Get().(*quatPayload)
	defer quatPayloads.Put(payload)
	binary.BigEndian.PutUint32(payload[:], uint32(v.N))
	payload[len(payload)-1] = endMark
	var p packed.Parser
	p.Reset(payload[:]).Quat(&q)
	return q
}
