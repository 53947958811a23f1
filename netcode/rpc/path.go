package rpc

import (
	"context"
	"fmt"
	"net/netip"
	"runtime/debug"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	meetAgain = 30 * time.Second

	maxUnconfirmed = 128 // in shares, and well within what the relay takes at once
	maxEarly       = 512 // messages
	linkBacklog    = 64  // messages from one link that wait for the loop
)

// A path carries direct messages between a client and one roommate: on a link of their own
// while they have one, and otherwise through the relay.
//
// Reliable messages are numbered from 1. One that goes on the link is kept until the other
// end confirms it. If the link breaks, or too many are kept, those go through the relay as
// well. The receiver skips a number that it has had, and holds one that comes early.
type path struct {
	reachable bool // both have FeatureDirect
	consented bool
	link      *link.Link
	stop      context.CancelFunc // ends the link, the attempt at one, or the wait for the next

	sent        int64
	unconfirmed []dusk.Message // envelopes, of which the last has the number sent

	delivered int64
	early     map[int64]dusk.Message
}

func (mate *roommate) send(m dusk.Message, unreliable bool) error {
	if unreliable {
		return mate.transmit(relayed.Wrap(0, m, true), true)
	}
	envelope := relayed.Wrap(mate.sent+1, m, false)
	if err := mate.transmit(envelope, false); err != nil {
		return err
	}
	mate.sent++
	if mate.link == nil {
		return nil
	}
	mate.unconfirmed = append(mate.unconfirmed, envelope)
	kept := 0
	for _, e := range mate.unconfirmed {
		kept += shares(e)
	}
	if kept >= maxUnconfirmed {
		mate.relayUnconfirmed()
	}
	return nil
}

func (mate *roommate) transmit(envelope dusk.Message, unreliable bool) error {
	if mate.link != nil {
		return send(mate.link, envelope, secretDelivery(unreliable))
	}
	return mate.relay(envelope, unreliable)
}

func (mate *roommate) relay(envelope dusk.Message, unreliable bool) error {
	return send(mate.client.session, dusk.List(relayed.MSG_RELAY_DIRECT, envelope).For(mate.ID), secretDelivery(unreliable))
}

func (mate *roommate) relayUnconfirmed() {
	for _, envelope := range mate.unconfirmed {
		mate.client.node.report(relayed.MSG_RELAY_DIRECT, mate.relay(envelope, false))
	}
	mate.unconfirmed = nil
}

// receive takes what the roommate has sent, by either route.
func (mate *roommate) receive(m dusk.Message) {
	var signal relayed.MsgRelaySignal
	switch number, inner, ok := relayed.Open(m); {
	case ok && m.Name() == relayed.MSG_RELAY_DATAGRAM:
		mate.handle(inner)
	case ok && m.Name() == relayed.MSG_RELAY_FORWARD:
		mate.receiveNumbered(number, inner)
	case m.Name() == relayed.MSG_RELAY_SIGNAL && signal.UnmarshalDusk(m) == nil && signal.Confirm != nil:
		mate.unconfirmed = slices.DeleteFunc(mate.unconfirmed, func(envelope dusk.Message) bool {
			number, _ := envelope.EntityID()
			return number <= *signal.Confirm
		})
	}
}

func (mate *roommate) receiveNumbered(number int64, m dusk.Message) {
	switch {
	case number <= mate.delivered:
		return
	case number > mate.delivered+maxEarly:
		if mate.link != nil {
			mate.link.End(nil) // which has the sender relay it
		}
		return
	case mate.early == nil:
		mate.early = make(map[int64]dusk.Message)
	}
	mate.early[number] = m
	for {
		next, ok := mate.early[mate.delivered+1]
		if !ok {
			break
		}
		mate.delivered++
		delete(mate.early, mate.delivered)
		mate.handle(next)
	}
	if mate.link != nil {
		link.Send(mate.link, relayed.MsgRelaySignal{Confirm: &mate.delivered})
	}
}

// disconnect ends the link, or the attempts at one.
func (p *path) disconnect() {
	if p.stop != nil {
		p.stop()
	}
	p.stop = nil
	p.link = nil
}

func (mate *roommate) fallBack() {
	mate.disconnect()
	mate.relayUnconfirmed()
}

func (mate *roommate) sendConsent() {
	consent := &relayed.Consent{ID: mate.ID}
	if pin, _ := mate.client.session.Link().Pin(); mate.consented {
		consent.Pin = &pin
	}
	mate.client.signal(relayed.MsgRelaySignal{Consent: consent})
}

// meet acts on the relay's introduction, if this node wants it.
func (c *client) meet(introduction relayed.Introduction) error {
	mate := c.node.roommate(introduction.ID)
	if mate == nil || !mate.consented {
		return nil
	}
	address, err := netip.ParseAddrPort(introduction.Address)
	if err != nil {
		return err
	}
	mate.fallBack()
	ctx, stop := context.WithCancel(context.Background())
	mate.stop = stop
	a := &attempt{ctx: ctx, mate: mate, loop: c.node.loop, session: c.session}
	go a.run(address, introduction.Pin)
	go func() {
		select {
		case <-a.session.Done(): // the loop may never run again
			stop()
		case <-ctx.Done():
		}
	}()
	return nil
}

// An attempt makes a link to a roommate and reads it, off the loop.
type attempt struct {
	ctx     context.Context
	mate    *roommate // for the loop alone
	loop    *session.Loop
	session *session.Session
}

func (a *attempt) run(address netip.AddrPort, pin [32]byte) {
	l, err := a.session.Link().Meet(a.ctx, address, pin)
	if err == nil {
		l.SetReceiveLimit(maxRequest + envelopeSize)
		a.do(func() { a.mate.link = l })
		a.read(l)
		l.End(nil)
		a.do(func() {
			a.mate.link = nil
			a.mate.relayUnconfirmed()
		})
	}
	select {
	case <-time.After(meetAgain):
		a.do(a.mate.sendConsent)
	case <-a.ctx.Done():
	}
}

// read returns when the link or the attempt ends.
func (a *attempt) read(l *link.Link) {
	backlog := make(chan struct{}, linkBacklog)
	for {
		m, err := l.Receive(a.ctx)
		if err != nil {
			return
		}
		select {
		case backlog <- struct{}{}:
		case <-a.ctx.Done():
			return
		}
		a.do(func() {
			<-backlog
			a.mate.receive(m)
		})
	}
}

// do has the loop run f, unless the attempt has ended by then. A panic in f ends the
// session, as it would if the message had come through the relay.
func (a *attempt) do(f func()) {
	a.loop.Do(func() {
		defer func() {
			if value := recover(); value != nil {
				a.session.Link().Abort(fmt.Errorf("%w: %v", session.ErrPanic, value))
				a.mate.client.node.options.OnError(fmt.Errorf("rpc: %w: %v\n%s", session.ErrPanic, value, debug.Stack()))
			}
		}()
		if a.ctx.Err() == nil {
			f()
		}
	})
}
