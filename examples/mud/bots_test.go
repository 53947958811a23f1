package main

import (
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBotsSuggestAServerOnEverySystem(t *testing.T) {
	const refusedOnWindows = syscall.Errno(10061)
	server := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7423}
	for _, refused := range []error{syscall.ECONNREFUSED, refusedOnWindows} {
		require.ErrorContains(t, suggestServing(&net.OpError{Op: "dial", Addr: server, Err: refused}), "mud serve")
	}
	for _, other := range []error{
		nil,
		&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}},
		&net.OpError{Op: "read", Addr: server, Err: syscall.ECONNRESET},
	} {
		require.Equal(t, other, suggestServing(other))
	}
}
