package wire

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// AppendArray appends numbers as a bytes message: each at its own width,
// big-endian, with no tags.
func AppendArray[T Number](b []byte, name Name, numbers []T) ([]byte, error) {
	memory, width := memoryOf(numbers)
	b, err := AppendBytes(b, name, memory)
	if err == nil {
		swapOrder(b[len(b)-len(memory):], width)
	}
	return b, err
}

// ConsumeArray reads what [AppendArray] wrote. It returns nil if there are no numbers.
func ConsumeArray[T Number](c *Cursor) []T {
	start := c.pos
	content := c.ConsumeBytes()
	_, width := memoryOf[T](nil)
	if len(content)%width != 0 {
		c.fail(start, cause.ErrCount, fmt.Sprintf("%d bytes are not a whole number of %d-byte values", len(content), width))
	}
	if len(content) == 0 || c.err != nil {
		return nil
	}
	numbers := make([]T, len(content)/width)
	memory, _ := memoryOf(numbers)
	copy(memory, content)
	swapOrder(memory, width)
	return numbers
}

func memoryOf[T Number](numbers []T) (memory []byte, width int) {
	width = int(unsafe.Sizeof(T(0)))
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*width), width
}

// swapOrder changes numbers between this machine's byte order and the wire's.
func swapOrder(b []byte, width int) {
	if cpu.IsBigEndian || width == 1 {
		return
	}
	for number := range slices.Chunk(b, width) {
		switch width {
		case 2:
			binary.BigEndian.PutUint16(number, binary.LittleEndian.Uint16(number))
		case 4:
			binary.BigEndian.PutUint32(number, binary.LittleEndian.Uint32(number))
		default:
			binary.BigEndian.PutUint64(number, binary.LittleEndian.Uint64(number))
		}
	}
}
