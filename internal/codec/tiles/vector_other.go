//go:build !amd64 || purego

package tiles

const hasVector = false

func swapVector(dst, src []byte) { swapPortable(dst, src) }
