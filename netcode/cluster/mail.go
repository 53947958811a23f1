package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	maxMessage = 64 << 10
	// maxWaiting bounds the bytes that wait for one listener's loop, each message counted
	// with waitingOverhead.
	maxWaiting      = 1 << 20
	waitingOverhead = 128
)

// An Address says whom a message is for. A name may be any text, and matches only itself.
type Address struct{ class, name string }

const roomMail = "to-room"

// Player is the address of the sessions with this [session.Session.Player].
func Player(name string) Address { return Address{"to-player", name} }

// Room is the address of a room. Only the node that is sure to have it gets its messages.
func Room(name string) Address { return Address{roomMail, name} }

// Topic is an address for any number of listeners, such as a guild's chat.
func Topic(name string) Address { return Address{"to-topic", name} }

func (a Address) subject(message dusk.Name) string {
	return fmt.Sprintf("%s.%d", directory.Name(a.class, a.name), message)
}

// Send takes a message of up to 64 KiB to those who [Listen] for its type at an address, on
// any node, this one too. It never waits. The message arrives once or not at all, and nil
// doesn't say which. Those from one node to one listener keep their order.
//
// The error is [ErrUnavailable], or says how the message breaks the server's schema.
func Send[T dusk.Encodable](n *Node, to Address, value T) error {
	m := dusk.Encode(value)
	switch err := n.post.validate(m); {
	case err != nil:
		return err
	case to.class == "":
		return errors.New("cluster: the address is empty")
	case !n.lease.InTouch():
		return ErrUnavailable
	}
	return n.engine.Publish(to.subject(m.Name()), []byte(m.Wire()))
}

// Listen has f run on the receiver's loop for each message of type T that is sent to an address:
//
//	cluster.Listen(node, cluster.Player(s.Player()), s, func(m game.MsgWhisper) { session.Send(s, m) })
//
// The receiver is a session, a room or a loop. Listening ends with a session or a room, or when
// stop is called. A message that breaks the server's schema is dropped and logged, as are those
// for a receiver that has 1 MiB waiting.
func Listen[T any, P interface {
	*T
	DuskName() dusk.Name
	dusk.Unmarshaler
}](n *Node, at Address, receiver interface{ Do(func()) }, f func(T)) (stop func()) {
	ctx, stop := context.WithCancel(n.ctx)
	l := &listener{do: receiver.Do, handle: func(m dusk.Message) {
		if ctx.Err() != nil {
			return
		}
		var value T
		if err := P(&value).UnmarshalDusk(m); err != nil {
			n.post.drop(err)
			return
		}
		f(value)
	}}
	name := P(new(T)).DuskName()
	n.post.add(at, name, l)

	var ended <-chan struct{}
	if mortal, ok := receiver.(interface{ Done() <-chan struct{} }); ok {
		ended = mortal.Done()
	}
	go func() {
		select {
		case <-ended:
			stop()
		case <-ctx.Done():
		}
		n.post.remove(at.subject(name), l)
	}()
	return stop
}

// A postOffice has one subscription for each address and type of message, however many listen.
type postOffice struct {
	node    *Node
	dropped atomic.Uint64

	mu    sync.Mutex
	boxes map[string]*mailbox // by subject
}

type mailbox struct {
	listeners map[*listener]struct{}
	stop      func()
}

type listener struct {
	do      func(func())
	handle  func(dusk.Message)
	waiting atomic.Int64
}

func (p *postOffice) add(at Address, name dusk.Name, l *listener) {
	p.mu.Lock()
	defer p.mu.Unlock()
	subject := at.subject(name)
	box := p.boxes[subject]
	if box == nil {
		box = &mailbox{listeners: make(map[*listener]struct{})}
		box.stop = p.node.engine.Subscribe(subject, func(data []byte, _ func([]byte)) { p.receive(at, name, box, data) })
		p.boxes[subject] = box
	}
	box.listeners[l] = struct{}{}
}

func (p *postOffice) remove(subject string, l *listener) {
	p.mu.Lock()
	defer p.mu.Unlock()
	box := p.boxes[subject]
	delete(box.listeners, l)
	if len(box.listeners) == 0 {
		box.stop()
		delete(p.boxes, subject)
	}
}

func (p *postOffice) receive(at Address, name dusk.Name, box *mailbox, data []byte) {
	if at.class == roomMail {
		if _, held := p.node.claims.Fence(at.name); !held {
			return
		}
	}
	m, _ := dusk.Parse(data) // validate finds its error
	err := p.validate(m)
	if err == nil && m.Name() != name {
		err = fmt.Errorf("cluster: message %d has come as message %d", m.Name(), name)
	}
	if err != nil {
		p.drop(err)
		return
	}

	p.mu.Lock()
	listeners := slices.Collect(maps.Keys(box.listeners))
	p.mu.Unlock()
	size := int64(len(data) + waitingOverhead)
	for _, l := range listeners {
		if l.waiting.Load()+size > maxWaiting {
			p.drop(errors.New("cluster: the receiver's loop is behind"))
			continue
		}
		l.waiting.Add(size)
		l.do(func() {
			l.waiting.Add(-size)
			l.handle(m)
		})
	}
}

// validate takes a message of either direction, since a node may pass on a client's.
func (p *postOffice) validate(m dusk.Message) error {
	if err := m.Err(); err != nil {
		return err
	}
	if size := len(m.Wire()); size > maxMessage {
		return fmt.Errorf("cluster: %w: a message of %d bytes, and the limit is %d", dusk.ErrTooLarge, size, maxMessage)
	}
	if s := p.node.game.Server.Schema; s != nil {
		_, err := s.Validate(m, schema.Either)
		return err
	}
	return nil
}

// drop logs only the first, second, fourth and so on.
func (p *postOffice) drop(why error) {
	count := p.dropped.Add(1)
	if bits.OnesCount64(count) == 1 {
		p.node.logger.Warn("message dropped", "error", why.Error(), "count", count)
	}
}
