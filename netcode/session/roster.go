package session

import (
	"iter"
	"slices"
	"sync"
)

// Sessions yields the sessions that the loop has seen join and not yet leave, in
// the order of their joining. A session is among them in its own join handlers, and
// not in its leave handlers.
func (srv *Server) Sessions() iter.Seq[*Session] {
	return func(yield func(*Session) bool) {
		for _, s := range srv.roster.snapshot() {
			if !yield(s) {
				return
			}
		}
	}
}

// A roster is a copy-on-write list: a snapshot shares its memory, so the first
// removal after one makes a copy.
type roster struct {
	mu   sync.Mutex
	list []*Session
	lent bool
}

func (r *roster) snapshot() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lent = true
	return r.list
}

func (r *roster) len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.list)
}

func (r *roster) add(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.list = append(r.list, s)
}

func (r *roster) remove(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lent {
		r.list = slices.Clone(r.list)
		r.lent = false
	}
	i := slices.Index(r.list, s)
	r.list = slices.Delete(r.list, i, i+1)
}
