// Under the race detector a sync.Pool drops what it is given, at random.

//go:build !race

package rpc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestACallAllocatesOnlyToEncode(t *testing.T) {
	node := rpc.Offline(session.NewLoop(), "solo", rpc.Options{})
	sent := game.MsgKill{Value: 7}
	var received game.MsgKill
	kill := rpc.Define(node, func(m game.MsgKill) { received = m })
	encoding := testing.AllocsPerRun(1000, func() { sent.Encode() })
	require.Equal(t, encoding, testing.AllocsPerRun(1000, func() { kill.Run(sent) }))
	require.Equal(t, sent, received)
}
