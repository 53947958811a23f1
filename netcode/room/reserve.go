package room

import (
	"net/netip"
	"time"
)

// Reserve keeps a seat, for some time, for a player who may still be on another server. So
// that player learns of a wrong password or a full room before it leaves the room it is in.
// The seat is taken by a [Server.Move] to that room's name, of a session with this id.
//
// The request is judged as a Move's or a wish would be, for a client at this address, except
// that [Kind.Check] doesn't run. One with no Name opens no room: if none has a free seat, the
// result is nil. A player has one reservation on a server, and a later one replaces it.
func (srv *Server) Reserve(id int64, from netip.Addr, request Request, keep time.Duration) (*Room, error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	a := applicant{id: id, address: addressOf(id, from)}
	r := srv.rooms[request.Name]
	if request.Name == "" {
		r = srv.findVacantFor(request.Kind, id)
	}
	var err error
	switch {
	case r != nil:
		err = r.admit(a, request)
	case request.Name == "":
		return nil, nil
	default:
		r, err = srv.openFor(a, request)
	}
	if err != nil {
		return nil, err
	}

	if former := srv.reserved[id]; former != nil {
		former.unreserve(id)
		if former != r {
			former.seatingChanged()
		}
	}
	if !r.hasSeat(id) {
		r.reserve(id, keep)
	}
	r.seatingChanged()
	return r, nil
}

// The rest run with the server's lock held.

// findVacantFor passes over a room in which the player is.
func (srv *Server) findVacantFor(kind string, id int64) *Room {
	for _, r := range srv.vacant[kind] {
		if !r.hasSeat(id) {
			return r
		}
	}
	return nil
}

func (r *Room) reserve(id int64, keep time.Duration) {
	var lapse *time.Timer
	lapse = time.AfterFunc(keep, func() {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		if r.reserved[id] == lapse {
			r.unreserve(id)
			r.seatingChanged()
		}
	})
	if r.reserved == nil {
		r.reserved = make(map[int64]*time.Timer)
	}
	r.reserved[id] = lapse
	r.server.reserved[id] = r
}

func (r *Room) unreserve(id int64) {
	if lapse := r.reserved[id]; lapse != nil {
		lapse.Stop()
		delete(r.reserved, id)
		delete(r.server.reserved, id)
	}
}
