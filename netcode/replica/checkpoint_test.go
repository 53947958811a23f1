package replica_test

import (
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

func TestAMirrorSurvivesAChangeOfHost(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10})
	own := b.ship(1, game.Ship{Ammo: 3})
	flag := b.ship(0, game.Ship{X: 99})
	p := b.join()
	flag.SetAlways(true)
	b.settle()
	checkpoint := must(b.Save(1000))
	savedAt := b.Now()
	unsaved := b.ship(1, game.Ship{})
	own.Edit().X = 5
	b.settle()
	own.Edit().X = 6
	p.losesUpdates = true
	b.tick()
	straggler := p.updates[len(p.updates)-1]
	remote := p.Ships.Get(own.ID())

	var entered, left []replica.ID
	p.Ships.OnEnter = func(e *remoteShip) { entered = append(entered, e.ID()) }
	p.Ships.OnLeave = func(e *remoteShip, _ bool) { left = append(left, e.ID()) }
	b.Authority = must(game.NewAuthority(replica.Options{Range: 10, Epoch: 1}))
	require.NoError(t, b.Restore(checkpoint))
	require.Equal(t, savedAt, b.Now())
	p.viewer = must(b.Join(1, replica.ViewerOptions{}))
	p.losesUpdates = false
	fresh := b.ship(1, game.Ship{})
	b.settle()
	require.NoError(t, p.Receive(straggler))

	require.Greater(t, fresh.ID(), unsaved.ID())
	require.Equal(t, []replica.ID{fresh.ID()}, entered)
	require.Equal(t, []replica.ID{unsaved.ID()}, left)
	require.Same(t, remote, p.Ships.Get(own.ID()))
	require.Equal(t, game.Ship{Ammo: 3}, remote.Get())
}

func TestBadCheckpoints(t *testing.T) {
	b := newBed(t, replica.Options{Epoch: 3})
	b.ship(0, game.Ship{Name: "ada"})
	_, err := b.Save(10)
	require.ErrorIs(t, err, dusk.ErrTooLarge)

	checkpoint := must(b.Save(1000))
	require.ErrorIs(t, b.Restore(checkpoint), replica.ErrForbidden)
	require.EqualError(t, newBed(t, replica.Options{Epoch: 3}).Restore(checkpoint),
		"replica: out of range: the checkpoint is of epoch 3, so Options.Epoch must be higher than that")
	require.ErrorIs(t, newBed(t, replica.Options{Epoch: 4}).Restore(dusk.Notify(252)), dusk.ErrType)
	require.ErrorIs(t, must(replica.NewAuthority(game.Schema(), replica.Options{Epoch: 4})).Restore(checkpoint), replica.ErrSchema)
}
