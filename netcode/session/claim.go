package session

import (
	"fmt"
	"time"
)

// SecondLogin says what a server does when a player logs in who has a session already,
// connected or away. Players are told apart by [Session.Player], once the check of the
// login has succeeded. A resume is no second login.
type SecondLogin uint8

// The settings.
const (
	// AllowSecond gives each login a session of its own.
	AllowSecond SecondLogin = iota
	// ReplaceFirst ends the first session with [ErrReplaced]. Its leave runs before the
	// second's join, and its client is told not to come back.
	ReplaceFirst
	// RefuseSecond refuses the second login, with a time to retry. Its [Welcome.Join] doesn't run.
	RefuseSecond
)

// leaveTimeout bounds a login's wait for the leave of the session that it replaces.
const leaveTimeout = 5 * time.Second

var (
	refusalPlaying  = temporaryRefusal("You are already playing.", 5*time.Second)
	refusalReplaced = &Refusal{Reason: "You have logged in from elsewhere."}
)

// A claim is a session's hold on its player, from the login to the leave.
//
// A client that can resume also names its instance. So when it starts afresh, the seat
// that it has given up, or whose welcome it never got, ends whatever the setting.
type claim struct {
	key      claimKey
	session  *Session
	instance string
	released chan struct{}
}

// A claimKey has the instance only under AllowSecond, where a player may have many sessions.
type claimKey struct{ player, instance string }

// claimPlayer makes way for a login that has passed its check, or refuses it.
func (g *gate) claimPlayer(player, instance string) *Refusal {
	srv := g.server
	c := &claim{key: claimKey{player: player}, session: g.Session, instance: instance}
	if srv.secondLogin == AllowSecond {
		if instance == "" {
			return nil
		}
		c.key.instance = instance
	}
	first, refusal := srv.stake(c)
	if first == nil {
		return refusal
	}

	if c.isOfSameClient(first) {
		first.session.quit(fmt.Errorf("%w: the client has started afresh", ErrSeatLost), refusalStale)
	} else {
		first.session.quit(ErrReplaced, refusalReplaced)
	}
	select {
	case <-first.released:
	case <-g.ctx.Done():
	case <-time.After(leaveTimeout):
	}
	return nil
}

func (c *claim) isOfSameClient(other *claim) bool {
	return c.instance != "" && c.instance == other.instance
}

// stake records a claim, and returns the one that it displaces, if any.
func (srv *Server) stake(c *claim) (first *claim, refusal *Refusal) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	first = srv.claims[c.key]
	switch {
	case first == nil || first.session.Err() != nil:
	case c.isOfSameClient(first):
		if first.session.serial > c.session.serial {
			return nil, refusalStale // its check was slow, and the client has given up on it
		}
	case srv.secondLogin == RefuseSecond:
		return nil, refusalPlaying
	}
	c.released = make(chan struct{})
	c.session.claim = c
	srv.claims[c.key] = c
	return first, nil
}

// release runs on the loop, after the session's leave handlers.
func (srv *Server) release(c *claim) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.claims[c.key] == c {
		delete(srv.claims, c.key)
	}
	close(c.released)
}
