package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A visitor is what a node knows of one session.
type visitor struct {
	traveller record.Traveller
	mustStay  bool   // its client follows no redirect
	hide      func() // ends its answers to FindPlayer

	// placing is held through a placement, since one that is superseded runs on for a moment.
	placing sync.Mutex
	// bound is where it has to go first: its ticket's room, or that of an unfinished hand-over.
	bound *record.MsgOrder
	// mayBeBound says that it came with no ticket, and the directory has yet to be asked.
	mayBeBound bool

	mu        sync.Mutex
	delivered orderID // the hand-over that its next join completes, or zero
}

func (n *Node) login(ctx context.Context, login *session.Login) (welcome session.Welcome, err error) {
	v := &visitor{mustStay: !login.FollowsRedirects}
	if len(login.Ticket) > 0 {
		var order record.MsgOrder
		order, welcome, err = n.admit(ctx, login)
		v.bound = &order
	} else {
		v.mayBeBound = login.FollowsRedirects
		if check := n.game.Server.Login; check != nil {
			welcome, err = check(ctx, login)
		}
	}
	if err != nil {
		return welcome, err
	}

	v.traveller = newTraveller(login, welcome)
	ticket := v.bound
	join := welcome.Join
	welcome.Join = func(s *session.Session) {
		v.traveller.Player = s.Player()
		v.traveller.ID = s.ID()
		n.visitors.Set(s, v)
		v.hide = n.engine.Subscribe(directory.Name(whereClass, s.Player()), n.answerWhere(s))
		// A client that is here by its own wish repeats that. This runs after the lobby's
		// join handlers, so that a Move of theirs doesn't come later.
		if ticket != nil && isHandover(*ticket) {
			s.Do(func() { n.takeToSeat(s, ticket.Room) })
		}
		if join != nil {
			join(s)
		}
	}
	return welcome, nil
}

// takeToSeat goes on trying, since the player has already left its last room.
func (n *Node) takeToSeat(s *session.Session, name string) {
	if n.RoomOf(s) != nil {
		return
	}
	n.Move(s, room.Request{Name: name}, func(why *session.Refusal) {
		if why.RetryAfter > 0 {
			time.AfterFunc(why.RetryAfter, func() { n.takeToSeat(s, name) })
		}
	})
}

func (n *Node) leave(s *session.Session, _ error) {
	if v := n.visitors.Get(s); v != nil {
		v.hide()
	}
}

// place is the server's [room.Options.Place].
func (n *Node) place(ctx context.Context, s *session.Session, request room.Request, here func(room.Request) error) error {
	anywhere := func(request room.Request) error {
		err := n.seat(ctx, s, request, here)
		if _, isRedirect := errors.AsType[*session.Redirect](err); err == nil || isRedirect {
			return err
		}
		if ctx.Err() != nil {
			return refusalUnavailable
		}
		return n.refusalFor(err)
	}
	if n.game.Place != nil {
		return n.game.Place(ctx, s, request, anywhere)
	}
	return anywhere(request)
}

// seat takes a player to a room on this node, or returns the redirect to another.
func (n *Node) seat(ctx context.Context, s *session.Session, request room.Request, here func(room.Request) error) error {
	v := n.visitors.Get(s)
	if v == nil {
		return refusalUnavailable // its join has yet to run
	}
	v.placing.Lock()
	defer v.placing.Unlock()
	if err := n.findBound(ctx, v); err != nil {
		return err
	}
	if bound := v.bound; bound != nil {
		isSameRoom := request.Name == bound.Room || request.Name == "" && request.Kind == bound.Kind
		if isSameRoom || isHandover(*bound) || !request.FromClient {
			return n.seatBound(ctx, v, here)
		}
		v.bound = nil // the client has changed its mind
	}

	order, err := n.orderFor(ctx, s, v, request)
	if err != nil {
		return err
	}
	offer, err := n.bookAnywhere(ctx, order, v.mustStay)
	switch {
	case err != nil:
		return err
	case offer.Node == n.lease.Node():
		return here(room.Request{Name: offer.Seat.Room, State: request.State})
	case request.FromClient:
		return n.tickets.redirect(order, offer)
	}
	return n.handOver(ctx, order, offer)
}

// orderFor puts a request to its kind's Check, and into the form that travels.
func (n *Node) orderFor(ctx context.Context, s *session.Session, v *visitor, request room.Request) (record.MsgOrder, error) {
	order := newOrder(v.traveller)
	if request.FromClient && n.hasChecks() {
		if request.Kind == "" && request.Name != "" {
			_, kind, err := n.locate(ctx, request.Name, "")
			if err != nil {
				return order, err
			}
			request.Kind = kind // so that a room of another kind can't take the name meanwhile
		}
		if check := n.game.Kinds[request.Kind].Check; check != nil {
			if err := check(ctx, s, request); err != nil {
				return order, err
			}
			order.Checked = true
		}
	}
	for _, m := range request.State {
		if err := m.Err(); err != nil {
			return order, err
		}
	}

	order.Room = request.Name
	order.Kind = request.Kind
	order.Password = request.Password
	order.FromClient = request.FromClient
	order.State = encodeAll(request.State)
	order.Checkpoint = []byte(request.Checkpoint.Wire())
	if !request.FromClient {
		order.Handover = order.ID
	}
	return order, nil
}

func (n *Node) hasChecks() bool {
	for _, kind := range n.game.Kinds {
		if kind.Check != nil {
			return true
		}
	}
	return false
}

// bookAnywhere is book that, for any room of a kind, first looks for one with a free seat.
func (n *Node) bookAnywhere(ctx context.Context, order record.MsgOrder, mustStay bool) (record.MsgOffer, error) {
	if order.Room == "" && order.Kind == "" {
		return record.MsgOffer{}, refusalNoRoom
	}
	if order.Room == "" && order.Password == "" && n.lease.InTouch() {
		vacant := order
		vacant.OnlyVacant = true
		offer, err := n.ask(ctx, n.lease.Node(), vacant)
		if err == nil && offer.Seat == nil && !mustStay {
			offer, err = n.sendOrder(ctx, directory.Name(vacantClass, order.Kind), vacant)
		}
		if err != nil || offer.Seat != nil {
			return offer, err
		}
	}
	return n.book(ctx, order, mustStay)
}
