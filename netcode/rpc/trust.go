package rpc

import (
	"math"
	"time"

	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
)

// How a member's score for another moves, in points.
const (
	fullTrust     = 100
	gainPerSecond = 0.5
	fastFall      = 50 // recent losses of this much start a vote
	fadePerSecond = 5  // how fast a loss stops being recent
	enoughToAgree = 30 // of losses that the member has seen for itself
)

// accuseEvery paces a member's accusations while a score stays low.
const accuseEvery = time.Second

// A trust is what one member thinks of another. The zero value is full trust.
//
// A vote that fails sets the score to the voters' average, which a liar can drag down. So
// the losses that this member saw are counted apart, and only those make it agree.
type trust struct {
	lost      float64 // the score is fullTrust less this
	witnessed float64 // no average raises it
	recent    float64
	at        time.Time // when those three held
	why       string
	accusedAt time.Time
}

func (t *trust) advance() {
	now := time.Now()
	elapsed := now.Sub(t.at).Seconds()
	t.lost = max(t.lost-elapsed*gainPerSecond, 0)
	t.witnessed = max(t.witnessed-elapsed*gainPerSecond, 0)
	t.recent = max(t.recent-elapsed*fadePerSecond, 0)
	t.at = now
}

// Doubt reports that another member of the room, who may be the host, was seen to break
// the game's rules. It lowers this node's score for p, which starts at 100 and regains a
// point every 2 seconds.
//
// When the score runs out, or falls by 50 in a short time, the relay asks the rest of the
// room. Each agrees if its own doubts have lately come to 30. If more than half of the room
// agrees, p is dropped, or as the host replaced. If not, their scores for p become the average.
//
// So report what all members can see, and let lag cost little or nothing. Without
// [FeatureVotes], Doubt does nothing.
func (n *Node) Doubt(p Peer, cost float64, why string) {
	mate := n.roommate(p)
	if mate == nil || !(cost > 0) || !n.client.has(FeatureVotes) {
		return
	}
	t := &mate.trust
	t.advance()
	t.lost = min(t.lost+cost, fullTrust)
	t.witnessed = min(t.witnessed+cost, fullTrust)
	t.recent = min(t.recent+cost, fullTrust)
	t.why = why
	low := t.lost == fullTrust || t.recent >= fastFall
	if low && t.witnessed >= enoughToAgree && time.Since(t.accusedAt) >= accuseEvery {
		t.accusedAt = time.Now()
		n.client.signal(relayed.MsgRelaySignal{Accuse: mate.ballot()})
	}
}

// Trust returns this node's score for another member, from 0 to 100. It is 0 for one who
// isn't among [Node.Members].
func (n *Node) Trust(p Peer) float64 {
	mate := n.roommate(p)
	if mate == nil {
		return 0
	}
	mate.trust.advance()
	return fullTrust - mate.trust.lost
}

func (mate *roommate) ballot() *relayed.Ballot {
	t := &mate.trust
	t.advance()
	return &relayed.Ballot{
		Accused: mate.ID,
		Term:    int32(mate.client.node.term),
		Score:   int32(math.Round(fullTrust - t.lost)),
		Agrees:  t.witnessed >= enoughToAgree,
		Why:     clip(t.why),
	}
}

func (c *client) answer(accused Peer) {
	if mate := c.node.roommate(accused); mate != nil {
		c.signal(relayed.MsgRelaySignal{Answer: mate.ballot()})
	}
}

func (c *client) acquit(a relayed.Acquittal) {
	if mate := c.node.roommate(a.Accused); mate != nil {
		t := &mate.trust
		t.advance()
		t.lost = fullTrust - min(max(float64(a.Score), 0), fullTrust)
		t.witnessed = min(t.witnessed, t.lost)
		t.recent = 0
	}
}
