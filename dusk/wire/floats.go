package wire

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

const floatSize = 4

// AppendFloats appends the components of a vector or a quaternion, as [AppendArray] would.
func AppendFloats(b []byte, name Name, components ...float32) []byte {
	b = binary.AppendUvarint(append(b, byte(TypeBytes), byte(name)), uint64(floatSize*len(components)))
	for _, v := range components {
		b = binary.BigEndian.AppendUint32(b, math.Float32bits(v))
	}
	return b
}

// ConsumeFloats reads what [AppendFloats] wrote, which must be this many components.
func (c *Cursor) ConsumeFloats(components ...*float32) {
	start := c.pos
	content := c.ConsumeBytes()
	if size := floatSize * len(components); len(content) != size {
		c.fail(start, cause.ErrCount, fmt.Sprintf("want %d bytes, found %d", size, len(content)))
		return
	}
	for i, v := range components {
		*v = math.Float32frombits(binary.BigEndian.Uint32(content[floatSize*i:]))
	}
}
