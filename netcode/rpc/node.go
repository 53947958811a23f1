package rpc

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Peer is the id of a player's node: its [session.Session.ID], or 1 offline. It is
// above zero. Package replica's Peer is the same type.
type Peer = int64

// Nobody is the id of a node that has no player: a server, or a follower that isn't connected.
const Nobody Peer = 0

const everyone Peer = relayed.Everyone

// violationCost is the trust that a bad request costs: as much as a message that breaks the schema.
const violationCost = 10

// tooLargeReason is for a follower whose link takes less than the others' do.
const tooLargeReason = "The game sent a message that is too large for your connection."

// A Player is all that an authority learns of a peer. It has no address.
type Player struct {
	ID      Peer
	Name    string // as it logged in; two players may have the same
	Version int    // of its program; 0 offline
}

// Options configure a [Node]. The zero value is ready.
type Options struct {
	// Schema says which calls and requests are unreliable, and who may send each.
	Schema *schema.Schema
	// UnknownBytes is [session.Limits.UnknownBytes] for the requests that reach a host
	// through a relay: 1 KiB. On a server it is the sessions' limit that counts.
	UnknownBytes int
	// OnError hears of what no caller can be told: an argument that can't be encoded
	// or sent, or a call that can't be decoded. By default that goes to [slog.Default].
	OnError func(error)
}

// A Node is one program's place in a game. It belongs to the goroutine that drives
// its loop, and takes all of that loop's sessions for its own.
type Node struct {
	loop    *session.Loop
	options Options
	network network
	client  *client // the network, if the node is from Follow

	self            Peer
	leads           bool
	term            int
	checkpointLimit int // 0 unless it is a host
	players         []Player

	calls    [256]func(dusk.Message) error
	requests [256]func(Peer, dusk.Message) error
	directs  [256]func(Peer, dusk.Message) error
	depth    int      // bodies that are running
	waiting  []func() // the authority's own requests, until the bodies end

	onLead   []func([]dusk.Message)
	onFollow []func()
	onJoin   []func(Player)
	onLeave  []func(Player)
	onMember []func(Player)
}

// A network is how a node reaches the others. Only an authority uses any method
// but request and receive.
type network interface {
	call(to Peer, m dusk.Message, unreliable bool) error
	request(m dusk.Message, unreliable bool) error
	receive(*session.Session, dusk.Message)
	suspect(p Peer, cost float64, why string)
	drop(p Peer, reason string)
	checkpoint(dusk.Message) error
}

func newNode(loop *session.Loop, options Options) *Node {
	if options.OnError == nil {
		options.OnError = func(err error) { slog.Error("call failed", slog.String("error", err.Error())) }
	}
	setDefault(&options.UnknownBytes, scoped.DefaultUnknownBytes)
	return &Node{loop: loop, options: options}
}

// Offline returns an authority whose only player is its own. It has no sockets: the
// loop just runs its OnLead and OnJoin functions.
func Offline(loop *session.Loop, player string, options Options) *Node {
	n := newNode(loop, options)
	n.network = &server{node: n}
	n.self = 1
	n.leads = true
	loop.Do(func() { n.lead([]Player{{ID: n.self, Name: player}}, nil, func(Peer) {}) })
	return n
}

// Self returns the id of this node's own player.
func (n *Node) Self() Peer { return n.self }

// Leads reports whether this node is the authority just now.
func (n *Node) Leads() bool { return n.leads }

// Term counts the hosts that this node's room has had, the present one too. Outside a
// room it is 0.
func (n *Node) Term() int { return n.term }

// Players returns the authority's players, its own among them, oldest first. A
// follower knows of none: see [Node.Members].
func (n *Node) Players() []Player { return slices.Clone(n.players) }

// OnLead adds a function to run when this node becomes the authority. The checkpoint
// is the last that a former host left, or empty in a new game. [Node.Players] already
// says who is still there, and a join follows for each of them.
func (n *Node) OnLead(f func(checkpoint []dusk.Message)) { n.onLead = append(n.onLead, f) }

// OnFollow adds a function to run when this node has a new authority to follow, before
// any call from it. What a former authority said after its last checkpoint no longer holds.
func (n *Node) OnFollow(f func()) { n.onFollow = append(n.onFollow, f) }

// OnJoin adds a function for the authority to run when a player comes. That player gets
// every call from here on and none from before, so this is where to tell it the state.
func (n *Node) OnJoin(f func(Player)) { n.onJoin = append(n.onJoin, f) }

// OnLeave adds a function for the authority to run when a player has gone.
func (n *Node) OnLeave(f func(Player)) { n.onLeave = append(n.onLeave, f) }

// Suspect is [session.Session.Suspect] for one of the authority's followers. In a room
// the relay keeps the score, so it outlasts a change of host.
func (n *Node) Suspect(p Peer, cost float64, why string) {
	if n.isFollower(p) && cost > 0 {
		n.network.suspect(p, cost, why)
	}
}

// Drop sends away one of the authority's followers, and tells it why. Its leave comes later.
func (n *Node) Drop(p Peer, reason string) {
	if n.isFollower(p) {
		n.network.drop(p, reason)
	}
}

// Checkpoint leaves a host's state with the relay, in place of the last, for the OnLead
// functions of its successor. Past [Node.CheckpointLimit] the error wraps
// [dusk.ErrTooLarge], and the last one stays. Any other node does nothing.
func (n *Node) Checkpoint(state ...dusk.Message) error {
	if n.checkpointLimit == 0 {
		return nil
	}
	m := dusk.List(relayed.MSG_RELAY_CHECKPOINT, state...)
	if size := stateSize(m); size > n.checkpointLimit {
		return fmt.Errorf("rpc: %w: a checkpoint of %d bytes, and the relay keeps %d", dusk.ErrTooLarge, size, n.checkpointLimit)
	}
	return n.network.checkpoint(m)
}

// CheckpointLimit returns how many bytes of messages the relay keeps for this node, which
// is 0 unless it is the host of a room.
func (n *Node) CheckpointLimit() int { return n.checkpointLimit }

// stateSize returns the bytes of the messages in a checkpoint.
func stateSize(checkpoint dusk.Message) int {
	const listHeader = 4
	return len(checkpoint.Wire()) - listHeader
}

func (n *Node) find(p Peer) int {
	return slices.IndexFunc(n.players, func(q Player) bool { return q.ID == p })
}

func (n *Node) isFollower(p Peer) bool { return p != n.self && n.find(p) >= 0 }

// lead makes n the authority over players, and calls admit just before each one's join.
func (n *Node) lead(players []Player, checkpoint []dusk.Message, admit func(Peer)) {
	n.leads = true
	n.players = players
	for _, f := range n.onLead {
		f(checkpoint)
	}
	for _, p := range players {
		admit(p.ID)
		announce(n.onJoin, p)
	}
}

// stepDown drops what only an authority has.
func (n *Node) stepDown() {
	n.leads = false
	n.players = nil
	n.checkpointLimit = 0
}

func (n *Node) follow() {
	n.stepDown()
	for _, f := range n.onFollow {
		f()
	}
}

func (n *Node) join(p Player) {
	n.players = append(n.players, p)
	announce(n.onJoin, p)
}

func (n *Node) leave(id Peer) {
	if i := n.find(id); i >= 0 {
		p := n.players[i]
		n.players = slices.Delete(n.players, i, i+1)
		announce(n.onLeave, p)
	}
}

func announce(to []func(Player), p Player) {
	for _, f := range to {
		f(p)
	}
}

// claim declares a name, and has the loop give n its messages.
func (n *Node) claim(name dusk.Name, from schema.Direction, taken bool) (unreliable bool) {
	unreliable = n.declare(name, from, taken)
	n.loop.HandleName(name, n.network.receive)
	return unreliable
}

// declare panics unless the game may use a name, and reports whether the schema marks its
// messages unreliable.
func (n *Node) declare(name dusk.Name, from schema.Direction, taken bool) (unreliable bool) {
	switch {
	case taken:
		panic(fmt.Sprintf("rpc: %s is defined twice", n.symbol(name)))
	case netwire.FirstRelay <= name && name <= netwire.LastRelay:
		panic(fmt.Sprintf("rpc: message %d belongs to the relay", name))
	}
	if s := n.options.Schema; s != nil && s.Message(name, schema.Either) != nil {
		declared := s.Message(name, from)
		if declared == nil {
			panic(fmt.Sprintf("rpc: the schema doesn't let the %v send %s", from, n.symbol(name)))
		}
		unreliable = declared.Unreliable
	}
	return unreliable
}

func (n *Node) symbol(name dusk.Name) string {
	symbol := ""
	if s := n.options.Schema; s != nil && s.Message(name, schema.Either) != nil {
		symbol = s.Message(name, schema.Either).Symbol
	}
	return cmp.Or(symbol, fmt.Sprint("message ", uint8(name)))
}

func (n *Node) report(name dusk.Name, err error) {
	if err != nil {
		n.options.OnError(fmt.Errorf("rpc: %s: %w", n.symbol(name), err))
	}
}

// A sender is a session, or a direct link.
type sender interface {
	SendWith(dusk.Message, link.Delivery) error
}

// send gives m to s. What no datagram holds goes reliably, and it is no error if s has
// ended, since the loop will hear of that.
func send(s sender, m dusk.Message, d link.Delivery) error {
	err := s.SendWith(m, d)
	if d.Mode != link.Reliable && errors.Is(err, dusk.ErrTooLarge) {
		d.Mode = link.Reliable
		err = s.SendWith(m, d)
	}
	if errors.Is(err, link.ErrClosed) || errors.Is(err, session.ErrUnsupported) {
		return nil
	}
	return err
}

func delivery(unreliable bool) link.Delivery {
	if unreliable {
		return link.Delivery{Mode: link.Unreliable}
	}
	return link.Delivery{}
}
