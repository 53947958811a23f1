package room

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Everything in this file runs with the server's lock held.

// retrySoon is the wait that a refusal suggests when nothing tells it better.
const retrySoon = time.Second

// A seating says who has a seat in a room, and who may have one. A seat is taken from
// the moment that a player is sent to the room until the room's loop has let it go.
type seating struct {
	seats    []*Player
	reserved map[int64]*time.Timer // by the ids of players who have yet to come: see [Server.Reserve]
	key      []byte                // the hash of the password, or nil
	locked   bool
	isVacant bool // the room is in the server's list of those

	// The ids of players whose sessions were lost, who may come back past a password or
	// a lock. An empty room waits for them until lingerUntil.
	missed      []int64
	lingerUntil time.Time
	lingerTimer *time.Timer
}

// An applicant is a player who asks for a seat.
type applicant struct {
	id      int64
	address address
	session *session.Session // nil for one who is still on another server
	room    *Room            // where it is, or nil
}

func (g *guest) applicant() applicant {
	s := g.session
	return applicant{id: s.ID(), address: addressOf(s.ID(), s.Link().RemoteAddr().Addr()), session: s, room: g.room}
}

func permanent(reason string) *session.Refusal { return &session.Refusal{Reason: reason} }

func temporary(reason string, wait time.Duration) *session.Refusal {
	return &session.Refusal{Reason: reason, RetryAfter: max(wait, time.Millisecond)}
}

// keyOf returns what a room keeps of its password.
func keyOf(name, password string) []byte {
	if password == "" {
		return nil
	}
	sum := sha256.Sum256([]byte(name + "\x00" + password))
	return sum[:]
}

// seat finds or opens the room of a request, and sends the player there.
func (srv *Server) seat(p *placement, request Request) error {
	g := p.guest
	if g.latest != p {
		return errSuperseded
	}
	a := g.applicant()
	r := srv.rooms[request.Name]
	if request.Name == "" && request.Password == "" {
		r = srv.findVacant(request.Kind, g)
	}
	var err error
	switch {
	case r == nil:
		r, err = srv.openFor(a, request)
	case r == g.room && p.wish == 0:
		g.latest = nil
		return r.checkKind(request)
	default:
		err = r.admit(a, request)
	}
	if err != nil {
		return err
	}

	g.latest = nil
	player := &Player{Session: g.session, State: request.State}
	notice := encodeEntered(control.Entered{
		Name: r.name, Kind: r.kindName, Tick: r.kind.Tick, Wish: p.wish, Returning: r.isReturning(a),
	})
	if g.session.Move(r.loop, notice, func() { r.arrive(player) }) {
		g.room = r
		r.take(player)
	}
	r.seatingChanged()
	return nil
}

func (srv *Server) findVacant(kind string, g *guest) *Room {
	for _, r := range srv.vacant[kind] {
		if r != g.room {
			return r
		}
	}
	return nil
}

func (r *Room) checkKind(request Request) error {
	if request.Kind != "" && request.Kind != r.kindName {
		return permanent("That room is of another kind.")
	}
	return nil
}

// admit says why a player can't have a seat, if it can't.
func (r *Room) admit(a applicant, request Request) error {
	if err := r.checkKind(request); err != nil {
		return err
	}
	switch {
	case r == a.room:
		return permanent("You are in that room already.")
	case request.FromClient && !r.isReturning(a):
		if err := r.admitStranger(a, request.Password); err != nil {
			return err
		}
	}
	if r.taken() >= r.kind.Capacity && !r.hasSeat(a.id) && r.reserved[a.id] == nil {
		return temporary("The room is full.", retrySoon)
	}
	return nil
}

// taken counts the seats that are in use or reserved.
func (r *Room) taken() int { return len(r.seats) + len(r.reserved) }

func (r *Room) hasSeat(id int64) bool {
	return slices.ContainsFunc(r.seats, func(p *Player) bool { return p.ID() == id })
}

// isReturning reports whether a player was here in an earlier session, and didn't choose to
// leave. That session may not be known to be dead yet, and then the new one takes its seat.
func (r *Room) isReturning(a applicant) bool {
	isEarlier := func(p *Player) bool { return p.ID() == a.id && p.Session != a.session }
	return slices.Contains(r.missed, a.id) || slices.ContainsFunc(r.seats, isEarlier)
}

func (r *Room) admitStranger(a applicant, password string) error {
	if r.kind.ServerOnly {
		return permanent("Only the server can put you in that room.")
	}
	if r.key == nil && password != "" {
		// The player would take the room for a private one, and make it so after a restart.
		return permanent("That room has no password.")
	}
	if r.key != nil {
		guesses := r.server.limitsOf(a.address).guesses
		if wait := untilAllowed(guesses); wait > 0 {
			return temporary("Too many wrong passwords from your address. Try again later.", wait)
		}
		if subtle.ConstantTimeCompare(keyOf(r.name, password), r.key) != 1 {
			guesses.Allow()
			return permanent("That is not the room's password.")
		}
	}
	if r.locked {
		return permanent("The room is locked.")
	}
	return nil
}

// openFor is [Server.open] within the limits on a client.
func (srv *Server) openFor(a applicant, request Request) (*Room, error) {
	// A checkpoint says that the room is there already, for all that the client knows.
	if request.Checkpoint.Err() == nil {
		r, err := srv.open(request)
		if err != nil {
			return nil, err
		}
		r.linger()
		r.seatingChanged()
		return r, r.admit(a, request)
	}
	if !request.FromClient {
		return srv.open(request)
	}
	if srv.options.Kinds[request.Kind].ServerOnly {
		return nil, permanent("Only the server can put you in that room.")
	}
	if srv.draining {
		return nil, temporary("The server is shutting down.", retrySoon)
	}
	opens := srv.limitsOf(a.address).opens
	if wait := untilAllowed(opens); wait > 0 {
		return nil, temporary("Too many new rooms from your address. Try again later.", wait)
	}
	r, err := srv.open(request)
	if err == nil {
		opens.Allow()
	}
	return r, err
}

// open starts a room. The caller then seats a player or has it linger, and calls seatingChanged.
func (srv *Server) open(request Request) (*Room, error) {
	kind, known := srv.options.Kinds[request.Kind]
	switch {
	case request.Kind == "":
		return nil, permanent("There is no such room.")
	case !known:
		return nil, permanent("There is no such kind of room.")
	case encodeEntered(control.Entered{Name: request.Name, Kind: request.Kind}).Err() != nil:
		return nil, permanent("The room's name is longer than 64 bytes.")
	case srv.stopping:
		return nil, temporary("The server is shutting down.", retrySoon)
	case len(srv.rooms) >= srv.options.Rooms:
		return nil, temporary("The server has no space for another room.", 5*retrySoon)
	}
	name := request.Name
	for name == "" || srv.rooms[name] != nil {
		name = rand.Text()[:12] // so that it is new on other servers too, and after a restart
	}
	r := newRoom(srv, name, request.Kind, kind)
	r.key = keyOf(name, request.Password)
	if request.Checkpoint.Err() == nil {
		if err := r.load(request.Checkpoint); err != nil {
			return nil, err
		}
	}
	srv.rooms[name] = r
	srv.counts.Opened++
	go r.run()
	return r, nil
}

func (r *Room) take(p *Player) {
	r.unreserve(p.ID())
	r.seats = append(r.seats, p)
	r.server.counts.Seats++
	r.server.counts.Joins++
	if i := slices.Index(r.missed, p.ID()); i >= 0 {
		r.missed = slices.Delete(r.missed, i, i+1)
		if len(r.missed) == 0 {
			r.lingerUntil = time.Time{}
		}
	}
}

// release frees the seat of a player who has left for this reason.
func (r *Room) release(p *Player, why error) {
	r.seats = slices.DeleteFunc(r.seats, func(other *Player) bool { return other == p })
	r.server.counts.Seats--
	if wasLost(why) && !r.hasSeat(p.ID()) {
		r.missed = append(r.missed, p.ID())
		r.missed = r.missed[max(len(r.missed)-r.kind.Capacity, 0):]
		r.linger()
	}
	if r.Err() == nil {
		r.seatingChanged()
	}
}

// wasLost reports whether a player has left by neither end's choice.
func wasLost(why error) bool {
	if _, redirected := errors.AsType[*session.Redirect](why); redirected {
		return false
	}
	chosen := []error{session.ErrMoved, session.ErrQuit, session.ErrClosed, session.ErrDistrusted}
	return !slices.ContainsFunc(chosen, func(err error) bool { return errors.Is(why, err) })
}

func (r *Room) linger() { r.lingerUntil = time.Now().Add(r.kind.Linger) }

// seatingChanged follows each change to an open room's seating.
func (r *Room) seatingChanged() {
	r.closeIfEmpty()
	if r.Err() == nil {
		r.publish()
	}
}

func (r *Room) closeIfEmpty() {
	if r.lingerTimer != nil {
		r.lingerTimer.Stop()
	}
	if r.taken() > 0 || r.kind.KeepOpen {
		return
	}
	wait := time.Until(r.lingerUntil)
	if wait <= 0 {
		r.close(ErrEmpty, control.Entered{})
		return
	}
	r.lingerTimer = time.AfterFunc(wait, func() {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		r.closeIfEmpty()
	})
}

// close takes the room off the server's books, and sends its players to the lobby with a notice.
func (r *Room) close(why error, notice control.Entered) {
	if r.Err() != nil {
		return
	}
	srv := r.server
	r.err.Store(&why)
	delete(srv.rooms, r.name)
	if r.lingerTimer != nil {
		r.lingerTimer.Stop()
	}
	for id := range r.reserved {
		r.unreserve(id)
	}
	for _, p := range r.seats {
		if g := srv.guests[p.Session]; g != nil && g.room == r {
			srv.sendToLobby(g, notice)
		}
	}
	r.publish()
	r.loop.Do(func() {}) // wakes the goroutine, which sees that it is to end
}

// publish brings the list of vacant rooms up to date, and tells [Options.OnChange].
func (r *Room) publish() {
	srv := r.server
	info := r.info()
	isVacant := !info.Closed && !info.Locked && !info.HasPassword && info.Players < info.Capacity
	switch list := srv.vacant[r.kindName]; {
	case isVacant && !r.isVacant:
		srv.vacant[r.kindName] = append(list, r)
	case !isVacant && r.isVacant:
		srv.vacant[r.kindName] = slices.DeleteFunc(list, func(other *Room) bool { return other == r })
	}
	r.isVacant = isVacant
	if f := srv.options.OnChange; f != nil {
		srv.lobby.Do(func() { f(info) })
	}
}

func (r *Room) info() Info {
	return Info{
		Name: r.name, Kind: r.kindName,
		Players: min(r.taken(), r.kind.Capacity), Capacity: r.kind.Capacity,
		HasPassword: r.key != nil, Locked: r.locked, Closed: r.Err() != nil,
	}
}
