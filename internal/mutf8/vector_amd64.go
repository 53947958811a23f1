//go:build !purego

package mutf8

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2

// classifyVector is classify for at least vectorMin bytes, in AVX2.
//
//go:noescape
func classifyVector(b []byte) class
