//go:build !purego

package mutf8

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2

// plainVector is [Plain] for at least vectorMin bytes, in AVX2.
//
//go:noescape
func plainVector(b []byte) bool
