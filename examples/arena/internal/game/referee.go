package game

import (
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/rpc"
)

// The costs are for each tick in which the fault is seen. A hiccup in the network lasts
// a few ticks, and it takes a second or two of either fault to start a vote.
const (
	speedingCost = 3
	stallingCost = 1

	// speedSlack is how far a ship may get ahead of its top speed: a second's flight,
	// since updates can arrive in a bunch.
	speedSlack = rules.TopSpeed * float64(time.Second/rules.Tick)
)

// A referee is what a follower in a room has seen of its host. The player reports each
// fault to the node, and the relay replaces a host that most of the room doubts.
type referee struct {
	host  rpc.Peer
	since time.Time // when it became the host

	ship   replica.ID // the host's, or 0 while that is out of sight
	at     rules.Vector
	seen   time.Time
	excess float64 // how much further the ship has lately flown than it can
}

// hostWasVotedOut reports, at a change of host, whether the former one is still in the room.
func (p *player) hostWasVotedOut() bool {
	former := p.referee.host
	isFormer := func(member rpc.Player) bool { return member.ID == former }
	return p.node.Term() > 0 && (former == p.node.Self() || slices.ContainsFunc(p.node.Members(), isFormer))
}

func (p *player) checkHost() {
	if p.node.Term() == 0 || p.node.Leads() {
		return
	}
	if p.hostIsStalling() {
		p.node.Doubt(p.referee.host, stallingCost, "it has stopped ticking")
	}
	for e := range p.mirror.Ships.All() {
		if e.Owner() != p.referee.host {
			continue
		}
		p.referee.track(e.ID(), rules.At(e.Get().X, e.Get().Y))
		if p.referee.excess == speedSlack {
			p.node.Doubt(p.referee.host, speedingCost, "its ship is too fast")
		}
		return
	}
	p.referee.ship = 0
}

// hostIsStalling reports whether the relay has been heard from well after the host last was.
// If both are silent, the fault may be the relay's or this player's own.
func (p *player) hostIsStalling() bool {
	c := p.connection
	return c != nil && c.lastMessage.Sub(p.lastUpdate) > stallTime && c.lastMessage.Sub(p.referee.since) > stallTime
}

// track adds the ship's latest move to the excess, and takes off what the rules allow in
// that time. It goes by this machine's clock, since the host could run its own fast.
func (r *referee) track(ship replica.ID, at rules.Vector) {
	allowed := rules.TopSpeed * time.Since(r.seen).Seconds() / rules.Tick.Seconds()
	if ship == r.ship {
		r.excess = min(max(r.excess+at.Distance(r.at)-allowed, 0), speedSlack)
	} else {
		r.excess = 0
	}
	r.ship = ship
	r.at = at
	r.seen = time.Now()
}
