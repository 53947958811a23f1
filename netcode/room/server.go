package room

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Feature is what a [Client] and a [Server] agree on at login. A session without it can't
// ask for a room, but [Server.Move] puts it in one all the same.
const Feature = netwire.FeatureRooms

// A Server is a [session.Server] with rooms. Its methods are safe to call from any
// goroutine, a room's too, and only those of the session.Server that wait do so.
type Server struct {
	*session.Server
	lobby   *session.Loop
	options Options
	logger  *slog.Logger
	ticks   map[string]*session.Timer // by kind

	// The lock is for these, and for each room's seating. The game's code never runs under it.
	mu        sync.Mutex
	rooms     map[string]*Room
	vacant    map[string][]*Room // by kind: those that take anyone, in the order in which to fill them
	guests    map[*session.Session]*guest
	reserved  map[int64]*Room // by the player's id
	addresses addressBook
	onReturn  []func(*session.Session)
	counts    Counts
	draining  bool // clients open no more rooms
	stopping  bool // and nobody else does
}

// NewServer returns a Server whose lobby is the given loop.
//
// That loop's join handlers run at a login, and its leave handlers at a session's end,
// wherever the player is by then. Its other handlers hear only those who are in the
// lobby. Its wrappers go around every room's handlers too.
func NewServer(lobby *session.Loop, options Options) *Server {
	srv := &Server{
		lobby:    lobby,
		options:  options.withDefaults(),
		logger:   cmp.Or(options.Server.Logger, slog.Default()),
		ticks:    make(map[string]*session.Timer),
		rooms:    make(map[string]*Room),
		vacant:   make(map[string][]*Room),
		guests:   make(map[*session.Session]*guest),
		reserved: make(map[int64]*Room),
	}
	sessions := srv.options.Server
	sessions.Features = append(slices.Clip(sessions.Features), Feature)
	if sessions.Login != nil {
		sessions.Login = srv.login
	}
	srv.Server = session.NewServer(lobby, sessions)
	for kind := range options.Kinds {
		srv.ticks[kind] = srv.Timer("tick " + kind)
	}
	session.Handle(lobby, srv.receive)
	lobby.OnLeave(srv.forget)
	return srv
}

func (srv *Server) login(ctx context.Context, login *session.Login) (session.Welcome, error) {
	welcome, err := srv.options.Server.Login(ctx, login)
	if err == nil && welcome.ID == 0 {
		welcome.ID = randomID()
	}
	return welcome, err
}

// randomID returns an id that no account is likely to have, nor a player on another
// server, and that a JavaScript number holds exactly.
func randomID() int64 {
	const least = 1 << 52
	return least + rand.Int64N(least)
}

// OnReturn adds a function to run on the lobby's loop when a player is back from a room.
func (srv *Server) OnReturn(f func(*session.Session)) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	srv.onReturn = append(srv.onReturn, f)
}

// Open opens a room with nobody in it, or returns the one that has the request's name.
// The error is a [*session.Refusal], or says what is wrong with the checkpoint.
func (srv *Server) Open(request Request) (*Room, error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if r := srv.rooms[request.Name]; r != nil {
		if err := r.checkKind(request); err != nil {
			return nil, err
		}
		return r, nil
	}
	r, err := srv.open(request)
	if err != nil {
		return nil, err
	}
	r.linger()
	r.seatingChanged()
	return r, nil
}

// Find returns the open room of this name, or nil.
func (srv *Server) Find(name string) *Room {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	return srv.rooms[name]
}

// RoomOf returns the room that a player is in or on its way to, or nil for the lobby.
func (srv *Server) RoomOf(s *session.Session) *Room {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if g := srv.guests[s]; g != nil {
		return g.room
	}
	return nil
}

// Rooms describes the open rooms, in the order of their names.
func (srv *Server) Rooms() []Info {
	srv.mu.Lock()
	all := make([]Info, 0, len(srv.rooms))
	for _, r := range srv.rooms {
		all = append(all, r.info())
	}
	srv.mu.Unlock()
	slices.SortFunc(all, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Drain is [session.Server.Drain] that also refuses clients' wishes for new rooms, so that
// the matches under way are the last. A player whose connection is lost still resumes.
func (srv *Server) Drain(ctx context.Context) error {
	srv.mu.Lock()
	srv.draining = true
	srv.mu.Unlock()
	return srv.Server.Drain(ctx)
}

// Shutdown is [session.Server.Shutdown], and then closes the rooms and waits for them.
func (srv *Server) Shutdown(ctx context.Context) error {
	err := srv.Server.Shutdown(ctx)
	srv.mu.Lock()
	srv.stopping = true
	rooms := slices.Collect(maps.Values(srv.rooms))
	for _, r := range rooms {
		r.close(session.ErrShutdown, control.Entered{})
	}
	srv.mu.Unlock()
	for _, r := range rooms {
		select {
		case <-r.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}
