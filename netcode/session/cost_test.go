// Under the race detector a sync.Pool drops what it is given, at random.

//go:build !race

package session_test

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestAllocationsOfATypedEcho(t *testing.T) {
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{Logger: quiet, Limits: session.Limits{Messages: session.Rate{Burst: 10_000}}})
	session.Handle(loop, func(s *session.Session, m protocol.MsgMove) { session.Send(s, m) })
	listener, err := link.Listen("tcp://:0", link.Options{})
	require.NoError(t, err)
	go server.Serve(listener)
	go loop.Run(t.Context())
	defer server.Shutdown(context.Background())

	// The peer is a bare socket, so that it adds nothing to the count.
	peer, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer peer.Close()
	require.NoError(t, dusk.NewWriter(peer).Write(auth("wren", password)))
	_, err = dusk.NewReader(peer).Read()
	require.NoError(t, err)

	move := []byte(protocol.MsgMove{ID: 195, Value: 'n'}.Encode().Wire())
	echo := make([]byte, len(move))
	allocations := testing.AllocsPerRun(1000, func() {
		peer.Write(move)
		io.ReadFull(peer, echo)
	})
	require.Equal(t, move, echo)
	require.Equal(t, 1.0, allocations, "only the received message itself")
}
