package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/claim"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	reasonMoved = "The room is moving to another server."
	// rejoinAfter is how long the players of such a room wait before they ask for it again.
	rejoinAfter = 250 * time.Millisecond
	// seatGrace keeps a seat for a little longer than its ticket, for the login in between.
	seatGrace = time.Second
)

// A tenant is a game's room, as its claim sees it.
type tenant struct {
	*room.Room
	node *Node
}

func (t tenant) Checkpoint(ctx context.Context, isLast bool) []byte {
	taken := make(chan []byte, 1)
	t.Do(func() {
		m, err := t.Room.Checkpoint(maxStored)
		if isLast {
			t.Evict()
		}
		if err != nil {
			t.node.logger.Error("no checkpoint", "room", t.Name(), "error", err.Error())
			taken <- nil
			return
		}
		taken <- []byte(m.Wire())
	})
	select {
	case checkpoint := <-taken:
		return checkpoint
	case <-t.Done():
	case <-ctx.Done():
	}
	if len(taken) > 0 {
		return <-taken
	}
	return nil
}

func (t tenant) Evict() { t.Interrupt(reasonMoved, rejoinAfter) }

func (t tenant) State() claim.State {
	switch err := t.Err(); {
	case err == nil:
		return claim.Running
	case errors.Is(err, room.ErrInterrupted), errors.Is(err, session.ErrShutdown):
		return claim.Interrupted
	}
	return claim.Finished
}

// underClaim wraps a kind's Open, so that no rule runs in a room that isn't claimed.
func (n *Node) underClaim(open func(*room.Room) error) func(*room.Room) error {
	return func(r *room.Room) error {
		if err := n.adopt(r); err != nil {
			return err
		}
		n.watchHandovers(r)
		if open == nil {
			return nil
		}
		return open(r)
	}
}

// adopt claims a room that the game has opened by itself, with [room.Server.Open].
func (n *Node) adopt(r *room.Room) error {
	own := tenant{r, n}
	if n.claims.Room(r.Name()) == own {
		return nil
	}
	ctx, cancel := context.WithTimeout(n.ctx, 2*directory.Timeout)
	defer cancel()
	claimed, err := n.claims.Enter(ctx, r.Name(), r.Info().Kind, func(_ string, checkpoint []byte) (claim.Room, error) {
		if checkpoint != nil {
			return nil, errors.New("cluster: the room has a checkpoint, and opens from that when a player asks for it")
		}
		return own, nil
	})
	if err == nil && claimed != own {
		return errors.New("cluster: the room is open already")
	}
	return err
}

func (n *Node) reserve(ctx context.Context, order record.MsgOrder) (record.Seat, error) {
	if order.Room != "" {
		return n.reserveByName(ctx, order)
	}
	matching := n.matching[order.Kind]
	if matching == nil || n.draining.Load() {
		return record.Seat{}, errDeclined
	}
	if err := n.requireCheck(order, order.Kind); err != nil {
		return record.Seat{}, err
	}
	if order.Password == "" {
		matching.Lock()
		defer matching.Unlock()
		r, err := n.keepSeat(order, dusk.Message{})
		switch {
		case err != nil:
			return record.Seat{}, err
		case r != nil:
			return n.seatIn(r)
		case order.OnlyVacant:
			return record.Seat{}, errDeclined
		}
	}
	order.Room = rand.Text()[:12]
	return n.reserveByName(ctx, order)
}

func (n *Node) reserveByName(ctx context.Context, order record.MsgOrder) (record.Seat, error) {
	if n.draining.Load() && n.claims.Room(order.Room) == nil {
		return record.Seat{}, errDeclined
	}
	for {
		var (
			isOpener bool
			refusal  error
		)
		entered, err := n.claims.Enter(ctx, order.Room, order.Kind, func(kind string, checkpoint []byte) (claim.Room, error) {
			isOpener = true
			refusal = n.open(order, kind, checkpoint)
			if r := n.Find(order.Room); r != nil {
				return tenant{r, n}, nil
			}
			return nil, cmp.Or(refusal, error(refusalSilent))
		})
		if err != nil {
			return record.Seat{}, err
		}

		r := entered.(tenant).Room
		if order.Kind != "" && order.Kind != r.Info().Kind {
			return record.Seat{}, refusalOtherKind
		}
		if !isOpener {
			if err := n.requireCheck(order, r.Info().Kind); err != nil {
				return record.Seat{}, err
			}
			existing := order
			existing.Kind = "" // so that nothing is opened, if the room has just closed
			_, refusal = n.keepSeat(existing, dusk.Message{})
			if r.Err() != nil {
				continue
			}
		}
		if refusal != nil {
			return record.Seat{}, refusal
		}
		return n.seatIn(r)
	}
}

// open opens a room that has been claimed, and keeps its first seat. One that goes on from
// a checkpoint stays open even if that seat is refused.
func (n *Node) open(order record.MsgOrder, kind string, stored []byte) error {
	if order.Kind != "" && order.Kind != kind {
		return refusalOtherKind
	}
	if n.matching[kind] == nil {
		return errDeclined
	}
	if err := n.requireCheck(order, kind); err != nil {
		return err
	}
	order.Kind = kind
	if stored == nil {
		stored = order.Checkpoint
	}
	checkpoint, err := dusk.Parse(stored)
	if err == nil || len(stored) == 0 {
		_, err = n.keepSeat(order, checkpoint)
	}
	if _, isRefusal := errors.AsType[*session.Refusal](err); err != nil && !isRefusal {
		return fmt.Errorf("%w: room %q: %w", claim.ErrBadCheckpoint, order.Room, err)
	}
	return err
}

// requireCheck keeps a client from getting round a kind's Check, by way of a node that lacks it.
func (n *Node) requireCheck(order record.MsgOrder, kind string) error {
	if order.FromClient && !order.Checked && n.game.Kinds[kind].Check != nil {
		return &session.Refusal{Reason: "This server can't let you into that kind of room."}
	}
	return nil
}

func (n *Node) keepSeat(order record.MsgOrder, checkpoint dusk.Message) (*room.Room, error) {
	request := room.Request{
		Name: order.Room, Kind: order.Kind, Password: order.Password, FromClient: order.FromClient, Checkpoint: checkpoint,
	}
	return n.Reserve(order.Traveller.ID, addressOf(order.Traveller), request, n.options.TicketLife+seatGrace)
}

// seatIn offers a seat only in a room that is sure to be this node's.
func (n *Node) seatIn(r *room.Room) (record.Seat, error) {
	n.census.update(r.Name())
	if _, held := n.Fence(r); !held {
		return record.Seat{}, refusalSilent
	}
	return record.Seat{Room: r.Name(), Kind: r.Info().Kind}, nil
}
