// Package tiles moves a map's tiles between memory and the wire's byte order.
package tiles

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// vectorMin is the fewest bytes that the vector routine takes.
const vectorMin = 32

// Encode appends the tiles to dst, big-endian.
func Encode(dst []byte, tiles []int16) []byte {
	start, size := len(dst), 2*len(tiles)
	dst = slices.Grow(dst, size)[:start+size]
	convert(dst[start:], memory(tiles))
	return dst
}

// Decode appends the big-endian tiles in b to dst.
func Decode(dst []int16, b []byte) []int16 {
	start, count := len(dst), len(b)/2
	dst = slices.Grow(dst, count)[:start+count]
	convert(memory(dst[start:]), b[:2*count])
	return dst
}

func memory(tiles []int16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(tiles))), 2*len(tiles))
}

// convert takes slices of the same, even length that don't overlap.
func convert(dst, src []byte) {
	switch {
	case cpu.IsBigEndian:
		copy(dst, src)
	case hasVector && len(src) >= vectorMin:
		swapVector(dst, src)
	default:
		swapPortable(dst, src)
	}
}

// swapPortable copies src to dst with the bytes of each pair exchanged.
func swapPortable(dst, src []byte) {
	const low = 0x00FF00FF00FF00FF
	dst = dst[:len(src)]
	i := 0
	for ; i+8 <= len(src); i += 8 {
		w := binary.LittleEndian.Uint64(src[i : i+8])
		binary.LittleEndian.PutUint64(dst[i:i+8], w&low<<8|w>>8&low)
	}
	for ; i+2 <= len(src); i += 2 {
		dst[i], dst[i+1] = src[i+1], src[i]
	}
}
