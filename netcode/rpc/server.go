package rpc

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Serve returns an authority with no player of its own, whose followers are the
// sessions of a [session.Server] on this loop. Call it before that server starts.
//
// Each session's ID must be its own, and above zero. A second login with the same
// ID ends the first.
func Serve(loop *session.Loop, options Options) *Node {
	n := newNode(loop, options)
	srv := &server{node: n, sessions: make(map[Peer]*session.Session)}
	n.network = srv
	n.leads = true
	loop.Do(func() { n.lead(nil, nil, nil) })
	loop.OnJoin(srv.join)
	loop.OnLeave(func(s *session.Session, _ error) { srv.leave(s) })
	return n
}

// A server is the network of an authority that has a session with each follower.
type server struct {
	node     *Node
	sessions map[Peer]*session.Session
}

func (srv *server) join(s *session.Session) {
	id := s.ID()
	if id <= Nobody {
		s.Quit("The server gave you no id.")
		return
	}
	if former := srv.sessions[id]; former != nil {
		former.Quit("Someone has logged in with your id.")
		srv.leave(former)
	}
	srv.sessions[id] = s
	srv.node.join(Player{ID: id, Name: s.Player(), Version: s.Version()})
}

func (srv *server) leave(s *session.Session) {
	if id := s.ID(); srv.sessions[id] == s {
		delete(srv.sessions, id)
		srv.node.leave(id)
	}
}

func (srv *server) receive(s *session.Session, m dusk.Message) {
	if id := s.ID(); srv.sessions[id] == s {
		srv.node.receiveRequest(id, m)
	}
}

func (srv *server) call(to Peer, m dusk.Message, unreliable bool) error {
	if to != everyone {
		if s := srv.sessions[to]; s != nil {
			return send(s, m, delivery(unreliable))
		}
		return nil
	}
	var (
		missed []*session.Session
		failed error
	)
	for _, s := range srv.sessions {
		if err := send(s, m, delivery(unreliable)); err != nil {
			missed = append(missed, s)
			failed = err
		}
	}
	if len(missed) == len(srv.sessions) {
		return failed
	}
	for _, s := range missed { // the others have it, and one can't go on with a call missing
		s.Quit(tooLargeReason)
	}
	return nil
}

func (srv *server) suspect(p Peer, cost float64, why string) { srv.sessions[p].Suspect(cost, why) }
func (srv *server) drop(p Peer, reason string)               { srv.sessions[p].Quit(reason) }

// A server never follows, and has no successor.
func (*server) request(dusk.Message, bool) error { return nil }
func (*server) checkpoint(dusk.Message) error    { return nil }
