package carrier

import (
	"context"
	"crypto/sha256"
	"net/netip"
)

// A Meeter is a Conn that may be able to connect to other clients from its own socket.
type Meeter interface {
	// Pin returns the hash of the certificate that Meet shows, and whether Meet can work.
	Pin() (pin [sha256.Size]byte, ok bool)
	// Meet connects to a client that does the same, and reports which end was the server.
	Meet(ctx context.Context, address netip.AddrPort, pin [sha256.Size]byte, config *Config) (conn Conn, server bool, err error)
}
