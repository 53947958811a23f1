package rpc_test

import (
	"testing"

	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// What a call adds to its body, sockets aside: encoding and decoding, or nested, nothing.
func BenchmarkCall(b *testing.B) {
	node := rpc.Offline(session.NewLoop(), "solo", rpc.Options{})
	kill := rpc.Define(node, func(game.MsgKill) {})
	b.Run("outer", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			kill.Run(game.MsgKill{Value: 7})
		}
	})
	var running *testing.B
	outer := rpc.Define(node, func(game.MsgBomb) {
		for running.Loop() {
			kill.Run(game.MsgKill{Value: 7})
		}
	})
	b.Run("nested", func(b *testing.B) {
		running = b
		b.ReportAllocs()
		outer.Run(game.MsgBomb{})
	})
}
