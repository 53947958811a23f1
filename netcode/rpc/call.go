package rpc

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Generated is satisfied by a pointer to each message type that duskgen writes.
type Generated[T any] interface {
	*T
	DuskName() dusk.Name
	Encode() dusk.Message
	dusk.Unmarshaler
}

// A codec turns the argument of a call or request into its message, and back.
type codec[T any] struct {
	name       dusk.Name
	unreliable bool
	encode     func(T) dusk.Message
	decode     func(dusk.Message) (T, error)
}

func generatedCodec[T any, P Generated[T]]() codec[T] {
	// A variable that P's methods are called on has to be on the heap. One serves
	// every message, since a node is for one goroutine, and it is zero between them.
	shared := new(T)
	var zero T
	return codec[T]{
		name: P(shared).DuskName(),
		encode: func(value T) dusk.Message {
			defer func() { *shared = zero }()
			*shared = value
			return P(shared).Encode()
		},
		decode: func(m dusk.Message) (T, error) {
			defer func() { *shared = zero }()
			err := P(shared).UnmarshalDusk(m)
			return *shared, err
		},
	}
}

func plainCodec(name dusk.Name, mode link.Mode) codec[dusk.Message] {
	return codec[dusk.Message]{
		name:       name,
		unreliable: mode != link.Reliable,
		encode: func(m dusk.Message) dusk.Message {
			if m.Err() == nil && m.Name() != name {
				return dusk.Invalid(fmt.Errorf("it was given message %d", m.Name()))
			}
			return m
		},
		decode: func(m dusk.Message) (dusk.Message, error) { return m, m.Err() },
	}
}

// A Call is something that the authority makes happen on every node.
type Call[T any] struct {
	node  *Node
	codec codec[T]
	body  func(T)
}

// Define returns the call whose argument is the message T. Every node defines it alike:
//
//	kill := rpc.Define(node, func(m game.MsgKill) { … })
//
// It panics if the node has that call already, or if the schema says that only a
// client sends T.
func Define[T any, P Generated[T]](n *Node, body func(T)) *Call[T] {
	return define(n, generatedCodec[T, P](), body)
}

// DefineName is [Define] for messages that have no generated type, such as those of
// package replica. Any mode but [link.Reliable] makes the call unreliable.
func DefineName(n *Node, name dusk.Name, mode link.Mode, body func(dusk.Message)) *Call[dusk.Message] {
	return define(n, plainCodec(name, mode), body)
}

func define[T any](n *Node, codec codec[T], body func(T)) *Call[T] {
	unreliable := n.claim(codec.name, schema.FromServer, n.calls[codec.name] != nil)
	codec.unreliable = codec.unreliable || unreliable
	c := &Call[T]{n, codec, body}
	n.calls[codec.name] = func(m dusk.Message) error {
		value, err := codec.decode(m)
		if err == nil {
			c.run(value)
		}
		return err
	}
	return c
}

// Run makes the call. The authority sends it to its followers and runs the body. A
// follower does nothing: it runs the body when the call arrives.
//
// Inside the body of any call, Run just runs this body, on every node, and sends nothing.
// So a body must make the same calls everywhere: let its argument decide them, and not
// what only the authority knows.
//
// The authority's body gets the argument as the followers decode it, rounded to the
// schema's steps. If that can't be encoded or sent, no node runs the call, and
// [Options.OnError] hears why.
func (c *Call[T]) Run(value T) { c.runOn(everyone, value) }

// RunOn is [Call.Run] for one player's node, which may be the authority's own. If that
// player has gone, it does nothing.
func (c *Call[T]) RunOn(p Peer, value T) {
	if p > Nobody {
		c.runOn(p, value)
	}
}

func (c *Call[T]) runOn(to Peer, value T) {
	n := c.node
	here := to == everyone || to == n.self
	switch {
	case n.depth > 0 && here:
		c.run(value)
	case n.depth == 0 && n.leads:
		m := c.codec.encode(value)
		err := m.Err()
		if err == nil && (to == everyone || !here) {
			err = n.network.call(to, m, c.codec.unreliable)
		}
		if err == nil && here {
			err = n.calls[c.codec.name](m)
		}
		n.report(c.codec.name, err)
	}
}

func (c *Call[T]) run(value T) {
	n := c.node
	n.depth++
	func() {
		defer func() { n.depth-- }() // a loop survives a handler's panic, so the node must too
		c.body(value)
	}()
	for n.depth == 0 && len(n.waiting) > 0 {
		request := n.waiting[0]
		n.waiting = n.waiting[1:]
		request()
	}
}

// receiveCall runs what the authority has sent. A call that n lacks is skipped.
func (n *Node) receiveCall(m dusk.Message) {
	if run := n.calls[m.Name()]; run != nil {
		n.report(m.Name(), run(m))
	}
}
