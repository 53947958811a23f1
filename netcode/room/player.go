package room

import (
	"iter"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A Player is a session's stay in one room. Its ID is its peer in the room's calls and
// replication, and no other player there has the same. The session goes on after the
// leave, so whatever is sent to it later arrives in another place.
type Player struct {
	*session.Session
	// Viewer is its view of the room's world. It is nil without [Replicate].
	Viewer *replica.Viewer
	// State is the [Request.State] that it came with.
	State []dusk.Message

	joined bool // the room's rules have heard of it, and not yet that it left
}

// OnJoin adds a function to run when a player has come, before any of its messages. It is
// the place to send a newcomer the state that isn't replicated.
func (r *Room) OnJoin(f func(*Player)) { r.onJoin = append(r.onJoin, f) }

// OnLeave adds a function to run when a player has gone: with [session.ErrMoved] to the lobby
// or another room, and otherwise with the reason for which its session ended. A connection
// that is lost and resumed is no leave.
func (r *Room) OnLeave(f func(*Player, error)) { r.onLeave = append(r.onLeave, f) }

// Handle is [session.Handle] for the players of a room:
//
//	room.Handle(r, func(p *room.Player, m game.MsgSay) { … })
func Handle[T any, P interface {
	*T
	DuskName() dusk.Name
	dusk.Unmarshaler
}](r *Room, f func(*Player, T)) {
	session.Handle[T, P](r.loop, func(s *session.Session, value T) {
		if p := r.present[s]; p.joined {
			f(p, value)
		}
	})
}

// Players returns those who are in the room, oldest first. A player is among them in its
// own join, and not in its leave.
func (r *Room) Players() []*Player { return slices.Clone(r.players) }

// Player returns the player with this id, or nil.
func (r *Room) Player(id int64) *Player {
	if i := slices.IndexFunc(r.players, func(p *Player) bool { return p.ID() == id }); i >= 0 {
		return r.players[i]
	}
	return nil
}

// Sessions yields the sessions of [Room.Players], for [session.SendAll].
func (r *Room) Sessions() iter.Seq[*session.Session] {
	return func(yield func(*session.Session) bool) {
		for _, p := range r.players {
			if !yield(p.Session) {
				return
			}
		}
	}
}

// arrive is the first that the room's loop runs for a player. The node's join comes next,
// and then the room's.
func (r *Room) arrive(p *Player) {
	r.present[p.Session] = p
	if former := r.Player(p.ID()); former != nil {
		r.leave(former, session.ErrClosed) // the node ends that session
	}
	if r.Err() == nil {
		r.addViewer(p)
	}
}

func (r *Room) join(s *session.Session) {
	p := r.present[s]
	if r.Err() != nil || r.world != nil && p.Viewer == nil {
		return
	}
	p.joined = true
	r.players = append(r.players, p)
	for _, f := range r.onJoin {
		f(p)
	}
}

func (r *Room) leave(p *Player, why error) {
	if !p.joined {
		return
	}
	p.joined = false
	r.players = slices.DeleteFunc(r.players, func(other *Player) bool { return other == p })
	for _, f := range r.onLeave {
		r.guard(func() { f(p, why) })
	}
	if p.Viewer != nil {
		r.guard(p.Viewer.Leave)
	}
}

// depart runs when the loop lets a session go.
func (r *Room) depart(s *session.Session, why error) {
	p := r.present[s]
	delete(r.present, s)
	r.leave(p, why)
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.release(p, why)
}
