package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// How a player is handed over
//
// A server's Move to a room on another node is a hand-over. Its order, with the player's
// state, is stored in the directory once the seat is kept, and only then does the player
// leave its room. It is erased when the new room has the player in a checkpoint. So from
// first to last the player is in its old room, in the directory or in the new room.
//
// If the player never arrives, or the new room's node dies first, it logs in again somewhere.
// Whatever room it then asks for, it is taken to that of the stored order.

// eraseLooks is how often an order that isn't found is looked for, since a read may lag.
const eraseLooks = 3

func handoverKey(player string) string { return directory.Name("handover", player) }

func isHandover(order record.MsgOrder) bool { return order.Handover != orderID{} }

// handOver stores an order that has a seat, and returns the redirect.
func (n *Node) handOver(ctx context.Context, order record.MsgOrder, offer record.MsgOffer) error {
	redirect := n.tickets.redirect(order, offer)
	stored := record.MsgOrder{
		Handover: order.Handover, Room: offer.Seat.Room, Kind: offer.Seat.Kind, Password: order.Password, State: order.State,
	}
	player := order.Traveller.Player
	err := n.storeHandover(ctx, player, stored)
	context.AfterFunc(ctx, func() {
		if context.Cause(ctx) != error(redirect) {
			n.eraseHandover(player, order.Handover) // the player has stayed, and even a write that failed may have taken effect
		}
	})
	if err != nil {
		return err
	}
	return redirect
}

// storeHandover replaces any earlier one, which the player has completed by now.
func (n *Node) storeHandover(ctx context.Context, player string, order record.MsgOrder) error {
	value, err := encodeOrder(order)
	if err != nil {
		return err
	}
	for range orderAttempts {
		entry, err := n.engine.Get(ctx, handoverKey(player))
		if err != nil {
			return err
		}
		_, err = n.engine.Swap(ctx, handoverKey(player), entry.Revision, value)
		if !errors.Is(err, directory.ErrConflict) {
			return err
		}
		sleep(ctx, readLag)
	}
	return directory.ErrConflict
}

// readHandover returns an order with no Handover if none is stored.
func (n *Node) readHandover(ctx context.Context, player string) (order record.MsgOrder, revision uint64, err error) {
	entry, err := n.engine.Get(ctx, handoverKey(player))
	if err != nil || len(entry.Value) == 0 {
		return order, entry.Revision, err
	}
	if err := order.UnmarshalBinary(entry.Value); err != nil {
		return order, 0, fmt.Errorf("cluster: the directory's hand-over of %q: %w", player, err)
	}
	return order, entry.Revision, nil
}

// eraseHandover outlasts an outage. It leaves a later hand-over of the same player alone.
func (n *Node) eraseHandover(player string, id orderID) {
	for looks := 0; looks < eraseLooks; {
		stored, revision, err := n.readHandover(n.ctx, player)
		switch {
		case err != nil:
		case stored.Handover != id:
			looks++
		default:
			if _, err := n.engine.Swap(n.ctx, handoverKey(player), revision, nil); err == nil {
				return
			}
		}
		if !sleep(n.ctx, n.lease.RetryInterval()) {
			return
		}
	}
}

// findBound looks for an unfinished hand-over, before a session's first room.
func (n *Node) findBound(ctx context.Context, v *visitor) error {
	if !v.mayBeBound {
		return nil
	}
	if !n.lease.InTouch() {
		return refusalUnavailable
	}
	stored, _, err := n.readHandover(ctx, v.traveller.Player)
	if err != nil {
		return err
	}
	v.mayBeBound = false
	if isHandover(stored) {
		v.bound = &stored
	}
	return nil
}

// seatBound takes a player where it is bound, with its state.
func (n *Node) seatBound(ctx context.Context, v *visitor, here func(room.Request) error) error {
	bound := v.bound
	hasSeatHere := bound.ID != orderID{} // it is a ticket's order, and not a stored one
	if !hasSeatHere {
		order := newOrder(v.traveller)
		order.Handover = bound.Handover
		order.Room = bound.Room
		order.Kind = bound.Kind
		order.Password = bound.Password
		order.State = bound.State
		offer, err := n.bookAnywhere(ctx, order, false)
		if refusal, ok := errors.AsType[*session.Refusal](err); ok && refusal.RetryAfter == 0 {
			order.Room = "" // the name has gone to a room of another kind
			offer, err = n.bookAnywhere(ctx, order, false)
		}
		if err != nil {
			return err
		}
		if offer.Node != n.lease.Node() {
			return n.tickets.redirect(order, offer)
		}
		bound.Room = offer.Seat.Room
	}

	v.setDelivered(bound.Handover)
	err := here(room.Request{Name: bound.Room, State: parseAll(bound.State)})
	switch {
	case err == nil || ctx.Err() == nil && !isHandover(*bound):
		v.bound = nil
	case ctx.Err() != nil:
		// The placement that has superseded this one takes the seat.
	case hasSeatHere:
		bound.ID = orderID{} // the room has closed meanwhile, so book another seat
		return n.seatBound(ctx, v, here)
	}
	return err
}

func (v *visitor) setDelivered(id orderID) (before orderID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	before = v.delivered
	v.delivered = id
	return before
}

// watchHandovers has a room's checkpoint follow each player who is handed to it or from it.
func (n *Node) watchHandovers(r *room.Room) {
	r.OnJoin(func(p *room.Player) {
		if id := n.visitors.Get(p.Session).setDelivered(orderID{}); id != (orderID{}) {
			n.claims.Save(r.Name(), func() { n.eraseHandover(p.Player(), id) })
		}
	})
	r.OnLeave(func(_ *room.Player, why error) {
		if errors.Is(why, session.ErrMoved) {
			n.claims.Save(r.Name(), nil)
		}
	})
}
