package rpc

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	// voteTime is how long a vote waits for ballots, and how long a member waits before
	// it can start another on the same member.
	voteTime = 5 * time.Second
	// maxHeld bounds the punishments that wait for the end of a vote on the host.
	maxHeld = 1024

	votedOutReason = "The other players have voted you out."
)

// A vote is the relay's question to a room: should one of its members go?
//
// The size of the room and the voters are fixed when it opens, so nobody sways it by
// coming or going. Everyone counts toward the size. The accused, newcomers, members
// without the feature and those who don't answer thus count as against.
type vote struct {
	accused *member
	why     string
	size    int
	voters  []*member
	ballots map[*member]relayed.Ballot
	timer   *time.Timer
	held    []func() // see punish
}

func (m *member) mayVote() bool {
	return m.session.Has(FeatureVotes) && time.Since(m.enteredAt) >= m.room.relay.options.VotingAge
}

// samePerson reports whether two members share an account, or an address as a session's
// limits count them: one of IPv4, or a /64 of IPv6, and never loopback.
func samePerson(a, b *member) bool {
	if a.room.relay.options.Server.Login != nil && a.Name == b.Name {
		return true
	}
	address := a.session.Link().RemoteAddr().Addr()
	network, err := address.Prefix(min(address.BitLen(), 64))
	return err == nil && !address.IsLoopback() && network.Contains(b.session.Link().RemoteAddr().Addr())
}

// accusedBy returns whom m's ballot is on, or nil if it doesn't count. One from an earlier
// term may be on a host that has paid already.
func (m *member) accusedBy(b relayed.Ballot) *member {
	accused := m.room.find(b.Accused)
	if accused == m || b.Term != m.room.term || !m.mayVote() {
		return nil
	}
	return accused
}

// accuse opens a vote unless one is open, and casts m's ballot in it.
func (m *member) accuse(b relayed.Ballot) {
	accused := m.accusedBy(b)
	if accused != nil && accused.vote == nil && time.Since(m.toward(accused).accusedAt) >= voteTime {
		m.toward(accused).accusedAt = time.Now()
		m.room.openVote(m, accused, b.Why)
	}
	m.cast(b)
}

func (r *room) openVote(accuser, accused *member, why string) {
	v := &vote{accused: accused, why: clip(why), size: len(r.members), ballots: make(map[*member]relayed.Ballot)}
	accused.vote = v
	for _, m := range r.members {
		if m == accused || !m.mayVote() {
			continue
		}
		v.voters = append(v.voters, m)
		if m != accuser {
			session.Send(m.session, relayed.MsgRelaySignal{Ask: &accused.ID})
		}
	}
	v.timer = time.AfterFunc(voteTime, func() {
		r.relay.loop.Do(func() {
			if accused.vote == v {
				v.acquit()
			}
		})
	})
}

// cast counts m's ballot, in place of any earlier one.
func (m *member) cast(b relayed.Ballot) {
	accused := m.accusedBy(b)
	if accused == nil || accused.vote == nil || !slices.Contains(accused.vote.voters, m) {
		return
	}
	v := accused.vote
	v.ballots[m] = b
	switch {
	case 2*v.agreeing() > v.size:
		v.convict()
	case len(v.ballots) == len(v.voters):
		v.acquit()
	}
}

// agreeing counts the people who agree.
func (v *vote) agreeing() int {
	var people []*member
	for _, m := range v.voters {
		counted := slices.ContainsFunc(people, func(other *member) bool { return samePerson(m, other) })
		if v.ballots[m].Agrees && !counted {
			people = append(people, m)
		}
	}
	return len(people)
}

func (m *member) endVote() {
	if m.vote != nil {
		m.vote.timer.Stop()
		m.vote = nil
	}
}

func (v *vote) log(outcome string) {
	r := v.accused.room
	cmp.Or(r.relay.options.Server.Logger, slog.Default()).Info(outcome,
		slog.String("room", r.name), slog.String("player", v.accused.Name), slog.String("why", v.why),
		slog.Int("agreed", v.agreeing()), slog.Int("members", v.size))
}

func (v *vote) acquit() {
	v.log("vote failed")
	v.accused.endVote()
	var sum int32
	for _, b := range v.ballots {
		sum += min(max(b.Score, 0), fullTrust)
	}
	acquittal := &relayed.Acquittal{Accused: v.accused.ID, Score: sum / int32(len(v.ballots))}
	for _, m := range v.voters {
		session.Send(m.session, relayed.MsgRelaySignal{Acquit: acquittal})
	}
	for _, punishment := range v.held {
		punishment()
	}
}

// convict drops a follower, and makes a host the youngest follower. A host without the
// feature is dropped too, since it can't tell the relay where its calls end.
func (v *vote) convict() {
	v.log("vote passed")
	m := v.accused
	r := m.room
	m.endVote()
	if m.isHost() {
		r.members = append(r.members[1:], m)
		r.promote()
		m.deposedIn = r.term
		m.resigning = true
		if m.session.Has(FeatureVotes) {
			return
		}
	}
	m.session.Quit(votedOutReason)
}

// punish runs what the host m has decided against a follower. If that one is voting on m,
// it waits for the vote to fail, and never runs otherwise.
func (m *member) punish(follower *member, punishment func()) {
	switch v := m.vote; {
	case v == nil || !slices.Contains(v.voters, follower):
		punishment()
	case len(v.held) < maxHeld:
		v.held = append(v.held, punishment)
	}
}
