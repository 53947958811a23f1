package game

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

// requireSteady has a peer watch its session, and sees that a working one is never called silent.
func (b *bed) requireSteady(p *peer) {
	p.do(func() { p.Watch(p.session, pingAfter) })
	for _, f := range p.hold(screen.Controls{}, 2*pingAfter) {
		require.Regexp(b, ` · \d\d ms$`, f.Status)
		require.False(b, f.Stalled)
	}
}

func TestTheStatusNamesWhoIsSilent(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		b.clear()
		b.requireSteady(b.last())
		b.network.Set(sim.Conditions{Loss: 1})
		time.Sleep(2500 * time.Millisecond)
		f := b.last().frame(screen.Controls{})
		require.Equal(b, "No word from the server for 2 s", f.Status)
		require.True(b, f.Stalled)

		b.network.Set(good)
		time.Sleep(5 * time.Second)
		require.Contains(b, b.last().frame(screen.Controls{}).Status, "On a server · ")
	})

	inMode(t, "relay", 0, func(b *bed) {
		host, ada, bob := b.peers[0], b.peers[1], b.peers[2]
		b.requireSteady(bob)
		host.loop.Do(func() { time.Sleep(3 * time.Second) })
		time.Sleep(2500 * time.Millisecond)
		require.Equal(b, "No word from the host for 2 s", bob.frame(screen.Controls{}).Status)

		ada.session.Quit("")
		bob.session.Quit("")
		b.requireSteady(host)
		b.network.Set(sim.Conditions{Loss: 1})
		time.Sleep(pingAfter + 2*time.Second)
		require.Contains(b, host.frame(screen.Controls{}).Status, "No word from the relay")
	})
}
