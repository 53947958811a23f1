package cluster

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A ticket is the id of an order, and an HMAC-SHA256 of what that order is for: the node,
// the room and the player. The node that has kept the seat remembers the order, and forgets
// it when the ticket is used or its life is over. So a ticket holds nothing to be read, no
// two clocks are compared, and checking one never waits for the directory.

const minKeySize = 16

type orderID = [16]byte

// One refusal serves for every bad ticket. An honest player who was slow starts again.
var refusalTicket = &session.Refusal{Reason: "The ticket is no longer good. Please log in again.", RetryAfter: 250 * time.Millisecond}

var (
	errUnknownTicket = errors.New("cluster: the ticket has been used, has expired, or is for another node")
	errForgedTicket  = errors.New("cluster: the ticket is for another player, or signed with a key that this node lacks")
)

// A ticketDesk signs one node's tickets, and checks those that are brought to it.
type ticketDesk struct {
	node string
	life time.Duration

	mu       sync.Mutex
	keys     [][]byte // never empty
	expected map[orderID]expected
}

type expected struct {
	order record.MsgOrder
	until time.Time
}

func newTicketDesk(node string, life time.Duration, keys [][]byte) *ticketDesk {
	d := &ticketDesk{node: node, life: life, expected: make(map[orderID]expected)}
	d.setKeys(keys)
	return d
}

func checkKeys(keys [][]byte) error {
	for i, key := range keys {
		if len(key) < minKeySize {
			return fmt.Errorf("cluster: key %d has %d bytes, and needs at least %d", i+1, len(key), minKeySize)
		}
	}
	return nil
}

func (d *ticketDesk) setKeys(keys [][]byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.keys = nil
	for _, key := range keys {
		d.keys = append(d.keys, slices.Clone(key))
	}
	if len(keys) == 0 {
		d.keys = [][]byte{nil} // the order's secret alone
	}
}

// SetKeys replaces [Options.Keys]. To rotate, give every node (old, new), then every node
// (new, old), and after [Options.TicketLife] the new one alone.
func (m *member) SetKeys(keys ...[]byte) error {
	if err := checkKeys(keys); err != nil {
		return err
	}
	m.tickets.setKeys(keys)
	return nil
}

// newOrder returns an order with its random parts.
func newOrder(traveller record.Traveller) record.MsgOrder {
	order := record.MsgOrder{Traveller: traveller}
	rand.Read(order.ID[:])
	rand.Read(order.Secret[:])
	return order
}

func newTraveller(login *session.Login, w session.Welcome) record.Traveller {
	return record.Traveller{
		Login: login.Player, Player: w.Player, ID: w.ID, IP: login.RemoteAddr.Addr().AsSlice(), Fields: encodeAll(w.Fields),
	}
}

func addressOf(t record.Traveller) netip.Addr {
	ip, _ := netip.AddrFromSlice(t.IP)
	return ip
}

func encodeAll(messages []dusk.Message) (encoded [][]byte) {
	for _, m := range messages {
		encoded = append(encoded, []byte(m.Wire()))
	}
	return encoded
}

// parseAll leaves a message that doesn't parse in its place, invalid and with its error.
func parseAll(encoded [][]byte) (messages []dusk.Message) {
	for _, data := range encoded {
		m, _ := dusk.Parse(data)
		messages = append(messages, m)
	}
	return messages
}

// redirect returns the way to the seat that an offer has.
func (d *ticketDesk) redirect(order record.MsgOrder, offer record.MsgOffer) *session.Redirect {
	d.mu.Lock()
	key := d.keys[0]
	d.mu.Unlock()
	order.Room = offer.Seat.Room
	return &session.Redirect{Address: offer.Status.Address, Ticket: signTicket(key, offer.Node, order, order.Traveller.Login)}
}

func signTicket(key []byte, node string, order record.MsgOrder, login string) []byte {
	mac := hmac.New(sha256.New, slices.Concat(order.Secret[:], key))
	fmt.Fprintf(mac, "%x %q %q %q %q %d", order.ID, node, order.Room, login, order.Traveller.Player, order.Traveller.ID)
	return mac.Sum(slices.Clone(order.ID[:]))
}

// expect remembers an order for which this node has kept a seat.
func (d *ticketDesk) expect(order record.MsgOrder) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.expected[order.ID] = expected{order: order, until: time.Now().Add(d.life)}
	id := order.ID
	time.AfterFunc(d.life, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.expected, id)
	})
}

// redeem returns a ticket's order, once. A bad ticket doesn't spoil the good one.
func (d *ticketDesk) redeem(ticket []byte, login string) (record.MsgOrder, error) {
	var id orderID
	copy(id[:], ticket)
	d.mu.Lock()
	defer d.mu.Unlock()
	e, found := d.expected[id]
	if !found || time.Now().After(e.until) {
		return record.MsgOrder{}, errUnknownTicket
	}
	isSigned := func(key []byte) bool { return hmac.Equal(ticket, signTicket(key, d.node, e.order, login)) }
	if !slices.ContainsFunc(d.keys, isSigned) {
		return record.MsgOrder{}, errForgedTicket
	}
	delete(d.expected, id)
	return e.order, nil
}

// admit checks a login that has a ticket.
func (m *member) admit(ctx context.Context, login *session.Login) (record.MsgOrder, session.Welcome, error) {
	order, err := m.tickets.redeem(login.Ticket, login.Player)
	if errors.Is(err, errForgedTicket) {
		m.logger.Warn("bad ticket", "remote", login.RemoteAddr.String(), "error", err.Error())
	}
	if err != nil {
		return order, session.Welcome{}, refusalTicket
	}
	t := order.Traveller
	welcome := session.Welcome{ID: t.ID, Player: t.Player, Fields: parseAll(t.Fields)}
	if m.options.Arrive != nil {
		err = m.options.Arrive(ctx, &welcome)
	}
	return order, welcome, err
}
