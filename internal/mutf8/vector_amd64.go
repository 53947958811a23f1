//go:build !purego

package mutf8

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// Plain reports whether b is valid, and the same, in UTF-8 and modified UTF-8.
//
//go:noescape
func Plain(b []byte) bool

// CopyPlain copies s to the start of dst, and reports whether it is [Plain]. It
// may write to all of the first len(s)+[Window] bytes of dst. If dst is shorter
// than that, it writes nothing and reports false.
//
//go:noescape
func CopyPlain(dst []byte, s string) bool

// classifyVector is classify for at least vectorMin bytes, in AVX2.
//
//go:noescape
func classifyVector(b []byte) class
