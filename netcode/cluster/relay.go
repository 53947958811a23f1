package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/claim"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	relayKind = "(relay)"
	// relayPrefix starts a room's name in an order, since a relay's may be empty and an order's not.
	relayPrefix = "#"
	// relayChecks is the default of Limits.Checks with no Login, when a check is only a wait.
	relayChecks = 64
	// relayLinger is how long a room that has changed nodes keeps its password with nobody in it.
	relayLinger = 30 * time.Second
)

var refusalPassword = &session.Refusal{Reason: "That is not the room's password."}

// A Relay is one of [rpc.NewRelay] in a cluster. A client logs in at any relay, and is
// redirected to the one that has its room.
//
// A room that opens again on another relay keeps its password, but not its host's checkpoint.
type Relay struct {
	*session.Server
	*member

	game   rpc.RelayOptions // as the game gave them
	stays  session.Key[*relayRoom]
	places atomic.Int64 // its rooms, and their seats
}

// NewRelay is [rpc.NewRelay] for a cluster. It admits nobody until [Relay.Start].
func NewRelay(loop *session.Loop, relay rpc.RelayOptions, options Options) *Relay {
	r := &Relay{game: relay}
	r.member = newMember(r, "relay", relay.Server.Logger, options)
	if relay.Server.Login == nil && relay.Server.Limits.Checks <= 0 {
		relay.Server.Limits.Checks = relayChecks
	}
	relay.Server.Login = r.login
	relay.RoomPasswords = false // the claim has the password
	r.Server = rpc.NewRelay(loop, relay)
	loop.OnLeave(func(s *session.Session, _ error) {
		if room := r.stays.Get(s); room != nil {
			room.leave(s)
		}
	})
	return r
}

// Start is [Node.Start].
func (r *Relay) Start(ctx context.Context, url string) error { return r.start(ctx, url, nil) }

// Drain is [Node.Drain].
func (r *Relay) Drain(ctx context.Context) error {
	r.startDraining()
	return r.claims.Wait(ctx)
}

// Shutdown leaves the rooms for other relays to open. Then it is [session.Server.Shutdown],
// and ends the lease.
func (r *Relay) Shutdown(ctx context.Context) error {
	defer r.stop()
	return errors.Join(r.handOffRooms(ctx), r.Server.Shutdown(ctx))
}

func (r *Relay) kinds() []string { return []string{relayKind} }

func (r *Relay) load() int { return int(r.places.Load()) }

func (r *Relay) login(ctx context.Context, login *session.Login) (welcome session.Welcome, err error) {
	var order record.MsgOrder
	if len(login.Ticket) > 0 {
		order, welcome, err = r.admit(ctx, login)
	} else {
		order, welcome, err = r.place(ctx, login)
	}
	if err != nil {
		return welcome, err
	}
	room, _ := r.claims.Room(order.Room).(*relayRoom)
	if room == nil || !room.expect(order.ID, r.options.TicketLife) {
		return welcome, refusalSilent
	}

	login.Message = login.Message.With(rpc.Room(strings.TrimPrefix(order.Room, relayPrefix)))
	join := welcome.Join
	welcome.Join = func(s *session.Session) {
		r.stays.Set(s, room)
		room.join(order.ID, s)
		if join != nil {
			join(s)
		}
	}
	return welcome, nil
}

// place returns the order of a player whose room is here. For any other the error is a redirect.
func (r *Relay) place(ctx context.Context, login *session.Login) (order record.MsgOrder, welcome session.Welcome, err error) {
	check := r.game.Server.Login
	if check != nil {
		welcome, err = check(ctx, login)
		if err != nil {
			return order, welcome, err
		}
	}
	name, _ := login.Message.Get(netwire.FieldAuthRoom).Clone().Text() // the relay has checked it
	password := ""
	if check == nil || r.game.RoomPasswords {
		password = login.Pass
	}
	order = newOrder(newTraveller(login, welcome))
	order.Traveller.Player = cmp.Or(welcome.Player, login.Player)
	order.Room = relayPrefix + name
	order.Kind = relayKind
	order.Password = fmt.Sprintf("%x", sha256.Sum256([]byte(name+"\x00"+password)))

	offer, err := r.book(ctx, order, !login.FollowsRedirects)
	switch {
	case err != nil:
		return order, welcome, r.refusalFor(err)
	case offer.Node != r.lease.Node():
		return order, welcome, r.tickets.redirect(order, offer)
	}
	return order, welcome, nil
}

func (r *Relay) reserve(ctx context.Context, order record.MsgOrder) (record.Seat, error) {
	if order.Kind != relayKind || r.draining.Load() && r.claims.Room(order.Room) == nil {
		return record.Seat{}, errDeclined
	}
	life := r.options.TicketLife + seatGrace
	for {
		entered, err := r.claims.Enter(ctx, order.Room, relayKind, func(_ string, key []byte) (claim.Room, error) {
			if key != nil {
				room := newRelayRoom(r, key)
				room.expect(orderID{}, relayLinger)
				return room, nil
			}
			room := newRelayRoom(r, []byte(order.Password))
			room.expect(order.ID, life)
			return room, nil
		})
		if err != nil {
			return record.Seat{}, err
		}
		room := entered.(*relayRoom)
		if subtle.ConstantTimeCompare(room.key, []byte(order.Password)) != 1 {
			return record.Seat{}, refusalPassword
		}
		if _, held := r.claims.Fence(order.Room); !held {
			return record.Seat{}, refusalSilent
		}
		if room.expect(order.ID, life) {
			return record.Seat{Room: order.Room, Kind: relayKind}, nil
		}
	}
}
