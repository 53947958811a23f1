// Package compressed is the container that holds one message in DEFLATE form:
//
//	type:u8 = 64, name:u8, length:varint, then size:varint and a raw DEFLATE stream
//
// The stream expands to size bytes, which are one message with the container's
// own name. That message is not itself compressed, and nothing is shared between
// containers.
package compressed

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// MinSize is that of the smallest message that a link tries to compress this way.
const MinSize = 512

// ErrBroken is wrapped by every error of [Open].
var ErrBroken = errors.New("bad compressed message")

var (
	deflaters = sync.Pool{New: func() any {
		w, _ := flate.NewWriter(nil, flate.BestSpeed) // only a bad level fails
		return w
	}}
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// Pack returns the encoding of a container that holds the valid message m.
func Pack(m dusk.Message) string {
	payload := bytes.NewBuffer(binary.AppendUvarint(nil, uint64(len(m.Wire()))))
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(payload)
	w.Write(view.Bytes(m.Wire())) // a Buffer takes every write
	w.Close()
	head := binary.AppendUvarint([]byte{byte(netwire.TypeCompressed), byte(m.Name())}, uint64(payload.Len()))
	return string(head) + view.String(payload.Bytes())
}

// Open returns the message in a container, whose outer form has been checked.
// The limits apply to the expanded message, and memory follows what does expand,
// not the size that is claimed.
func Open(container []byte, limits dusk.Limits) (dusk.Message, error) {
	m, err := open(container, limits)
	if err != nil {
		return dusk.Message{}, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return m, nil
}

func open(container []byte, limits dusk.Limits) (m dusk.Message, err error) {
	body := scan.BodyOf(container)
	payload := body.Counted()
	size, n := binary.Uvarint(payload)
	if n <= 0 || n > 1 && payload[n-1] == 0 {
		return m, errors.New("its size is not a varint")
	}
	if most := wire.Limits(limits).Effective().MaxSize; size > uint64(most) {
		return m, fmt.Errorf("%w: it expands to %d bytes, and the limit is %d", dusk.ErrTooLarge, size, most)
	}
	expanded, err := inflate(payload[n:], int64(size))
	if err != nil {
		return m, err
	}
	m, err = limits.Parse(expanded)
	switch {
	case err != nil:
		return m, err
	case m.Type() == netwire.TypeCompressed:
		return m, errors.New("it holds another one")
	case byte(m.Name()) != container[1]:
		return m, fmt.Errorf("it is named %d, and holds a message named %d", container[1], m.Name())
	}
	return m, nil
}

func inflate(deflated []byte, size int64) ([]byte, error) {
	source := bytes.NewReader(deflated)
	r := inflaters.Get().(io.Reader)
	defer inflaters.Put(r)
	defer source.Reset(nil) // or the pool would keep the input alive
	if err := r.(flate.Resetter).Reset(source, nil); err != nil {
		return nil, err
	}
	var expanded bytes.Buffer
	expanded.Grow(int(min(size, 8*int64(len(deflated)), 1<<20)) + bytes.MinRead)
	switch got, err := expanded.ReadFrom(io.LimitReader(r, size+1)); {
	case err != nil:
		return nil, err
	case got != size:
		return nil, fmt.Errorf("it doesn't expand to the %d bytes that it claims", size)
	case source.Len() > 0:
		return nil, fmt.Errorf("%w: %d after the DEFLATE stream", dusk.ErrTrailing, source.Len())
	}
	return expanded.Bytes(), nil
}
