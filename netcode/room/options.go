package room

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Options configure a [Server]. In each number zero or less means the default.
type Options struct {
	// Server configures the sessions. Its Resume.Keep is 30 seconds by default, and below
	// zero no seats are kept. A Login that gives no id has a random one made up, since a
	// room knows its players by theirs.
	Server session.ServerOptions
	// Kinds are the rooms that can be opened, by names of up to 64 bytes.
	Kinds map[string]Kind

	// Rooms bounds the rooms that are open: 4,096.
	Rooms int
	// Joins is the rate of each client's wishes: a burst of 20, then 2 a second.
	Joins session.Rate
	// Opens is the rate at which the clients of one address may open rooms: a burst of
	// 20, then one in 2 seconds. On loopback each session counts as an address.
	Opens session.Rate
	// Guesses is the rate of their wrong passwords: a burst of 5, then one in 10 seconds.
	Guesses session.Rate

	// Place decides where a room is, for a game on many servers. It runs off the loops,
	// for each wish and each [Server.Move]. If the room is to be on this server, it calls
	// here, with the request as it is or changed, and returns that error. Otherwise it
	// returns a [*session.Refusal], or a [*session.Redirect] for the client to follow.
	//
	// The context ends after 30 seconds, or when the player has gone or wants something else.
	// If the player is sent on, it ends with that redirect as its [context.Cause].
	Place func(ctx context.Context, s *session.Session, request Request, here func(Request) error) error
	// OnChange runs on the lobby's loop when a room has opened, closed, been locked or
	// unlocked, or has another number of players.
	OnChange func(Info)
}

// A Kind is a sort of room. In each number zero or less means the default.
type Kind struct {
	// Open gives a new room its state and its rules. It is the first thing to run on the
	// room's goroutine. An error closes the room.
	Open func(*Room) error
	// Capacity is the most players, with those whose seats are being kept: 16.
	Capacity int
	// Tick is the time between ticks: 50 ms.
	Tick time.Duration

	// Check is the game's own test of a client's wish. It runs off the loops, before any
	// room is opened, and refuses with a [*session.Refusal]. Any other error is logged, and
	// the client is told only to try again. The context is like that of [Options.Place].
	Check func(context.Context, *session.Session, Request) error
	// ServerOnly refuses clients' wishes, so that only [Server.Move] fills such a room.
	ServerOnly bool

	// Linger is how long an empty room waits for a player whose session was lost, or for
	// the first after [Server.Open]: 30 seconds. Otherwise an empty room closes at once.
	Linger time.Duration
	// KeepOpen lets a room stay open with nobody in it, until [Room.Close].
	KeepOpen bool
}

// A Request says which room a player is to be in.
type Request struct {
	// Name picks a room. Without one, it is any of the kind that has a free seat, no lock
	// and no password, or else a new one. It has up to 64 bytes.
	Name string
	// Kind is what to open, if there is no such room. Without one, none is opened.
	Kind string
	// Password is the room's, of up to 200 bytes. Whoever opens the room sets it. With no
	// Name, it always opens a new room.
	Password string

	// The rest are for a server, and a client doesn't send them.

	// FromClient marks a client's wish. Only that is held to passwords, locks, rates,
	// [Kind.Check] and [Kind.ServerOnly].
	FromClient bool
	// State is what the player brings along, for [Player.State].
	State []dusk.Message
	// Checkpoint is what the room starts from, if it has to be opened. It is one that
	// [Room.Checkpoint] made, and its password takes the place of the request's.
	Checkpoint dusk.Message
}

// Format prints the name and the kind for every verb, and no secret.
func (r Request) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "request for room %q of kind %q", r.Name, r.Kind)
}

// LogValue logs what Format prints.
func (r Request) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(r)) }

// Info describes a room as it stood at some time.
type Info struct {
	Name, Kind        string
	Players, Capacity int
	HasPassword       bool
	Locked            bool
	Closed            bool
}

const (
	defaultTick = 50 * time.Millisecond
	defaultKeep = 30 * time.Second
)

func (o Options) withDefaults() Options {
	o.Server.Resume.Keep = cmp.Or(o.Server.Resume.Keep, defaultKeep)
	setDefault(&o.Rooms, 4096)
	setRate(&o.Joins, 2, 20)
	setRate(&o.Opens, 1.0/2, 20)
	setRate(&o.Guesses, 1.0/10, 5)
	kinds := make(map[string]Kind, len(o.Kinds))
	for name, kind := range o.Kinds {
		setDefault(&kind.Capacity, 16)
		setDefault(&kind.Tick, defaultTick)
		setDefault(&kind.Linger, 30*time.Second)
		kinds[name] = kind
	}
	o.Kinds = kinds
	return o
}

func setRate(r *session.Rate, perSecond float64, burst int) {
	setDefault(&r.PerSecond, perSecond)
	setDefault(&r.Burst, burst)
}

func setDefault[T int | float64 | time.Duration](field *T, value T) {
	if !(*field > 0) {
		*field = value
	}
}
