package main

import (
	"bytes"
	"cmp"
)

// A codec is one library, holding a workload in its own types.
type codec struct {
	encoder, decoder func() entrant
}

// newCodec takes functions and not an interface, so that the timed loop costs
// every library one call. Each result is compared with content.
func newCodec[T, Content any](name string, content []Content, encode func(*T, []byte) ([]byte, error), decode func(*T, []byte) error) codec {
	holds := func(got *T, i int) error { return sameContent(got, &content[i]) }
	return codec{
		encoder: func() entrant {
			return writing(name, convert[T](content), encode, func(b []byte, i int) error {
				got := new(T)
				return cmp.Or(decode(got, b), holds(got, i))
			})
		},
		decoder: func() entrant { return reading(name, encodeEach(convert[T](content), encode), decode, holds) },
	}
}

// A lineup is the libraries that race on a workload.
type lineup struct {
	ours          codec
	peers, beside []codec
}

func (l lineup) race(side func(*codec) entrant) race {
	return race{side(&l.ours), each(l.peers, side), each(l.beside, side)}
}

func encoding(of func() lineup) func() race {
	return func() race { return of().race(func(c *codec) entrant { return c.encoder() }) }
}

func decoding(of func() lineup) func() race {
	return func() race { return of().race(func(c *codec) entrant { return c.decoder() }) }
}

// The names of the entrants that only copy our bytes.
const (
	copyReusing    = "copy"
	copyAllocating = "copy-allocating"
)

// copying moves messages into a buffer that is reused, or into new memory.
func copying(name string, messages [][]byte) codec {
	move := func(to *[]byte, b []byte) error { *to = append((*to)[:0], b...); return nil }
	if name == copyAllocating {
		move = func(to *[]byte, b []byte) error { *to = bytes.Clone(b); return nil }
	}
	either := func() entrant {
		return reading(name, messages, move, func(got *[]byte, i int) error { return same(string(*got), string(messages[i])) })
	}
	return codec{either, either}
}
