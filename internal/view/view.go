// Package view reads the same memory as a string or as bytes, without a copy.
package view

import "unsafe"

// Bytes returns the bytes of s. They must not be written to.
func Bytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// String returns b as a string. b must not change while the string is in use.
func String(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}
