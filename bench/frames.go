package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
)

// The peers' messages don't say where they end, so on a stream each follows its
// length. The loops here do that framing themselves: like ours, a message costs
// them one indirect call, besides those to the sink or the source.
const (
	lengthSize = 4
	// readBuffer is the size that a busy dusk.Reader grows to.
	readBuffer = 64 << 10
)

// sendingFrames makes one write for each message, from a buffer that it reuses.
func sendingFrames[T, Content any](name string, content []Content, encode func(*T, []byte) ([]byte, error), decode func(*T, []byte) error) entrant {
	values := convert[T](content)
	out := new(sink)
	w := &frameWriter{dst: out, frame: make([]byte, lengthSize)}
	return entrant{
		name:    name,
		samples: len(values),
		wire:    meanSize(frames(values, encode)),
		run:     func(from, to int) error { return writeFrames(w, values[from:to], encode) },
		check: func(i int) error {
			got := new(T)
			r := bufio.NewReaderSize(bytes.NewReader(out.latest), readBuffer)
			return cmp.Or(readFrames(r, 1, got, decode), sameContent(got, &content[i]))
		},
	}
}

type frameWriter struct {
	dst   io.Writer
	frame []byte
}

func writeFrames[T any](w *frameWriter, values []T, encode func(*T, []byte) ([]byte, error)) error {
	for i := range values {
		frame, err := encode(&values[i], w.frame[:lengthSize])
		if err != nil {
			return err
		}
		w.frame = frame
		binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthSize))
		if _, err := w.dst.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

// frames returns each value's frame.
func frames[T any](values []T, encode func(*T, []byte) ([]byte, error)) [][]byte {
	return each(encodes(encode).each(values), func(b *[]byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(*b))), *b...)
	})
}

// receivingFrames decodes each message where it lies in a bufio.Reader.
func receivingFrames[T, Content any](name string, content []Content, encode func(*T, []byte) ([]byte, error), decode func(*T, []byte) error) entrant {
	all := frames(convert[T](content), encode)
	r := bufio.NewReaderSize(newTape(all), readBuffer)
	return reading(name, all, func(target *T, inputs [][]byte) error { return readFrames(r, len(inputs), target, decode) }, holds[T](content))
}

func readFrames[T any](r *bufio.Reader, count int, target *T, decode func(*T, []byte) error) error {
	for range count {
		length, err := r.Peek(lengthSize)
		if err != nil {
			return err
		}
		frame, err := r.Peek(lengthSize + int(binary.BigEndian.Uint32(length)))
		if err != nil {
			return err
		}
		if err := decode(target, frame[lengthSize:]); err != nil {
			return err
		}
		if _, err := r.Discard(len(frame)); err != nil {
			return err
		}
	}
	return nil
}

// A sink copies each write, as a socket would, and keeps the latest.
type sink struct{ latest []byte }

func (s *sink) Write(p []byte) (int, error) {
	s.latest = append(s.latest[:0], p...)
	return len(p), nil
}

// A tape gives its messages over and over.
type tape struct {
	content []byte
	at      int
}

func newTape(messages [][]byte) *tape {
	once := bytes.Join(messages, nil)
	return &tape{content: bytes.Repeat(once, 1+readBuffer/len(once))}
}

func (t *tape) Read(p []byte) (int, error) {
	n := copy(p, t.content[t.at:])
	t.at = (t.at + n) % len(t.content)
	return n, nil
}
