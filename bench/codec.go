package main

import (
	"bytes"
	"cmp"
)

// A codec is one library, holding a workload in its own types.
type codec struct {
	encoder, decoder func() entrant
	// coldDecoder starts each message from the zero value, with no memory to use again.
	coldDecoder func() entrant
	// sender and receiver use a stream, with a length before each message.
	sender, receiver func() entrant
}

// newCodec compares each result with content. encode appends to its buffer.
func newCodec[T, Content any](name string, content []Content, encodeOne func(*T, []byte) ([]byte, error), decodeOne func(*T, []byte) error) codec {
	encode := encodes(encodeOne)
	decode := decodes(decodeOne)
	decoder := func(decode decodeLoop[T]) func() entrant {
		return func() entrant { return reading(name, encode.each(convert[T](content)), decode, holds[T](content)) }
	}
	return codec{
		encoder: func() entrant {
			return writing(name, convert[T](content), encode, func(b []byte, i int) error {
				got := new(T)
				return cmp.Or(decode(got, [][]byte{b}), sameContent(got, &content[i]))
			})
		},
		decoder: decoder(decode),
		coldDecoder: decoder(func(target *T, inputs [][]byte) (err error) {
			for i := 0; i < len(inputs) && err == nil; i++ {
				*target = *new(T)
				err = decode(target, inputs[i:i+1])
			}
			return err
		}),
		sender:   func() entrant { return sendingFrames(name, content, encodeOne, decodeOne) },
		receiver: func() entrant { return receivingFrames(name, content, encodeOne, decodeOne) },
	}
}

func holds[T, Content any](content []Content) func(*T, int) error {
	return func(got *T, i int) error { return sameContent(got, &content[i]) }
}

// A lineup is the libraries that race on a workload.
type lineup struct {
	ours          codec
	peers, beside []codec
}

// with chooses the words or the script of a workload.
func with[T any](workload func(T) lineup, choice T) func() lineup {
	return func() lineup { return workload(choice) }
}

// A side is one of the jobs that a codec does.
type side func(*codec) entrant

var (
	encoding     side = func(c *codec) entrant { return c.encoder() }
	decoding     side = func(c *codec) entrant { return c.decoder() }
	coldDecoding side = func(c *codec) entrant { return c.coldDecoder() }
	sending      side = func(c *codec) entrant { return c.sender() }
	receiving    side = func(c *codec) entrant { return c.receiver() }
)

func (s side) of(workload func() lineup) func() race {
	return func() race {
		l := workload()
		return race{ours: s(&l.ours), peers: each(l.peers, s), beside: each(l.beside, s)}
	}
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
	copier := func() entrant {
		return reading(name, messages, decodes(move), func(got *[]byte, i int) error { return same(string(*got), string(messages[i])) })
	}
	return codec{encoder: copier, decoder: copier, coldDecoder: copier}
}
