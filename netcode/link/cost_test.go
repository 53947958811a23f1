// Under the race detector a sync.Pool drops what it is given, at random.

//go:build !race

package link_test

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestATypedSendAllocatesNothing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	l, err := link.Dial(t.Context(), listener.Addr().String(), link.Options{})
	require.NoError(t, err)
	defer l.Abort(nil)
	peer, err := listener.Accept()
	require.NoError(t, err)
	defer peer.Close()

	move := protocol.MsgMove{ID: 195, Value: 'n'}
	arrived := make([]byte, len(move.Encode().Wire()))
	require.Zero(t, testing.AllocsPerRun(1000, func() {
		link.Send(l, move)
		io.ReadFull(peer, arrived) // so that each send finds the link idle
	}))
	require.Equal(t, move.Encode().Wire(), string(arrived))
}
