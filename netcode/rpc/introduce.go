package rpc

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// This file is the relay's part in direct traffic.

// consent introduces m and another member, once both have asked. That uses up their consents.
func (m *member) consent(c relayed.Consent) {
	other := m.room.find(c.ID)
	if other == nil || other == m {
		return
	}
	m.toward(other).pin = c.Pin
	if c.Pin == nil || other.toward(m).pin == nil {
		return
	}
	ours := m.validatedAddress()
	theirs := other.validatedAddress()
	if sameScope(ours.Addr(), theirs.Addr()) {
		m.introduceTo(other, ours)
		other.introduceTo(m, theirs)
	}
}

func (m *member) introduceTo(other *member, address netip.AddrPort) {
	p := m.toward(other)
	introduction := &relayed.Introduction{ID: m.ID, Address: address.String(), Pin: *p.pin}
	p.pin = nil
	session.Send(other.session, relayed.MsgRelaySignal{Introduce: introduction})
}

// validatedAddress returns where m's packets come from, if its link is QUIC, or else zero.
// QUIC has proved that m receives at that very port, in the handshake and after each move.
// A byte stream's address says nothing of who has the UDP port, and may be a proxy's word.
func (m *member) validatedAddress() netip.AddrPort {
	if l := m.session.Link(); l.MaxUnreliable() > 0 {
		return l.RemoteAddr()
	}
	return netip.AddrPort{}
}

// sameScope reports whether two addresses are both public, both private or both loopback,
// in one version of IP. Otherwise one would mean another machine to the other member, such
// as its own.
func sameScope(a, b netip.Addr) bool {
	if a.Is4() != b.Is4() {
		return false
	}
	return a.IsLoopback() && b.IsLoopback() || a.IsGlobalUnicast() && b.IsGlobalUnicast() && a.IsPrivate() == b.IsPrivate()
}

// forwardDirect passes on a direct message, with its sender's id in place of its receiver's.
func (m *member) forwardDirect(envelope dusk.Message) error {
	to, inner, ok := relayed.Open(envelope)
	size := len(envelope.Wire())
	switch {
	case m.Direct == nil:
		return errors.New("a direct message, without the feature")
	case !ok:
		return errEnvelope
	case size > maxRequest+2*envelopeSize:
		return fmt.Errorf("a direct message of %d bytes", size-2*envelopeSize)
	}
	other := m.room.find(to)
	if other == nil || other == m || other.Direct == nil {
		return nil
	}
	allowance := m.toward(other).messages
	unreliable := inner.Name() == relayed.MSG_RELAY_DATAGRAM
	switch {
	case unreliable && allowance.Tokens() < float64(allowance.Burst())/2:
		return nil // the other half is for reliable messages, which can't be left out
	case allowance.AllowN(time.Now(), shares(inner)):
		return send(other.session, envelope.For(m.ID), secretDelivery(unreliable))
	case !unreliable:
		m.session.Quit("Too many direct messages.")
	}
	return nil
}

// shares returns how many times a direct message counts against [RelayOptions.Requests].
func shares(envelope dusk.Message) int { return 1 + len(envelope.Wire())/requestShare }
