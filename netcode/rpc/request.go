package rpc

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxRequest keeps a follower from filling its host's queue at the relay. It holds in
// every mode, so that a game that works offline works in a room.
const maxRequest = 16 << 10

// A Request is something that a player asks of the authority.
type Request[T any] struct {
	node  *Node
	codec codec[T]
}

// Accept returns the request whose argument is the message T. Only the authority runs
// the handler, and from can't be forged. To grant the request, the handler makes a call,
// perhaps of the same message:
//
//	ask := rpc.Accept(node, func(from rpc.Peer, m game.MsgSay) error {
//		m.Speaker = from
//		say.Run(m)
//		return nil
//	})
//
// An error means that no honest player would have asked, and costs the sender 10 points
// of trust. So does a message that has a call and no request. To decline what lag can
// explain, return nil.
//
// Accept panics if the node has that request already, or if the schema says that only a
// server sends T.
func Accept[T any, P Generated[T]](n *Node, handler func(from Peer, value T) error) *Request[T] {
	return accept(n, generatedCodec[T, P](), handler)
}

// AcceptName is to [Accept] what [DefineName] is to [Define].
func AcceptName(n *Node, name dusk.Name, mode link.Mode, handler func(from Peer, m dusk.Message) error) *Request[dusk.Message] {
	return accept(n, plainCodec(name, mode), handler)
}

func accept[T any](n *Node, codec codec[T], handler func(Peer, T) error) *Request[T] {
	unreliable := n.claim(codec.name, schema.FromClient, n.requests[codec.name] != nil)
	codec.unreliable = codec.unreliable || unreliable
	n.requests[codec.name] = func(from Peer, m dusk.Message) error {
		value, err := codec.decode(m)
		if err != nil {
			return err
		}
		return handler(from, value)
	}
	return &Request[T]{n, codec}
}

// Send makes the request for this node's own player. On the authority it runs the
// handler: at once, or inside a call's body, when that has ended.
//
// A node with no player does nothing, and a request on its way to a host that leaves
// is lost. One that is over 16 KiB, or can't be encoded, goes to [Options.OnError].
func (r *Request[T]) Send(value T) {
	n := r.node
	name := r.codec.name
	m := r.codec.encode(value)
	switch err := checkRequest(m); {
	case err != nil:
		n.report(name, err)
	case n.self == Nobody:
	case !n.leads:
		n.report(name, n.network.request(m, r.codec.unreliable))
	case n.depth > 0:
		// The followers don't run the handler, so its calls must be sent, and after this one.
		n.waiting = append(n.waiting, func() { n.report(name, n.requests[name](n.self, m)) })
	default:
		n.report(name, n.requests[name](n.self, m))
	}
}

func checkRequest(m dusk.Message) error {
	if size := len(m.Wire()); size > maxRequest {
		return fmt.Errorf("%w: a request of %d bytes, and the limit is %d", dusk.ErrTooLarge, size, maxRequest)
	}
	return m.Err()
}

// receiveRequest handles what a follower has sent. A name that n lacks is skipped.
func (n *Node) receiveRequest(from Peer, m dusk.Message) {
	name := m.Name()
	err := checkRequest(m)
	switch {
	case err != nil:
	case n.requests[name] != nil:
		err = n.requests[name](from, m)
	case n.calls[name] != nil:
		err = fmt.Errorf("%w: only the authority makes this call", schema.ErrDirection)
	}
	if err != nil {
		n.Suspect(from, violationCost, fmt.Sprintf("%s: %v", n.symbol(name), err))
	}
}
