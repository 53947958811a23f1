package wire

// Deliver is a case of a generated Dispatch. It calls handler with x, unless decoding x
// has failed. The caller does the decoding: done here, it would move x to the heap.
func Deliver[T any](handler func(T) error, x *T, decodeErr error) error {
	if decodeErr != nil {
		return decodeErr
	}
	return handler(*x)
}
