package trained

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
)

// How a message is compressed
//
// Each is a DEFLATE stream of its own, whose preset window is the dictionary and then the
// last messages of its chain. A compressor takes a megabyte, so no link has one: it has
// only those last bytes, and lends them to a compressor from a pool. That costs the time
// to index the window anew for each message.

const (
	// minMessage is about the least that a container could shrink.
	minMessage = 8
	// MaxMessage is the most that a container expands to.
	MaxMessage = 16 << 10

	historySize = 4 << 10
	// chainSize is how many bytes of messages a chain takes before a new one begins. A
	// capture that has missed some can be read again from there.
	chainSize = 32 << 10

	// level is the one that left the fewest bytes. Those below 7 don't search a short message.
	level = 8

	// flushMark ends each flushed stream, so it isn't sent.
	flushMark = "\x00\x00\xff\xff"
	// finalBlock is empty, and lets a reader tell a stream's end from a cut.
	finalBlock = "\x01\x00\x00\xff\xff"
)

// ErrNoHistory means a message of a chain whose earlier messages weren't all opened.
var ErrNoHistory = errors.New("it builds on earlier messages, which are missing")

// IsContainer reports whether t is one of this package's type codes.
func IsContainer(t dusk.Type) bool {
	return netwire.TypeTrainedAlone <= t && t <= netwire.TypeTrainedNext
}

// Suits reports whether a valid message is of the size and sort that a dictionary is used
// for. Netcode's own are not: they are packed already, or may carry anyone's secrets.
func Suits(m dusk.Message) bool {
	if size := len(m.Wire()); size < minMessage || size > MaxMessage || isCompressed(m) {
		return false
	}
	if m.Name() == netwire.MsgRoom {
		for carried := range m.Get(netwire.FieldRoomCarried).Fields() {
			return carried.Err() == nil && carried.Name() < netwire.First
		}
	}
	return m.Name() < netwire.First
}

func isCompressed(m dusk.Message) bool {
	return m.Type() == netwire.TypeCompressed || IsContainer(m.Type())
}

// Pack returns the encoding of a container that holds m and needs only the dictionary,
// or m's own if that is shorter. The message must be one that [Suits].
func (d *Dictionary) Pack(m dusk.Message) string {
	if container, ok := d.pack(netwire.TypeTrainedAlone, nil, m); ok {
		return container
	}
	return m.Wire()
}

// A History is one end's memory of a chain: containers that arrive in the order in which
// they were made, so that each may refer to those before. The zero value has no chain.
type History struct {
	dictionary *Dictionary // of the chain
	recent     []byte      // the end of its messages
	size       int         // of all of them
}

// Size returns the bytes of memory that h holds.
func (h *History) Size() int { return cap(h.recent) }

// Pack is [Dictionary.Pack] for the next message of a chain. If the result isn't sent,
// the History must be set to zero.
func (h *History) Pack(d *Dictionary, m dusk.Message) string {
	code, recent := netwire.TypeTrainedNext, h.recent
	if h.dictionary != d || h.size >= chainSize {
		code, recent = netwire.TypeTrainedFirst, nil
	}
	container, ok := d.pack(code, recent, m)
	if !ok {
		return m.Wire()
	}
	h.add(code, d, m)
	return container
}

// Open returns the message in a container of any of the three codes, whose outer form has
// been checked. The limits apply to that message. An error wraps [compressed.ErrBroken].
func (h *History) Open(d *Dictionary, container dusk.Message, limits dusk.Limits) (m dusk.Message, err error) {
	code := container.Type()
	switch {
	case code != netwire.TypeTrainedNext:
		m, err = d.open(nil, container, limits)
	case h.dictionary == d:
		m, err = d.open(h.recent, container, limits)
	default:
		err = ErrNoHistory
	}
	if err != nil {
		*h = History{}
		return dusk.Message{}, fmt.Errorf("%w: %w", compressed.ErrBroken, err)
	}
	if code != netwire.TypeTrainedAlone {
		h.add(code, d, m)
	}
	return m, nil
}

// add remembers a message that went in a container of this code.
func (h *History) add(code dusk.Type, d *Dictionary, m dusk.Message) {
	if h.recent == nil {
		h.recent = make([]byte, 0, historySize)
	}
	if code == netwire.TypeTrainedFirst {
		*h = History{dictionary: d, recent: h.recent[:0]}
	}
	latest := m.Wire()
	h.size += len(latest)
	latest = latest[max(0, len(latest)-historySize):]
	kept := h.recent[max(0, len(h.recent)+len(latest)-historySize):]
	h.recent = append(append(h.recent[:0], kept...), latest...)
}

type deflater struct {
	writer *flate.Writer
	window []byte
	stream bytes.Buffer
}

var deflaters = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, level) // only a bad level fails
	return &deflater{writer: writer}
}}

// pack returns a container, unless that would be longer than m.
func (d *Dictionary) pack(code dusk.Type, recent []byte, m dusk.Message) (container string, ok bool) {
	z := deflaters.Get().(*deflater)
	defer deflaters.Put(z)
	z.window = append(append(z.window[:0], d.content...), recent...)
	z.stream.Reset()
	z.writer.ResetDict(&z.stream, z.window)
	z.writer.Write(view.Bytes(m.Wire())) // a Buffer takes every write
	z.writer.Flush()
	payload := z.stream.Bytes()[:z.stream.Len()-len(flushMark)]

	head := make([]byte, 0, scan.HeaderSize+binary.MaxVarintLen32)
	head = binary.AppendUvarint(append(head, byte(code), byte(m.Name())), uint64(len(payload)))
	if len(head)+len(payload) > len(m.Wire()) {
		return "", false
	}
	return string(head) + string(payload), true
}

type inflater struct {
	reader           io.Reader
	window           []byte
	stream, expanded bytes.Buffer
}

var inflaters = sync.Pool{New: func() any { return &inflater{reader: flate.NewReader(nil)} }}

func (d *Dictionary) open(recent []byte, container dusk.Message, limits dusk.Limits) (m dusk.Message, err error) {
	body := scan.BodyOf(view.Bytes(container.Wire()))
	payload := body.Counted()
	if len(payload) > MaxMessage {
		return m, fmt.Errorf("%w: it has %d bytes, and the limit is %d", dusk.ErrTooLarge, len(payload), MaxMessage)
	}
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	z.window = append(append(z.window[:0], d.content...), recent...)
	expanded, err := z.inflate(payload, min(MaxMessage, wire.Limits(limits).Effective().MaxSize))
	if err != nil {
		return m, err
	}
	m, err = limits.Parse(expanded)
	switch {
	case err != nil:
		return m, err
	case isCompressed(m):
		return m, errors.New("it holds another one")
	case m.Name() != container.Name():
		return m, fmt.Errorf("it is named %d, and holds a message named %d", container.Name(), m.Name())
	}
	return m, nil
}

// inflate returns up to limit bytes, which are valid until the next call.
func (z *inflater) inflate(payload []byte, limit int) ([]byte, error) {
	z.stream.Reset()
	z.stream.Write(payload)
	z.stream.WriteString(flushMark + finalBlock)
	if err := z.reader.(flate.Resetter).Reset(&z.stream, z.window); err != nil {
		return nil, err
	}
	z.expanded.Reset()
	switch size, err := z.expanded.ReadFrom(io.LimitReader(z.reader, int64(limit)+1)); {
	case err != nil:
		return nil, err
	case size > int64(limit):
		return nil, fmt.Errorf("%w: it expands past the limit of %d bytes", dusk.ErrTooLarge, limit)
	case z.stream.Len() > 0:
		return nil, errors.New("its DEFLATE stream has a final block")
	}
	return z.expanded.Bytes(), nil
}
