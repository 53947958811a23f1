// Package view reads memory in place: as a string or as bytes, or as a number.
package view

import (
	"encoding/binary"
	"unsafe"
)

// Bytes returns the bytes of s. They must not be written to.
func Bytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// String returns b as a string. b must not change while the string is in use.
func String(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Uint32 returns the big-endian number at an offset, if b has one there. It tests
// the offset once, where slicing b would test it three times.
func Uint32(b []byte, at int) (v uint32, ok bool) {
	if at < 0 || at > len(b)-4 {
		return 0, false
	}
	return binary.BigEndian.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), at))[:]), true
}

// At returns the bytes from an offset on as an array of bytes, with no test at
// all. The caller has made sure that the whole array lies within b.
func At[Array any](b []byte, at int) *Array {
	return (*Array)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), at))
}
