package link

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A decoder turns chunks into messages. Most messages lie whole in a chunk and
// are read from there. Only one that doesn't is gathered, so between messages a
// decoder holds no buffer.
type decoder struct {
	chunk carrier.Chunk // what is left of the latest
	lanes []lane
	held  int // bytes of unfinished messages, in all lanes
}

type lane struct {
	offset  int64 // where the next message starts
	count   int64 // of the messages before that
	partial *partial
}

// A partial is the start of a message.
type partial struct {
	data    []byte
	waited  time.Duration
	scanner scan.Scanner
	limits  dusk.Limits // of the scanner
}

// A busy link ends most reads inside a message, so small partials are used again.
var partials = sync.Pool{New: func() any { return new(partial) }}

// recycle gives up p, whose scanner has reached the end of a message.
func (p *partial) recycle() {
	if cap(p.data) <= freeAllowance {
		p.data = p.data[:0]
		p.waited = 0
		partials.Put(p)
	}
}

func (d *decoder) ready() bool { return len(d.chunk.Data) > 0 || d.chunk.End }

func (d *decoder) feed(c carrier.Chunk) {
	d.chunk = c
	for len(d.lanes) <= int(c.Lane) {
		d.lanes = append(d.lanes, lane{})
	}
}

// next returns the next message, or the zero Message if it needs another chunk.
func (d *decoder) next(limits dusk.Limits, json bool) (m dusk.Message, err error) {
	for d.ready() {
		l := &d.lanes[d.chunk.Lane]
		var size int
		switch {
		case json:
			m, size, err = d.line(l, limits)
		case l.partial != nil:
			m, size, err = d.resume(l, limits)
		default:
			m, size, err = d.cut(l, limits)
		}
		if err != nil {
			return dusk.Message{}, l.locate(err)
		}
		l.offset += int64(size)
		if m.Wire() != "" {
			l.count++
			return m, nil
		}
	}
	return dusk.Message{}, nil
}

// cut takes a message off the front of the chunk, or starts to gather one.
func (d *decoder) cut(l *lane, limits dusk.Limits) (m dusk.Message, size int, err error) {
	data := d.chunk.Data
	if len(data) == 0 {
		d.chunk = carrier.Chunk{}
		return m, 0, nil
	}
	size = scan.FixedSize(data)
	if 0 < size && size <= limits.MaxSize {
		d.chunk.Data = data[size:]
		m, err = dusk.Parse(data[:size])
		return m, size, err
	}
	m, d.chunk.Data, err = limits.Cut(data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		l.partial = partials.Get().(*partial)
		err = nil
	}
	return m, len(m.Wire()), err
}

// resume adds to a gathered message. The message's size isn't known yet, so each step
// doubles what is gathered. Bytes that turn out to follow the message stay in the chunk.
func (d *decoder) resume(l *lane, limits dusk.Limits) (m dusk.Message, size int, err error) {
	p := l.partial
	if p.limits != limits {
		p.scanner = scan.NewScanner(limits.MaxSize, limits.MaxDepth)
		p.limits = limits
	}
	before := len(p.data)
	step := min(len(d.chunk.Data), max(before, 256))
	d.gather(p, d.chunk.Data[:step])
	size, ok := p.scanner.Scan(p.data)
	if size > 0 {
		d.chunk.Data = d.chunk.Data[size-before:]
		m, err = limits.Parse(d.release(l)[:size])
		p.recycle()
		return m, size, err
	}
	d.chunk.Data = d.chunk.Data[step:]
	if !ok || d.chunk.End && len(d.chunk.Data) == 0 {
		m, err = limits.Parse(d.release(l))
	}
	return m, 0, err
}

// line takes one line of JSON, or what the chunk has of it.
func (d *decoder) line(l *lane, limits dusk.Limits) (m dusk.Message, size int, err error) {
	text, rest, whole := bytes.Cut(d.chunk.Data, []byte("\n"))
	d.chunk.Data = rest
	if whole {
		size = 1
	} else {
		whole = d.chunk.End
		d.chunk.End = false
	}
	if !whole || l.partial != nil {
		if l.partial == nil {
			l.partial = new(partial)
		}
		d.gather(l.partial, text)
		if most := 32*int64(limits.MaxSize) + 4<<10; int64(len(l.partial.data)) > most {
			d.release(l)
			return m, 0, &dusk.Error{Offset: most, Err: dusk.ErrTooLarge, Detail: fmt.Sprintf("a line of JSON may have %d bytes", most)}
		}
		if !whole {
			return m, 0, nil
		}
		text = d.release(l)
	}
	if len(bytes.Trim(text, " \t\r")) > 0 {
		m, err = limits.ParseJSON(text)
	}
	return m, size + len(text), err
}

func (d *decoder) gather(p *partial, data []byte) {
	p.data = append(p.data, data...)
	d.held += len(data)
}

func (d *decoder) release(l *lane) []byte {
	data := l.partial.data
	d.held -= len(data)
	l.partial = nil
	return data
}

// locate makes the offset of an error count from the start of the lane.
func (l *lane) locate(err error) error {
	if e, ok := err.(*dusk.Error); ok {
		placed := *e
		placed.Offset += l.offset
		return &placed
	}
	return err
}

// finish returns io.EOF, or an error if the peer left a message unfinished.
func (d *decoder) finish(limits dusk.Limits) error {
	for _, l := range d.lanes {
		if l.partial != nil {
			if _, err := limits.Parse(l.partial.data); errors.Is(err, io.ErrUnexpectedEOF) {
				return l.locate(err)
			}
			return l.locate(&dusk.Error{Offset: int64(len(l.partial.data)), Err: io.ErrUnexpectedEOF})
		}
	}
	return io.EOF
}

// wait notes time that was spent waiting for the peer. Time in which the
// application didn't ask for a message is not the peer's fault.
func (d *decoder) wait(elapsed time.Duration) {
	for _, l := range d.lanes {
		if l.partial != nil {
			l.partial.waited += elapsed
		}
	}
}

func (d *decoder) longestWait() (longest time.Duration) {
	for _, l := range d.lanes {
		if l.partial != nil {
			longest = max(longest, l.partial.waited)
		}
	}
	return longest
}
