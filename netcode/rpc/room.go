package rpc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var (
	errEnvelope = errors.New("a malformed envelope")
	errNotHost  = errors.New("only the host may do that")
)

// A room is the members of one game at a relay.
type room struct {
	relay  *relay
	name   string
	key    [sha256.Size]byte // the hash of its password
	limit  int               // of a checkpoint
	seats  int               // members, and logins that are about to be
	lastID int64
	term   int32
	door   door

	members    []*member // oldest first, so the first is the host
	checkpoint dusk.Message
}

type member struct {
	relayed.Member
	room     *room
	session  *session.Session
	entered  bool // it is past the door, and among the members
	admitted bool // by the present host
	requests *rate.Limiter
	pairs    map[*member]*pair

	enteredAt time.Time
	vote      *vote // the open vote on this member
	deposedIn int32 // the term that began when it was voted out as the host, or 0
	resigning bool  // it has been voted out, and has yet to show that it knows
}

// A pair is what the relay keeps of one member's dealings with another.
type pair struct {
	accusedAt time.Time
	pin       *[sha256.Size]byte // set from its consent until the introduction
	messages  *rate.Limiter      // of the direct ones
}

func (m *member) toward(other *member) *pair {
	if m.pairs == nil {
		m.pairs = make(map[*member]*pair)
	}
	if m.pairs[other] == nil {
		m.pairs[other] = &pair{messages: m.room.relay.newAllowance()}
	}
	return m.pairs[other]
}

func (m *member) announcement() dusk.Message { return relayed.MsgRelayMember(m.Member).Encode() }

func (m *member) isHost() bool { return m.room.members[0] == m }

func (r *room) find(id int64) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.ID == id }); i >= 0 {
		return r.members[i]
	}
	return nil
}

func (m *member) hasRoster() bool { return slices.ContainsFunc(m.session.Features(), needsRoster) }

// announce tells of m's coming or going: to the host, if there is one, and to the members
// who keep a roster.
func (r *room) announce(m, host *member) {
	for _, other := range r.members {
		if other == host || other.hasRoster() {
			other.session.Send(m.announcement())
		}
	}
}

func (r *room) enter(m *member) {
	if m.hasRoster() {
		for _, other := range r.members {
			m.session.Send(other.announcement())
		}
	}
	if len(r.members) > 0 {
		r.announce(m, r.members[0])
	}
	m.enteredAt = time.Now()
	r.members = append(r.members, m)
	if m.isHost() {
		r.promote()
		return
	}
	session.Send(m.session, relayed.MsgRelayHost{ID: r.members[0].ID, Term: r.term})
}

func (r *room) exit(m *member) {
	host := r.members[0]
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	for _, other := range r.members {
		delete(other.pairs, m)
	}
	m.endVote()
	m.Left = &struct{}{}
	r.announce(m, host)
	if m == host && len(r.members) > 0 {
		r.promote()
	}
}

// promote makes the oldest member the host.
//
// In a change of host the term goes up, and each follower is told whom to follow. The
// new host gets the last checkpoint, and then the list of members. The checkpoint stays,
// in case this host goes too before it has left its own.
//
// Calls to everyone skip a follower until the host admits it, just before running OnJoin
// for it. So the follower gets the state that OnJoin sends, and only the calls after that.
func (r *room) promote() {
	host := r.members[0]
	host.session.ForgiveRate() // much of what it sends is at its followers' asking
	r.term++
	notice := relayed.MsgRelayHost{ID: host.ID, Term: r.term}
	for _, m := range r.members[1:] {
		m.admitted = false
		session.Send(m.session, notice)
	}
	for _, m := range r.members {
		m.endVote()
		notice.Members = append(notice.Members, m.Member)
	}
	if r.checkpoint.Err() == nil {
		send(host.session, r.checkpoint, secretDelivery(false))
	}
	notice.Limit = int32(min(r.limit, 1<<31-1))
	session.Send(host.session, notice)
}

// forward passes on an envelope, with its sender's id in place of its receiver's.
func (m *member) forward(envelope dusk.Message) error {
	to, ok := relayed.Address(envelope)
	if !ok {
		return errEnvelope
	}
	d := secretDelivery(envelope.Name() == relayed.MSG_RELAY_DATAGRAM)
	if !m.isHost() {
		host, err := m.routeToHost(to, len(envelope.Wire()))
		if host != nil {
			err = send(host.session, envelope.For(m.ID), d)
		}
		return err
	}
	envelope = envelope.For(m.ID)
	for _, follower := range m.room.members[1:] {
		if follower.receives(to) {
			if err := send(follower.session, envelope, d); err != nil {
				// Its listener takes less than the host's, and it can't go on with a call missing.
				m.punish(follower, func() { follower.session.Quit(tooLargeReason) })
			}
		}
	}
	return nil
}

// receives reports whether the host's envelope with this address is for m.
func (m *member) receives(to int64) bool {
	if m.admitted {
		return to == m.ID || to == relayed.Everyone
	}
	// What a successor sends to a deposed host before admitting it is a request, and no call.
	return to == m.ID && m.deposedIn == 0
}

// routeToHost returns the host, if a follower's envelope of this size may go to it.
func (m *member) routeToHost(to int64, size int) (*member, error) {
	receiver := m.room.find(to)
	switch host := m.room.members[0]; {
	case size > maxRequest+envelopeSize:
		return nil, fmt.Errorf("a request of %d bytes", size-envelopeSize)
	case !m.requests.AllowN(time.Now(), 1+size/requestShare):
		m.session.Quit("Too many requests.")
		return nil, nil
	case to == host.ID:
		return host, nil
	case to == relayed.Everyone || receiver != nil && receiver.deposedIn == 0:
		return nil, errNotHost
	}
	return nil, nil // it was for a former host, and would mislead the new one
}

func (m *member) save(checkpoint dusk.Message) error {
	switch size := stateSize(checkpoint); {
	case !m.isHost():
		return errNotHost
	case checkpoint.Type() != dusk.TypeList:
		return errors.New("a malformed checkpoint")
	case size > m.room.limit:
		return fmt.Errorf("a checkpoint of %d bytes, and the limit is %d", size, m.room.limit)
	}
	m.room.checkpoint = checkpoint.Clone()
	return nil
}

func (m *member) decide(message dusk.Message) error {
	var verdict relayed.MsgRelayVerdict
	if err := verdict.UnmarshalDusk(message); err != nil {
		return err
	}
	switch follower := m.room.find(verdict.ID); {
	case !m.isHost():
		return errNotHost
	case follower == nil || follower == m:
	case verdict.Admit != nil:
		follower.admitted = true
	case verdict.Suspect != nil:
		m.punish(follower, func() { follower.session.Suspect(float64(verdict.Suspect.Cost), "says the host: "+verdict.Suspect.Why) })
	case verdict.Drop != nil:
		m.punish(follower, func() { follower.session.Quit(*verdict.Drop) })
	}
	return nil
}

func (m *member) receiveSignal(message dusk.Message) error {
	var signal relayed.MsgRelaySignal
	if err := signal.UnmarshalDusk(message); err != nil {
		return err
	}
	switch votes := m.session.Has(FeatureVotes); {
	case votes && signal.Accuse != nil:
		m.accuse(*signal.Accuse)
	case votes && signal.Answer != nil:
		m.cast(*signal.Answer)
	case votes && signal.Resign != nil:
		m.resigning = m.resigning && *signal.Resign < m.deposedIn
	case m.Direct != nil && signal.Consent != nil:
		m.consent(*signal.Consent)
	}
	return nil
}
