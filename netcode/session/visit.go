package session

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// How the messages of one room are kept out of the next
//
// A visit is a session's stay on one loop. They are numbered from 0, and a message is
// handled only in the visit in which it was sent.
//
// The server announces each visit with "entered", and the client answers "arrived". Those
// two travel on the main lane, so a message on that lane needs no mark: it belongs to the
// visit that was last named before it. Any other may overtake them or trail behind, so it
// goes in an envelope that is stamped with its visit.

// visits is a session's count of its visits.
type visits struct {
	visit    atomic.Int32
	incoming stamp // of the message that the reader has just now

	// These belong to the loop that has the session.
	arrived    int32   // on a server, the last visit that the client has named
	ahead      []event // on a client, messages that overtook their "entered"
	aheadBytes int
}

// A stamp is the visit on a message's envelope. It is zero for a message that had none.
type stamp struct {
	visit int32
	isSet bool
}

// offered adds rooms to a client's features, if its loop listens for them.
func (l *Loop) offered(features []string) []string {
	if l.namedHandler(netwire.MsgRoom) != nil {
		return append(slices.Clip(features), netwire.FeatureRooms)
	}
	return features
}

// hasRooms asks for package room's handler too, since an older game may have the same word
// among its features for a purpose of its own.
func (s *Session) hasRooms() bool {
	return s.Has(netwire.FeatureRooms) && s.loop.namedHandler(netwire.MsgRoom) != nil
}

func belongsToNoVisit(name dusk.Name) bool { return isSessionName(name) || name == netwire.MsgRoom }

func holdsRoomPassword(m dusk.Message) bool {
	return m.Name() == netwire.MsgRoom && m.Has(netwire.FieldRoomJoin)
}

func (s *Session) needsStamp(m dusk.Message, d link.Delivery) bool {
	if d.Channel == 0 && d.Priority == link.Normal && (d.Mode == link.Reliable || !s.multiplexed()) {
		return false
	}
	isReply := s.server != nil && s.traits[m.Name()].call // its id says where it belongs
	return m.Err() == nil && !belongsToNoVisit(m.Name()) && !isReply && s.hasRooms()
}

// stamp returns m as it has to travel.
func (s *Session) stamp(m dusk.Message, d link.Delivery) dusk.Message {
	if !s.needsStamp(m, d) {
		return m
	}
	return roomMessage(s.place.visit.Load(), dusk.List(netwire.FieldRoomCarried, m))
}

func roomMessage(visit int32, body dusk.Message) dusk.Message {
	return dusk.List(netwire.MsgRoom, dusk.Int(netwire.FieldRoomVisit, visit), body)
}

// unwrap runs on the reader. It takes a message out of its envelope, and notes the stamp.
// It returns anything else as it is, and so leaves a malformed envelope to the loop.
func (s *Session) unwrap(m dusk.Message) dusk.Message {
	s.place.incoming = stamp{}
	if m.Name() != netwire.MsgRoom || !s.hasRooms() {
		return m
	}
	visit, err := m.Get(netwire.FieldRoomVisit).Int()
	carried := m.Get(netwire.FieldRoomCarried)
	if err != nil || carried.Type() != dusk.TypeList || carried.Len() != 1 {
		return m
	}
	for inner := range carried.Fields() {
		if !belongsToNoVisit(inner.Name()) {
			s.place.incoming = stamp{visit: visit, isSet: true}
			return inner
		}
	}
	return m
}

// beginVisit runs on the loop that a server's session has come to.
func (s *Session) beginVisit(notice dusk.Message) {
	if !s.hasRooms() {
		return
	}
	if notice.Err() != nil {
		notice = dusk.List(netwire.FieldRoomEntered)
	}
	s.Send(roomMessage(s.place.visit.Add(1), notice))
}

// isOfThisVisit reports whether to handle a message now. A client keeps one that is early.
func (s *Session) isOfThisVisit(e *event) bool {
	p := &s.place
	visit := p.visit.Load()
	switch {
	case !e.stamp.isSet:
		return s.server == nil || p.arrived == visit
	case e.stamp.visit <= visit:
		return e.stamp.visit == visit
	case s.server != nil:
		s.invalid(fmt.Errorf("session: a message of visit %d, in visit %d", e.stamp.visit, visit))
	case p.aheadBytes > maxEarlyBytes:
		s.quit(fmt.Errorf("%w: the server sends much from a room that it hasn't announced", ErrLimit), nil)
	default:
		p.ahead = append(p.ahead, *e)
		p.aheadBytes += len(e.message.Wire()) + 64
	}
	return false
}

// handleRoomMessage does the session's part, and leaves the rest to package room. Its
// handler is on the endpoint's loop, but runs on whichever has the session.
func (s *Session) handleRoomMessage(m dusk.Message) {
	p := &s.place
	visit, err := m.Get(netwire.FieldRoomVisit).Int()
	f := s.loop.handler(netwire.MsgRoom)
	switch {
	case err != nil || m.Has(netwire.FieldRoomCarried):
		s.invalid(errors.New("session: a malformed message of rooms"))
	case s.server != nil && m.Has(netwire.FieldRoomArrived):
		if visit != p.arrived+1 || visit > p.visit.Load() {
			s.invalid(fmt.Errorf("session: visit %d is not the next to be confirmed", visit))
			return
		}
		p.arrived = visit
	case f == nil:
		s.unknown(m)
	case s.server == nil && m.Has(netwire.FieldRoomEntered):
		s.Send(roomMessage(visit, dusk.Notify(netwire.FieldRoomArrived)))
		p.visit.Store(visit)
		f(s, m)
		s.handleAhead()
	default:
		f(s, m)
	}
}

// handleAhead goes again through the messages that came early.
func (s *Session) handleAhead() {
	p := &s.place
	ahead := p.ahead
	p.ahead = nil
	p.aheadBytes = 0
	for i := range ahead {
		if !s.discarding.Load() {
			s.handle(&ahead[i])
		}
	}
}
