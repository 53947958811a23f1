package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/claim"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A relayRoom is a relay's room, as its claim sees it. It runs while it has members or
// expects some, and its checkpoint is the hash of its password.
type relayRoom struct {
	relay *Relay
	key   []byte
	done  chan struct{}

	mu       sync.Mutex
	state    claim.State
	expected map[orderID]*time.Timer
	members  map[*session.Session]struct{}
	load     int // its part in the relay's
}

func newRelayRoom(r *Relay, key []byte) *relayRoom {
	return &relayRoom{
		relay: r, key: key, done: make(chan struct{}),
		expected: make(map[orderID]*time.Timer), members: make(map[*session.Session]struct{}),
	}
}

// change runs f under the lock, unless the room has closed, and reports whether it did.
func (r *relayRoom) change(f func()) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.state != claim.Running {
		return false
	}
	f()
	load := 1 + len(r.expected) + len(r.members)
	if load == 1 && r.state == claim.Running {
		r.state = claim.Finished
	}
	if r.state != claim.Running {
		load = 0
		close(r.done)
	}
	r.relay.places.Add(int64(load - r.load))
	r.load = load
	return true
}

// expect keeps the room open for an order's player.
func (r *relayRoom) expect(id orderID, life time.Duration) bool {
	return r.change(func() {
		r.forget(id)
		r.expected[id] = time.AfterFunc(life, func() { r.change(func() { r.forget(id) }) })
	})
}

func (r *relayRoom) forget(id orderID) {
	if timer := r.expected[id]; timer != nil {
		timer.Stop()
		delete(r.expected, id)
	}
}

func (r *relayRoom) join(id orderID, s *session.Session) {
	isOpen := r.change(func() {
		r.forget(id)
		r.members[s] = struct{}{}
	})
	if !isOpen {
		r.sendAway(s)
	}
}

func (r *relayRoom) leave(s *session.Session) { r.change(func() { delete(r.members, s) }) }

// sendAway has a client log in afresh. A quit would be final, so it gets a ticket that is no good.
func (r *relayRoom) sendAway(s *session.Session) {
	if err := s.Redirect(session.Redirect{Address: *r.relay.url.Load(), Ticket: []byte{0}}); err != nil {
		s.Quit(reasonMoved)
	}
}

func (r *relayRoom) Checkpoint(_ context.Context, isLast bool) []byte {
	if isLast {
		r.change(func() { r.state = claim.Interrupted }) // the relay's shutdown ends the sessions
	}
	return r.key
}

func (r *relayRoom) Evict() {
	r.change(func() {
		r.state = claim.Interrupted
		for s := range r.members {
			r.sendAway(s)
		}
	})
}

func (r *relayRoom) State() claim.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

func (r *relayRoom) Done() <-chan struct{} { return r.done }
