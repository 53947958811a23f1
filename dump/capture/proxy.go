package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
)

// A Proxy sits between clients and a server, and reports what passes. It forwards
// every byte unchanged, whether or not it can decode it, and passes on a
// half-close and a reset.
//
// Its connections share 64 MiB, or four messages of the largest size, for what is
// unfinished. Past that, the idlest one's message is forwarded but not reported,
// and a note says so.
type Proxy struct {
	// Server is the TCP address that each client is connected to.
	Server string
	// Options apply as in [Read], except for Input and Port. Idle is called
	// after each run of events.
	Options Options
	// Record, if set, is given the traffic as a pcap file, secrets and all. Its
	// packets are made up, and go between each client and the server.
	Record io.Writer
}

const (
	dialTimeout  = 10 * time.Second
	settleAfter  = time.Second     // of silence, before a weak guess is taken
	drainTimeout = 2 * time.Second // for passing on what a peer sent before it failed
	relaySize    = 16 << 10
)

// Serve relays the listener's connections until ctx ends, or until the listener,
// handle or the recording fails. It closes them and the listener, and returns the
// failure, or nil. Calls of handle don't overlap, and traffic waits for them.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener, handle func(Event) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	defer listener.Close()

	t := &tap{stop: cancel}
	t.traffic = newTraffic(p.Options, func(e report) {
		if t.err == nil {
			t.fail(t.dispatch(&e, handle))
		}
	})
	t.memory.limit = t.budget()
	if p.Record != nil {
		var err error
		if t.record, err = packet.NewWriter(p.Record); err != nil {
			return err
		}
	}

	var relays sync.WaitGroup
	last := make(chan struct{})
	close(last)
	for ctx.Err() == nil {
		client, err := listener.Accept()
		if e, ok := errors.AsType[*net.OpError](err); ok && e.Temporary() {
			t.warn("%v", err) // out of descriptors, say, until a connection ends
			time.Sleep(settleAfter)
		} else if err != nil && ctx.Err() == nil {
			t.locked(func() { t.fail(err) })
		} else if err == nil {
			turn := turn{last, make(chan struct{})}
			last = turn.done
			relays.Go(func() { t.relay(ctx, client, p.Server, turn) })
		}
	}
	relays.Wait()
	return t.err
}

// A tap decodes and records what the relays carry, one at a time.
type tap struct {
	mutex sync.Mutex
	*traffic
	memory memoryBudget
	record *packet.Writer
	stop   func()
	err    error
}

func (t *tap) fail(err error) {
	if err != nil && t.err == nil {
		t.err = err
		t.stop()
	}
}

func (t *tap) locked(do func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.now.Time = time.Now()
	t.leftOut = 0 // there is no end at which to sum up, so every one is listed
	do()
	if t.Idle != nil {
		t.fail(t.Idle())
	}
}

func (t *tap) warn(format string, args ...any) {
	t.locked(func() { t.say(false, format, args...) })
}

// A relay joins one client, side 0, to the server.
type relay struct {
	*tap
	conns        [2]*socket
	ends         [2]netip.AddrPort
	seq          [2]uint32
	conversation *conversation
	share        share
	settle       *time.Timer
}

// A turn keeps connections in the order of their arrival, whichever dial ends first.
type turn struct{ previous, done chan struct{} }

func (t *tap) relay(ctx context.Context, client net.Conn, address string, turn turn) {
	defer client.Close()
	server, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	<-turn.previous
	if err != nil {
		close(turn.done)
		if errors.Is(err, syscall.ECONNRESET) { // the server accepted, and reset at once
			resetOnClose(client)
		}
		if ctx.Err() == nil {
			t.warn("turned away %v: %v", client.RemoteAddr(), err)
		}
		return
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { client.Close(); server.Close() })()

	r := &relay{tap: t, conns: [2]*socket{newSocket(client), newSocket(server)}, seq: [2]uint32{rand.Uint32(), rand.Uint32()}}
	for side, conn := range r.conns {
		if address, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
			r.ends[side] = netip.AddrPortFrom(address.AddrPort().Addr().Unmap(), uint16(address.Port))
		}
	}
	t.locked(func() {
		r.conversation = t.newConversation(r.ends, true)
		r.conversation.admit()
		r.share.conversation = r.conversation
		r.write(0, packet.Segment{SYN: true})
		r.write(1, packet.Segment{SYN: true, ACK: true})
		r.write(0, packet.Segment{ACK: true})
	})
	close(turn.done)
	var directions sync.WaitGroup
	directions.Go(func() { r.forward(1) })
	r.forward(0)
	directions.Wait()
	t.locked(func() {
		r.conversation.Close(false)
		r.conversation = nil
		t.memory.release(&r.share)
		if r.settle != nil {
			r.settle.Stop()
		}
	})
}

// forward carries one direction to its end. Bytes are shown before they go on, so
// that no answer is shown before its question.
func (r *relay) forward(from tcp.Side) {
	source, destination := r.conns[from], r.conns[1-from]
	buffer := make([]byte, relaySize)
	for {
		n, err := source.Read(buffer)
		if n > 0 {
			r.locked(func() { r.observe(from, buffer[:n]) })
			if _, err := destination.Write(buffer[:n]); err != nil {
				if errors.Is(err, os.ErrDeadlineExceeded) { // the source is gone, and the rest is lost
					resetOnClose(destination.Conn)
				}
				// The other direction carries what is left, and then meets the same end. But
				// a source that is no longer read may stop reading too.
				source.SetWriteDeadline(time.Now().Add(drainTimeout))
				return
			}
		}
		if err == nil {
			continue
		}
		r.locked(func() {
			r.write(from, packet.Segment{ACK: true, FIN: err == io.EOF, RST: err != io.EOF})
			if !errors.Is(err, net.ErrClosed) {
				r.conversation.Hangup(from, err != io.EOF)
			}
			r.conversation.End(from)
			r.memory.charge(&r.share)
		})
		if half, ok := destination.Conn.(interface{ CloseWrite() error }); ok && err == io.EOF {
			half.CloseWrite()
			return
		}
		if err != io.EOF && !errors.Is(err, net.ErrClosed) {
			resetOnClose(destination.Conn)
		}
		destination.Close()
		return
	}
}

func (r *relay) observe(from tcp.Side, data []byte) {
	r.write(from, packet.Segment{ACK: true, Data: data})
	r.write(1-from, packet.Segment{ACK: true})
	r.conversation.Data(from, data, r.now)
	r.memory.charge(&r.share)
	if _, undecided := r.conversation.Held(); undecided && r.settle == nil {
		r.settle = time.AfterFunc(settleAfter, func() {
			r.locked(func() {
				r.settle = nil
				if r.conversation != nil {
					r.conversation.Settle()
					r.memory.charge(&r.share)
				}
			})
		})
	}
}

// write records a segment, once it has its addresses and numbers.
func (r *relay) write(from tcp.Side, s packet.Segment) {
	if r.record == nil || r.err != nil {
		return
	}
	s.Time = r.now.Time
	s.Source = r.ends[from]
	s.Destination = r.ends[1-from]
	s.Seq = r.seq[from]
	if s.ACK {
		s.Ack = r.seq[1-from]
	}
	r.seq[from] += uint32(len(s.Data))
	if s.SYN || s.FIN {
		r.seq[from]++
	}
	if err := r.record.Write(&s); err != nil {
		r.fail(fmt.Errorf("recording: %w", err))
	}
}
