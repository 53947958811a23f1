package link

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// meetingPeerTimeout is short, since two clients can fall back on their server.
const meetingPeerTimeout = 5 * time.Second

// Pin returns the SHA-256 of the certificate that this end shows in [Link.Meet], and
// whether the link can meet at all. It must have been dialled by QUIC, with that
// transport's option Meet.
func (l *Link) Pin() (pin [sha256.Size]byte, ok bool) {
	if meeter, ok := l.conn.(carrier.Meeter); ok {
		return meeter.Pin()
	}
	return pin, false
}

// Meet returns a link to another client, which calls Meet at about the same time. Each
// gives the other's [Link.Pin], and the address at which their server sees the other.
// Both send from the sockets that the server sees, which opens a way through most NATs.
//
// The new link has l's options, with a PeerTimeout of 5 seconds at most, and can outlive
// l. The wait ends with ctx, or after [Options.HandshakeTimeout]. If l has no pin, the
// error wraps [errors.ErrUnsupported].
func (l *Link) Meet(ctx context.Context, address netip.AddrPort, pin [sha256.Size]byte) (*Link, error) {
	if _, ok := l.Pin(); !ok {
		return nil, fmt.Errorf("link: meet %v: %w: it needs QUIC, with the option Meet", address, errors.ErrUnsupported)
	}
	s := newSettings(l.settings.Options)
	s.PeerTimeout = min(s.PeerTimeout, meetingPeerTimeout)
	ctx, cancel := context.WithTimeout(ctx, s.HandshakeTimeout)
	defer cancel()
	conn, server, err := l.conn.(carrier.Meeter).Meet(ctx, address, pin, s.config(nil))
	if err != nil {
		return nil, fmt.Errorf("link: meet %v: %w", address, err)
	}
	return newLink(conn, s, server), nil
}
