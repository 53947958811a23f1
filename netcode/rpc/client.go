package rpc

import (
	"errors"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Follow returns a node that follows whatever [session.Dial] or [session.Redial]
// connects this loop to. If that is a relay, the node may become the host.
//
// When the session ends the node has no authority, and isn't one: the loop's leave
// handlers hear why.
func Follow(loop *session.Loop, options Options) *Node {
	n := newNode(loop, options)
	c := &client{node: n}
	n.network = c
	n.client = c
	loop.OnJoin(c.join)
	loop.OnLeave(c.leave)
	for name := netwire.FirstRelay; name <= netwire.LastRelay; name++ {
		loop.HandleName(name, c.receiveRelayed)
	}
	return n
}

// Room returns the field of [session.ClientOptions.Fields] that picks a room at a relay.
// The name has up to 64 bytes. A server ignores it.
func Room(name string) dusk.Message { return dusk.String(netwire.FieldAuthRoom, name) }

// A client is the network of a node that has one session, with a server or a relay.
type client struct {
	node    *Node
	session *session.Session // nil between sessions

	inRoom          bool
	host            Peer           // Nobody until the relay has said
	savedCheckpoint []dusk.Message // the checkpoint that comes just before a promotion
	roommates       []*roommate    // oldest first
}

func (c *client) join(s *session.Session) {
	c.leave(c.session, nil)
	c.session = s
	c.inRoom = s.Welcome().Has(netwire.FieldAuthRoom)
	c.node.self = s.ID()
	if !c.inRoom {
		c.node.follow()
	}
	// Without the features, these names are free for the program's own handlers.
	if c.hasRoster() {
		c.node.loop.HandleName(relayed.MSG_RELAY_SIGNAL, c.receiveRelayed)
		c.node.loop.HandleName(relayed.MSG_RELAY_DIRECT, c.receiveRelayed)
	}
}

// has reports whether the node is in a room, and has agreed on a feature with its relay.
func (c *client) has(feature string) bool { return c.inRoom && c.session.Has(feature) }

func (c *client) leave(s *session.Session, _ error) {
	if n := c.node; s == c.session {
		for _, mate := range c.roommates {
			mate.disconnect()
		}
		*c = client{node: n}
		n.self = Nobody
		n.term = 0
		n.stepDown()
	}
}

func (c *client) receive(s *session.Session, m dusk.Message) {
	if s == c.session && !c.inRoom {
		c.node.receiveCall(m)
	}
}

func (c *client) receiveRelayed(s *session.Session, m dusk.Message) {
	if s != c.session || !c.inRoom {
		return
	}
	var err error
	switch m.Name() {
	case relayed.MSG_RELAY_FORWARD, relayed.MSG_RELAY_DATAGRAM:
		err = c.unwrap(m)
	case relayed.MSG_RELAY_HOST:
		err = c.changeHost(m)
	case relayed.MSG_RELAY_MEMBER:
		err = c.changeMember(m)
	case relayed.MSG_RELAY_SIGNAL:
		err = c.receiveSignal(m)
	case relayed.MSG_RELAY_DIRECT:
		err = c.unwrapDirect(m)
	case relayed.MSG_RELAY_CHECKPOINT:
		c.savedCheckpoint = nil
		if m.Type() == dusk.TypeList {
			c.savedCheckpoint = slices.Collect(m.Fields())
		} else {
			err = dusk.ErrType
		}
	}
	c.node.report(m.Name(), err)
}

func (c *client) receiveSignal(m dusk.Message) error {
	var signal relayed.MsgRelaySignal
	if err := signal.UnmarshalDusk(m); err != nil {
		return err
	}
	switch {
	case signal.Ask != nil:
		c.answer(*signal.Ask)
	case signal.Acquit != nil:
		c.acquit(*signal.Acquit)
	case signal.Introduce != nil:
		return c.meet(*signal.Introduce)
	}
	return nil
}

func (c *client) signal(s relayed.MsgRelaySignal) {
	c.node.report(s.DuskName(), send(c.session, s.Encode(), link.Delivery{}))
}

// unwrap skips what comes from a former host, or a member that isn't known yet: a
// datagram can overtake the message that announces the change.
func (c *client) unwrap(envelope dusk.Message) error {
	from, ok := relayed.Address(envelope)
	if !ok {
		return errors.New("the relay sent a malformed envelope")
	}
	n := c.node
	for m := range envelope.Fields() {
		switch {
		case n.isFollower(from):
			if err := c.validate(m, schema.FromClient); err != nil {
				n.Suspect(from, violationCost, err.Error())
			} else {
				request, _ := scoped.TrimUnknown(n.options.Schema, m, n.options.UnknownBytes)
				n.receiveRequest(from, request)
			}
		case !n.leads && from == c.host && from != Nobody:
			if err := c.validate(m, schema.FromServer); err != nil {
				n.Doubt(from, violationCost, err.Error())
				return err
			}
			n.receiveCall(m)
		}
	}
	return nil
}

// validate does for a wrapped message what a session does for a bare one.
func (c *client) validate(m dusk.Message, from schema.Direction) (err error) {
	if s := c.node.options.Schema; s != nil {
		_, err = s.Validate(m, from)
	}
	return err
}

func (c *client) changeHost(m dusk.Message) error {
	var host relayed.MsgRelayHost
	if err := host.UnmarshalDusk(m); err != nil {
		return err
	}
	if former := c.node.roommate(c.host); former != nil {
		former.trust = trust{} // it has paid with its place
	}
	if c.node.leads && c.has(FeatureVotes) {
		c.signal(relayed.MsgRelaySignal{Resign: &host.Term})
	}
	checkpoint := c.savedCheckpoint
	c.host = host.ID
	c.savedCheckpoint = nil
	c.node.term = int(host.Term)
	if c.host != c.node.self {
		c.node.follow()
		return nil
	}
	var players []Player
	for _, member := range host.Members {
		players = append(players, playerOf(member))
	}
	c.node.checkpointLimit = int(host.Limit)
	c.node.lead(players, checkpoint, c.admit)
	return nil
}

func (c *client) changeMember(m dusk.Message) error {
	var member relayed.Member
	if err := member.UnmarshalDusk(m); err != nil {
		return err
	}
	n := c.node
	c.updateRoster(member)
	switch id := member.ID; {
	case !n.leads || id == n.self:
	case member.Left != nil:
		n.leave(id)
	case n.find(id) < 0:
		c.admit(id)
		n.join(playerOf(member))
	}
	return nil
}

func playerOf(m relayed.Member) Player {
	return Player{ID: m.ID, Name: m.Name, Version: int(m.Version)}
}

// admit marks the place in the host's stream from which a follower gets every call.
// Calls that were already on their way are in the state that its join sends it.
func (c *client) admit(p Peer) {
	if p != c.node.self {
		c.decide(relayed.MsgRelayVerdict{ID: p, Admit: &struct{}{}})
	}
}

func (c *client) suspect(p Peer, cost float64, why string) {
	c.decide(relayed.MsgRelayVerdict{ID: p, Suspect: &relayed.Offence{Cost: float32(min(cost, 1000)), Why: clip(why)}})
}

func (c *client) drop(p Peer, reason string) {
	c.decide(relayed.MsgRelayVerdict{ID: p, Drop: new(clip(reason))})
}

func (c *client) decide(v relayed.MsgRelayVerdict) {
	c.node.report(v.DuskName(), send(c.session, v.Encode(), link.Delivery{}))
}

// clip returns as much of text as a verdict holds.
func clip(text string) string {
	const most, header = 200, 4
	text = text[:min(len(text), most)]
	for {
		// On the wire some characters are longer.
		text = strings.ToValidUTF8(text, "")
		if len(dusk.String(0, text).Wire()) <= header+most {
			return text
		}
		text = text[:len(text)-1]
	}
}

func (c *client) call(to Peer, m dusk.Message, unreliable bool) error {
	if to == everyone && len(c.node.players) == 1 || to != everyone && !c.node.isFollower(to) {
		return nil
	}
	return send(c.session, relayed.Wrap(to, m, unreliable), secretDelivery(unreliable))
}

func (c *client) request(m dusk.Message, unreliable bool) error {
	switch {
	case !c.inRoom:
		return send(c.session, m, delivery(unreliable))
	case c.host == Nobody:
		return nil
	}
	return send(c.session, relayed.Wrap(c.host, m, unreliable), secretDelivery(unreliable))
}

func (c *client) checkpoint(m dusk.Message) error { return send(c.session, m, secretDelivery(false)) }

// secretDelivery is the delivery of a game's wrapped messages, any of which may hold a secret.
func secretDelivery(unreliable bool) link.Delivery {
	d := delivery(unreliable)
	d.Secret = true
	return d
}
