//go:build !purego

package mutf8

import "testing"

// The other tests take the best routines that the processor has.
func TestWithoutByteMasks(t *testing.T) {
	defer func(was int) { maskedWindow = was }(maskedWindow)
	maskedWindow = 0
	TestPlainAtEveryLengthAndAlignment(t)
	TestPlainWithAnOddityAtEveryPlace(t)
	TestPlainOnEveryPairOfBytes(t)
	TestCopyPlainUpToUnreadableMemory(t)
	TestCopyPlainStaysWithinDst(t)
}

// Without AVX2, Plain and CopyPlain still start in assembly, and jump to their twins.
func TestWithoutVectors(t *testing.T) {
	defer func(was int) { maskedWindow = was }(maskedWindow)
	defer func(was bool) { hasVector = was }(hasVector)
	maskedWindow = 0
	hasVector = false
	TestPlainAtEveryLengthAndAlignment(t)
	TestCopyPlainUpToUnreadableMemory(t)
	TestCopyPlainStaysWithinDst(t)
}
