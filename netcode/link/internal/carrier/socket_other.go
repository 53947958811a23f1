//go:build !linux

package carrier

import (
	"net"
	"time"
)

func tuneSystem(net.Conn, time.Duration) {}

func hasVanished(net.Conn, time.Duration) bool { return false }

func isDisconnected(net.Conn) bool { return false }

func disconnect(net.Conn) {}

func unacknowledged(net.Conn) (n int, known bool) { return 0, false }

// Measure returns what the system knows of a TCP connection: here, nothing.
func Measure(net.Conn) Path { return Path{} }
