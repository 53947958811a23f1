package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/claim"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// How a seat is found
//
// The node where a player is sends an order to the node that the directory names for the
// room, or to the least loaded if it names none. That one claims the room if it has to, keeps
// a seat, and answers with an offer. If it loses the race for the claim, its offer names the
// winner, and the order goes there. So a player is sent nowhere before it has a seat.

const (
	ordersSubject = "orders."
	orderAttempts = 4
	// maxStored bounds an order and a checkpoint. NATS takes 1 MiB by default.
	maxStored = 512 << 10
	// newRoomLoad is what a room adds to a node's load: itself, and its first seat.
	newRoomLoad = 2
	// readLag is more than a replica of the directory is usually behind.
	readLag = 50 * time.Millisecond
)

var (
	errDeclined = errors.New("cluster: this node won't take the order")

	refusalUnavailable = &session.Refusal{Reason: "No room can be had just now. Try again soon.", RetryAfter: 2 * time.Second}
	refusalSilent      = &session.Refusal{Reason: "The room's server doesn't answer. Try again soon.", RetryAfter: time.Second}
	refusalNoNode      = &session.Refusal{Reason: "No server can take another room just now.", RetryAfter: 2 * time.Second}
	refusalNoRoom      = &session.Refusal{Reason: "There is no such room."}
	refusalNoKind      = &session.Refusal{Reason: "There is no such kind of room."}
	refusalOtherKind   = &session.Refusal{Reason: "That room is of another kind."}
	refusalCantFollow  = &session.Refusal{Reason: "That room is on another server, and this client follows no redirects."}
)

// book gets a seat for an order. With mustStay, that has to be on this node.
func (m *member) book(ctx context.Context, order record.MsgOrder, mustStay bool) (record.MsgOffer, error) {
	var (
		passed []string // the nodes that have declined, or been silent
		owner  string
	)
	for range orderAttempts {
		if !m.lease.InTouch() {
			return record.MsgOffer{}, refusalUnavailable
		}
		node, done, err := m.route(ctx, order, owner, passed, mustStay)
		if err != nil {
			return record.MsgOffer{}, err
		}
		offer, err := m.ask(ctx, node, order)
		done()

		owner = ""
		switch {
		case err != nil:
			return offer, err
		case offer.Seat != nil:
			return offer, nil
		case offer.Owner != nil:
			owner = *offer.Owner
		default:
			passed = append(passed, node)
		}
	}
	return record.MsgOffer{}, refusalSilent
}

// route returns the node to ask, which is the owner if that is known. The caller calls done
// once it has the answer.
func (m *member) route(
	ctx context.Context, order record.MsgOrder, owner string, passed []string, mustStay bool,
) (node string, done func(), err error) {
	kind := order.Kind
	if owner == "" && order.Room != "" {
		owner, kind, err = m.locate(ctx, order.Room, order.Kind)
	}
	switch {
	case err != nil:
		return "", nil, err
	case owner == "":
		return m.leastLoaded(kind, passed, mustStay)
	case slices.Contains(passed, owner):
		return "", nil, refusalSilent
	case mustStay && owner != m.lease.Node():
		return "", nil, refusalCantFollow
	}
	return owner, func() {}, nil
}

// locate returns a room's node, if it has one, and its kind, which is the given one for a new room.
func (m *member) locate(ctx context.Context, name, kind string) (owner, itsKind string, err error) {
	owner, itsKind, err = m.claims.Locate(ctx, name)
	if err == nil && itsKind == "" && kind == "" && sleep(ctx, readLag) {
		owner, itsKind, err = m.claims.Locate(ctx, name) // look twice before a refusal that is final
	}
	itsKind = cmp.Or(itsKind, kind)
	if err == nil && itsKind == "" {
		return "", "", refusalNoRoom
	}
	return owner, itsKind, err
}

// leastLoaded prefers this node to another of the same load. Until done is called, the
// room counts towards the chosen node's load, so that a rush of new rooms is spread.
func (m *member) leastLoaded(kind string, passed []string, mustStay bool) (best string, done func(), err error) {
	self := m.lease.Node()
	nodes := m.lease.Peers()
	if mustStay {
		clear(nodes)
	}
	nodes[self] = m.status()

	m.mu.Lock()
	defer m.mu.Unlock()
	refusal := refusalNoKind
	least := 0
	for node, status := range nodes {
		if !slices.Contains(status.Kinds, kind) {
			continue
		}
		refusal = refusalNoNode
		if status.Draining || slices.Contains(passed, node) {
			continue
		}
		load := int(status.Load) + newRoomLoad*m.opening[node]
		if best == "" || load < least || load == least && node == self {
			best = node
			least = load
		}
	}
	if best == "" {
		return "", nil, refusal
	}
	m.opening[best]++
	return best, func() { m.doneOpening(best) }, nil
}

func (m *member) doneOpening(node string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.opening[node]--
	if m.opening[node] == 0 {
		delete(m.opening, node)
	}
}

// ask returns a node's offer, or its refusal as the error. A silent node's offer is empty.
func (m *member) ask(ctx context.Context, node string, order record.MsgOrder) (record.MsgOffer, error) {
	if node == m.lease.Node() {
		return withRefusal(m.offerFor(ctx, order))
	}
	offer, err := m.sendOrder(ctx, ordersSubject+node, order)
	if err == nil && offer.Node == "" {
		m.lease.NoteSilence(node)
	}
	return offer, err
}

// sendOrder is ask, of whichever node takes the orders on a subject.
func (m *member) sendOrder(ctx context.Context, subject string, order record.MsgOrder) (offer record.MsgOffer, err error) {
	data, err := encodeOrder(order)
	if err != nil {
		return offer, err
	}
	reply, err := m.engine.Request(ctx, subject, data)
	if err != nil {
		return offer, ctx.Err()
	}
	if err := offer.UnmarshalBinary(reply); err != nil {
		return offer, fmt.Errorf("cluster: another node's offer: %w", err)
	}
	m.lease.NoteStatus(offer.Node, offer.Status)
	return withRefusal(offer)
}

func encodeOrder(order record.MsgOrder) ([]byte, error) {
	data, err := order.AppendBinary(nil)
	if len(data) > maxStored {
		return nil, fmt.Errorf("cluster: %w: a request of %d bytes, and the limit is %d", dusk.ErrTooLarge, len(data), maxStored)
	}
	return data, err
}

func withRefusal(offer record.MsgOffer) (record.MsgOffer, error) {
	if r := offer.Refusal; r != nil {
		return offer, &session.Refusal{Reason: r.Reason, RetryAfter: r.Retry}
	}
	return offer, nil
}

// takeOrder answers another node.
func (m *member) takeOrder(data []byte, reply func([]byte)) {
	var order record.MsgOrder
	if err := order.UnmarshalBinary(data); err != nil || reply == nil {
		return
	}
	go func() {
		offer := m.offerFor(m.ctx, order)
		if offer.Seat != nil {
			order.Room = offer.Seat.Room
			order.Kind = offer.Seat.Kind
			m.tickets.expect(order)
		}
		reply(encode(offer))
	}()
}

// encode is for records that always fit.
func encode[T dusk.Encodable](value T) []byte { return []byte(dusk.Encode(value).Wire()) }

// offerFor has the host keep a seat, and puts the outcome in the form that travels.
func (m *member) offerFor(ctx context.Context, order record.MsgOrder) record.MsgOffer {
	ctx, cancel := context.WithTimeout(ctx, directory.Timeout)
	defer cancel()
	var seat record.Seat
	err := errDeclined
	if m.lease.InTouch() {
		seat, err = m.host.reserve(ctx, order)
	}

	offer := record.MsgOffer{Node: m.lease.Node(), Status: m.status()}
	elsewhere, isElsewhere := errors.AsType[*claim.Elsewhere](err)
	switch {
	case err == nil:
		offer.Seat = &seat
	case isElsewhere:
		offer.Owner = &elsewhere.Node
	case errors.Is(err, errDeclined), errors.Is(err, claim.ErrStopped):
		offer.Declined = &struct{}{}
	default:
		refusal := m.refusalFor(err)
		offer.Refusal = &record.Refusal{Reason: refusal.Reason, Retry: refusal.RetryAfter}
	}
	return offer
}

// refusalFor returns what to tell a player. It logs an error that is no mere outage.
func (m *member) refusalFor(err error) *session.Refusal {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, claim.ErrNoRoom) {
		return refusalNoRoom
	}
	passing := []error{ErrUnavailable, directory.ErrConflict, context.DeadlineExceeded, context.Canceled}
	if !slices.ContainsFunc(passing, func(target error) bool { return errors.Is(err, target) }) {
		m.logger.Error("no seat to be had", "error", err.Error())
	}
	return refusalUnavailable
}
