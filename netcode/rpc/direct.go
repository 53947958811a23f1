package rpc

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Direct is something that one member of a room tells another, and that the host need
// not see, such as voice or a whisper. Both members need [FeatureDirect].
type Direct[T any] struct {
	node  *Node
	codec codec[T]
}

// DefineDirect returns the direct message T, whose handler runs on the member that it is
// sent to. The sender can't be forged, and is no authority: believe nothing that it says
// about the game.
//
// It panics if the node has that direct message already, or if the schema says that only
// a server sends T.
func DefineDirect[T any, P Generated[T]](n *Node, handler func(from Peer, value T)) *Direct[T] {
	codec := generatedCodec[T, P]()
	codec.unreliable = n.declare(codec.name, schema.FromClient, n.directs[codec.name] != nil)
	n.directs[codec.name] = func(from Peer, m dusk.Message) error {
		value, err := codec.decode(m)
		if err == nil {
			handler(from, value)
		}
		return err
	}
	return &Direct[T]{n, codec}
}

// Send sends a value to another member, by the [Node.Route] of the moment. Unless the
// schema marks them unreliable, direct messages to one member arrive once and in order,
// however the route changes, for as long as both stay in the room.
//
// If there is no route it does nothing. A value that is over 16 KiB, or can't be encoded,
// goes to [Options.OnError].
func (d *Direct[T]) Send(to Peer, value T) {
	m := d.codec.encode(value)
	err := checkRequest(m)
	if err == nil && d.node.Route(to) != NoRoute {
		err = d.node.roommate(to).send(m, d.codec.unreliable)
	}
	d.node.report(d.codec.name, err)
}

// A Route is how [Direct] messages get to a member.
type Route uint8

// The routes.
const (
	NoRoute  Route = iota // it isn't in the room, or one of the two lacks [FeatureDirect]
	ViaRelay              // the relay passes them on, and its operator can read them
	ViaLink               // the two have a link of their own
)

// Route returns how direct messages get to p just now.
func (n *Node) Route(p Peer) Route {
	switch mate := n.roommate(p); {
	case mate == nil || !mate.reachable:
		return NoRoute
	case mate.link == nil:
		return ViaRelay
	}
	return ViaLink
}

// Consent lets the relay tell another member this node's address, or withdraws that. Once
// both have consented the relay introduces them, and they try for a link of their own: again
// every 30 seconds, while they have none. Withdrawing ends the link.
//
// It does nothing unless the session's link can [link.Link.Meet], which takes QUIC with
// the option Meet.
func (n *Node) Consent(p Peer, given bool) {
	if n.Route(p) == NoRoute {
		return
	}
	mate := n.roommate(p)
	if _, canMeet := n.client.session.Link().Pin(); !canMeet || mate.consented == given {
		return
	}
	mate.consented = given
	mate.fallBack()
	mate.sendConsent()
}

// unwrapDirect takes a direct message from the relay. It skips one whose sender isn't known
// yet: a datagram can overtake the news.
func (c *client) unwrapDirect(envelope dusk.Message) error {
	from, inner, ok := relayed.Open(envelope)
	if !ok {
		return errEnvelope
	}
	if c.node.Route(from) != NoRoute {
		c.node.roommate(from).receive(inner)
	}
	return nil
}

// handle runs the handler of a direct message. A name that the node lacks is skipped.
func (mate *roommate) handle(m dusk.Message) {
	n := mate.client.node
	handler := n.directs[m.Name()]
	if handler == nil {
		return
	}
	err := mate.client.validate(m, schema.FromClient)
	if err == nil {
		trimmed, _ := scoped.TrimUnknown(n.options.Schema, m, n.options.UnknownBytes)
		err = handler(mate.ID, trimmed)
	}
	if err != nil {
		n.Doubt(mate.ID, violationCost, fmt.Sprintf("%s: %v", n.symbol(m.Name()), err))
	}
}
