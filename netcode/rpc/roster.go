package rpc

import (
	"slices"

	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
)

// The features of a room. Each is on for a member if it is in that member's
// [session.ClientOptions.Features], and in the relay's [session.ServerOptions.Features].
const (
	// FeatureVotes has the members check each other: see [Node.Doubt].
	FeatureVotes = "relay-votes"
	// FeatureDirect lets a member send [Direct] messages, and be sent them. It reveals no
	// address: that takes [Node.Consent].
	FeatureDirect = "relay-direct"
)

// needsRoster reports whether a member with this feature is told who else is in its room.
func needsRoster(feature string) bool { return feature == FeatureVotes || feature == FeatureDirect }

func (c *client) hasRoster() bool { return c.has(FeatureVotes) || c.has(FeatureDirect) }

// A roommate is another member of a client's room.
type roommate struct {
	Player
	client *client
	trust  trust
	path
}

// Host returns the host of this node's room, which may be itself, or else [Nobody].
func (n *Node) Host() Peer {
	if n.client == nil {
		return Nobody
	}
	return n.client.host
}

// Members returns the others in this node's room, in the order of their coming. It knows
// of none without [FeatureVotes] or [FeatureDirect].
func (n *Node) Members() []Player {
	var members []Player
	for _, mate := range n.roommates() {
		members = append(members, mate.Player)
	}
	return members
}

// OnMember adds a function to run for each who is added to [Node.Members].
func (n *Node) OnMember(f func(Player)) { n.onMember = append(n.onMember, f) }

func (n *Node) roommates() []*roommate {
	if n.client == nil {
		return nil
	}
	return n.client.roommates
}

func (n *Node) roommate(p Peer) *roommate {
	for _, mate := range n.roommates() {
		if mate.ID == p {
			return mate
		}
	}
	return nil
}

func (c *client) updateRoster(member relayed.Member) {
	switch known := c.node.roommate(member.ID); {
	case !c.hasRoster() || member.ID == c.node.self:
	case known != nil && member.Left != nil:
		known.disconnect()
		c.roommates = slices.DeleteFunc(c.roommates, func(mate *roommate) bool { return mate == known })
	case known == nil && member.Left == nil:
		mate := &roommate{Player: playerOf(member), client: c}
		mate.reachable = member.Direct != nil && c.has(FeatureDirect)
		c.roommates = append(c.roommates, mate)
		announce(c.node.onMember, mate.Player)
	}
}
