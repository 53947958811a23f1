//go:build !purego

package tiles

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2

// swapVector is swapPortable for at least vectorMin bytes, in AVX2.
//
//go:noescape
func swapVector(dst, src []byte)
