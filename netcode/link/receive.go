package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A receiver is a link's incoming half.
type receiver struct {
	turn chan struct{} // full while someone reads the connection

	mu      sync.Mutex // never held across a wait
	decoder decoder
	charged int     // what the budget was last told
	final   Receipt // what the decoder had counted, once that is freed
	history trained.History
	names   tally
	encoded uint64
}

// SetReceiveLimit changes the size of the largest message that the link accepts.
// It applies to every message that Receive has not returned yet, even if its
// bytes have arrived or Receive is waiting. Zero restores [Options.Limits].
func (l *Link) SetReceiveLimit(maxSize int) {
	setDefault(&maxSize, l.settings.Limits.MaxSize)
	l.receiveLimit.Store(int32(min(maxSize, math.MaxInt32)))
}

func (l *Link) limits() dusk.Limits {
	return dusk.Limits{MaxSize: int(l.receiveLimit.Load()), MaxDepth: l.settings.Limits.MaxDepth}
}

// Receive waits for the next message.
//
// If ctx ends first it returns ctx.Err(), and loses nothing: the next call goes
// on where this one was. Any other error is [Link.Err], which is [io.EOF] once the
// peer has closed the link and all its messages have been returned.
func (l *Link) Receive(ctx context.Context) (dusk.Message, error) {
	for {
		if err := l.Err(); err != nil {
			return dusk.Message{}, err
		}
		if err := ctx.Err(); err != nil {
			return dusk.Message{}, err
		}
		m, err := l.next()
		if m.Wire() != "" {
			return m, nil
		}
		if err == nil {
			err = l.fill(ctx)
		}
		if err != nil {
			l.end(err, errors.Is(err, ErrTimeout))
		}
	}
}

// next returns a message whose bytes have arrived, if there is one.
func (l *Link) next() (dusk.Message, error) {
	in := &l.in
	limits := l.limits()
	in.mu.Lock()
	m, err := in.decoder.next(limits, l.traits.JSON)
	if in.decoder.held != in.charged {
		l.settings.budget.charge(l, in.charged, in.decoder.held)
		in.charged = in.decoder.held
	}
	if m.Wire() != "" {
		m, err = l.expand(m, limits)
	}
	if m.Wire() != "" {
		in.names.add(m.Wire())
		if t := l.tap.Load(); t != nil {
			t.record(t.received, m)
		}
	}
	in.mu.Unlock()
	return m, err
}

// expand returns the message inside one that came compressed, and any other as it is.
func (l *Link) expand(sent dusk.Message, limits dusk.Limits) (m dusk.Message, err error) {
	code := dusk.Type(sent.Wire()[0])
	dict := l.dictionary.Load()
	isTrained := dict != nil && trained.IsContainer(code)
	switch {
	case code != netwire.TypeCompressed && !isTrained:
		return sent, nil
	case Compression(l.compression.Load()) == CompressionOff:
		err = fmt.Errorf("%w: compression is off", ErrCompressed)
	case isTrained:
		m, err = l.in.history.Open(dict, sent, limits)
	default:
		m, err = compressed.Open(view.Bytes(sent.Wire()), limits)
	}
	if err != nil {
		return m, fmt.Errorf("link: message %d: %w", sent.Name(), err)
	}
	return m, nil
}

// fill waits for more bytes. It returns nil also if ctx or the link ended first,
// and otherwise a reason to end the link.
func (l *Link) fill(ctx context.Context) error {
	in := &l.in
	select {
	case in.turn <- struct{}{}:
		defer func() { <-in.turn }()
	case <-ctx.Done():
		return nil
	}

	in.mu.Lock()
	ready := in.decoder.ready()
	waited := in.decoder.longestWait()
	started := in.decoder.held > 0
	if !ready {
		in.decoder.chunk = carrier.Chunk{} // or an idle link would keep its last buffer alive
	}
	in.mu.Unlock()
	if ready || l.Err() != nil {
		return nil // someone else had the turn
	}
	var start, deadline time.Time
	if started {
		if waited >= l.settings.MessageTimeout {
			return fmt.Errorf("%w: a message was not finished within %v", ErrTimeout, l.settings.MessageTimeout)
		}
		start = time.Now()
		deadline = start.Add(l.settings.MessageTimeout - waited)
	}
	// An ending interrupts after it sets the reason, so one of the two is seen.
	l.conn.SetReadDeadline(deadline)
	if l.Err() != nil {
		return nil
	}
	stop := l.interruptOn(ctx)
	chunk, err := l.conn.Read()
	stop()

	in.mu.Lock()
	defer in.mu.Unlock()
	if started {
		in.decoder.wait(time.Since(start))
	}
	switch {
	case err == nil:
		in.encoded += uint64(len(chunk.Data))
		in.decoder.feed(chunk)
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded) && (started || ctx.Err() != nil || l.Err() != nil):
		return nil
	case err == io.EOF:
		return in.decoder.finish(l.limits())
	}
	return err
}

// interruptOn interrupts the coming read if ctx ends. Once stop has returned, no
// interruption is on its way to a later read.
func (l *Link) interruptOn(ctx context.Context) (stop func()) {
	if ctx.Done() == nil {
		return func() {}
	}
	done := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		l.interrupt()
		close(done)
	})
	return func() {
		if !cancel() {
			<-done
		}
	}
}

// drain frees what an ended link had received, and discards what still comes, so
// that a peer who is blocked in a write gets to read our last messages.
func (l *Link) drain() {
	in := &l.in
	in.turn <- struct{}{}
	in.mu.Lock()
	l.settings.budget.charge(l, in.charged, 0)
	in.final = in.decoder.receipt()
	in.decoder = decoder{}
	in.charged = 0
	in.mu.Unlock()
	l.conn.SetReadDeadline(time.Time{})
	<-in.turn // whoever takes it next sees that the link has ended

	for {
		if _, err := l.conn.Read(); err != nil {
			return
		}
	}
}
