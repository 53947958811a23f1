package room

import "github.com/duskmsg/duskmsg/netcode/session"

// Totals are a server's figures at one moment. Their Timers have the ticks of each kind
// of room, such as "tick race".
type Totals struct {
	session.Totals
	Rooms Counts
}

// Totals returns the server's figures, for any metrics library.
func (srv *Server) Totals() Totals {
	t := Totals{Totals: srv.Server.Totals()}
	srv.mu.Lock()
	defer srv.mu.Unlock()
	t.Rooms = srv.counts
	t.Rooms.Open = len(srv.rooms)
	return t
}

// Counts are the rooms' part of a server's totals.
type Counts struct {
	// Open is how many rooms there are just now, and Seats how many players they have.
	Open, Seats int
	// The rest count from the server's start.
	Opened  uint64
	Failed  uint64 // rooms that a panic, or an error from [Kind.Open], has closed
	Joins   uint64
	Refused uint64 // wishes and moves
}
