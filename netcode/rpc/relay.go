package rpc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// RelayOptions configure a relay. In each number zero or less means the default.
type RelayOptions struct {
	// Server configures the sessions. Without a Login, the password is the room's,
	// and whoever opens the room sets it. With one, rooms have none unless
	// RoomPasswords is set, and the ids that it gives are replaced. A client that comes
	// with a ticket names no room, so the Login that accepts it adds a [Room] to its Message.
	//
	// Its Features may have [FeatureVotes] and [FeatureDirect].
	//
	// Limits.PingAfter and PingTimeout say how soon a host that vanishes is replaced.
	// Limits.Messages has to allow for a host, so by default it is RoomSize times the usual.
	// Past it a host is delayed, but loses no trust.
	Server session.ServerOptions
	// RoomPasswords keeps the password for the room although there is a Login, which
	// then finds its credentials in other fields.
	RoomPasswords bool

	// Rooms bounds the rooms that are open: 1,024.
	Rooms int
	// RoomSize bounds the members of one: 16. So many may come at once, and after
	// those one a second. The rest wait their turn, logged in.
	RoomSize int
	// CheckpointSize bounds the bytes that are kept for one: 64 KiB.
	CheckpointSize int
	// Requests is the rate past which a follower is dropped, so that it can't swamp its
	// host: a burst of 500, then 100 a second. One counts again for each 512 bytes.
	// The same rate holds for the [Direct] messages that the relay passes from one member
	// to another.
	Requests session.Rate
	// VotingAge is how long a member must have been in its room to vote: 30 seconds.
	VotingAge time.Duration
}

const (
	maxName      = 64 // of a room or a player, in bytes
	requestShare = 512
	envelopeSize = 12
	retryLater   = 5 * time.Second
)

// NewRelay returns a server that passes messages between the members of a room, and
// takes the loop for its own. A client picks its [Room] at login.
//
// The oldest member is the host. A follower's messages go only to the host, and the
// host's to whom it says, each marked with its true sender. No member learns another's
// address, unless both give their [Node.Consent]. A room closes, and its checkpoint goes,
// with its last member.
func NewRelay(loop *session.Loop, options RelayOptions) *session.Server {
	setDefault(&options.Rooms, 1024)
	setDefault(&options.RoomSize, 16)
	setDefault(&options.CheckpointSize, 64<<10)
	setDefault(&options.Requests.PerSecond, 100)
	setDefault(&options.Requests.Burst, 500)
	setDefault(&options.VotingAge, 30*time.Second)
	r := &relay{options: options, loop: loop, rooms: make(map[string]*room), members: make(map[*session.Session]*member)}

	server := options.Server
	setDefault(&server.Limits.Messages.PerSecond, 100*float64(options.RoomSize))
	setDefault(&server.Limits.Messages.Burst, 500*options.RoomSize)
	server.Login = r.login
	server.MinVersion = max(server.MinVersion, 1)

	loop.OnLeave(r.leave)
	loop.HandleName(relayed.MSG_RELAY_FORWARD, r.handler((*member).forward))
	loop.HandleName(relayed.MSG_RELAY_DATAGRAM, r.handler((*member).forward))
	loop.HandleName(relayed.MSG_RELAY_CHECKPOINT, r.handler((*member).save))
	loop.HandleName(relayed.MSG_RELAY_VERDICT, r.handler((*member).decide))
	if slices.ContainsFunc(server.Features, needsRoster) {
		loop.HandleName(relayed.MSG_RELAY_SIGNAL, r.handler((*member).receiveSignal))
		loop.HandleName(relayed.MSG_RELAY_DIRECT, r.handler((*member).forwardDirect))
	}
	return session.NewServer(loop, server)
}

func setDefault[T int | float64 | time.Duration](field *T, value T) {
	if !(*field > 0) {
		*field = value
	}
}

// A relay belongs to its loop.
type relay struct {
	options RelayOptions
	loop    *session.Loop
	rooms   map[string]*room
	members map[*session.Session]*member
}

// login runs off the loop.
func (r *relay) login(ctx context.Context, l *session.Login) (w session.Welcome, err error) {
	if _, err := roomOf(l); err != nil && len(l.Ticket) == 0 {
		return w, err
	}
	var key [sha256.Size]byte
	check := r.options.Server.Login
	if check == nil || r.options.RoomPasswords {
		key = sha256.Sum256([]byte(l.Pass))
	}
	if check != nil {
		if w, err = check(ctx, l); err != nil {
			return w, err
		}
	}
	name, err := roomOf(l)
	if err != nil {
		return w, err
	}
	m := &member{
		Member:   relayed.Member{Name: cmp.Or(w.Player, l.Player), Version: int32(l.Version)},
		requests: r.newAllowance(),
	}
	if slices.Contains(l.Features, FeatureDirect) {
		m.Direct = &struct{}{}
	}
	if m.announcement().Err() != nil {
		return w, session.Refuse("Your name is longer than 64 bytes.")
	}
	callErr := r.loop.Call(ctx, func() { err = r.reserve(m, name, key) })
	if callErr != nil || err != nil {
		return w, errors.Join(callErr, err)
	}
	join := w.Join
	w.ID = m.ID
	w.Fields = append([]dusk.Message{dusk.Notify(netwire.FieldAuthRoom)}, w.Fields...)
	w.Join = func(s *session.Session) {
		m.session = s
		r.members[s] = m
		m.room.arrive(m)
		if join != nil {
			join(s)
		}
	}
	return w, nil
}

func roomOf(l *session.Login) (string, error) {
	name, err := l.Message.Get(netwire.FieldAuthRoom).Clone().Text()
	if err != nil || len(name) > maxName {
		return "", session.Refuse("This is a relay: name a room, in at most 64 bytes.")
	}
	return name, nil
}

func (r *relay) newAllowance() *rate.Limiter {
	return rate.NewLimiter(min(rate.Limit(r.options.Requests.PerSecond), rate.Inf), r.options.Requests.Burst)
}

// reserve keeps m a seat. A session always joins and leaves once its login is accepted,
// so the seat is always given back.
func (r *relay) reserve(m *member, name string, key [sha256.Size]byte) error {
	place := r.rooms[name]
	switch {
	case place == nil && len(r.rooms) >= r.options.Rooms:
		return &session.Refusal{Reason: "The relay has no space for another room.", RetryAfter: retryLater}
	case place == nil:
		place = &room{relay: r, name: name, key: key, limit: r.options.CheckpointSize}
		place.door = door{loop: r.loop, burst: time.Duration(min(r.options.RoomSize, math.MaxInt32)) * entryCost}
		r.rooms[name] = place
	case subtle.ConstantTimeCompare(key[:], place.key[:]) != 1:
		return session.Refuse("That is not the room's password.")
	case place.seats >= r.options.RoomSize:
		return &session.Refusal{Reason: "The room is full.", RetryAfter: retryLater}
	}
	place.seats++
	place.lastID++
	m.room = place
	m.ID = place.lastID
	return nil
}

func (r *relay) leave(s *session.Session, _ error) {
	m := r.members[s]
	if m == nil {
		return
	}
	delete(r.members, s)
	m.room.depart(m)
	m.room.seats--
	if m.room.seats == 0 {
		delete(r.rooms, m.room.name)
	}
}

// handler returns f as a handler for the loop. An error from f costs the sender trust.
func (r *relay) handler(f func(*member, dusk.Message) error) func(*session.Session, dusk.Message) {
	return func(s *session.Session, m dusk.Message) {
		from := r.members[s]
		if from == nil || !from.entered {
			return
		}
		if from.resigning && m.Name() <= netwire.LastRelay {
			return // it was sent in good faith, as the host
		}
		if err := f(from, m); err != nil {
			s.Suspect(violationCost, err.Error())
		}
	}
}
