package replica_test

import (
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

type (
	ship       = replica.Entity[game.Ship]
	remoteShip = replica.Remote[game.Ship]
)

// A bed is an authority and its players, with no delay between them.
type bed struct {
	*game.Authority
	t       testing.TB
	players []*player // peer i+1 is at index i
}

type player struct {
	*game.Mirror
	viewer    *replica.Viewer
	updates   []dusk.Message // all that were sent to it
	suspicion float64

	losesUpdates, losesReports bool
}

func newBed(t testing.TB, options replica.Options) *bed {
	a, err := game.NewAuthority(options)
	require.NoError(t, err)
	return &bed{Authority: a, t: t}
}

func (b *bed) join() *player {
	p := &player{Mirror: must(game.NewMirror(replica.MirrorOptions{}))}
	b.players = append(b.players, p)
	p.viewer = must(b.Join(replica.Peer(len(b.players)), replica.ViewerOptions{Suspect: func(cost float64, _ string) { p.suspicion += cost }}))
	return p
}

func (b *bed) ship(owner replica.Peer, value game.Ship) *ship {
	e, err := b.Ships.Create(owner, value)
	require.NoError(b.t, err)
	return e
}

// tick runs one, and returns how many messages it took.
func (b *bed) tick() (messages int) {
	b.t.Helper()
	require.NoError(b.t, b.Tick(func(to replica.Peer, m dusk.Message) {
		p := b.players[to-1]
		p.updates = append(p.updates, m)
		messages++
		if !p.losesUpdates {
			require.NoError(b.t, p.Receive(m))
		}
	}))
	for _, p := range b.players {
		if report, ok := p.Flush(); ok {
			messages++
			if !p.losesReports {
				require.NoError(b.t, p.viewer.Receive(report))
			}
		}
	}
	return messages
}

// settle ticks until nothing is sent.
func (b *bed) settle() {
	b.t.Helper()
	for ticks := 0; b.tick() > 0; ticks++ {
		require.Less(b.t, ticks, 1000, "the traffic never stops")
	}
}

func (p *player) lastSize() int { return len(p.updates[len(p.updates)-1].Wire()) }
