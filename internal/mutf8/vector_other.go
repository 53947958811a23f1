//go:build !amd64 || purego

package mutf8

const hasVector = false

func plainVector(b []byte) bool { return plainPrefix(b) == len(b) }
