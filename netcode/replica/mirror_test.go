package replica_test

import (
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

func TestABadUpdateChangesNothing(t *testing.T) {
	type writer = replication.UpdateWriter
	layout := replication.NewLayout(game.Schema())
	ships, beacons := layout.Kind(1), layout.Kind(2)
	alien := replication.NewLayout(kinds("kind Alien = 9 {}")).Kind(9)
	atX := func(steps uint64) replication.State {
		x := replication.CellValue{Cell: 1, Value: replication.Value{N: steps}}
		return replication.Patch{Kind: ships, Mask: 1 << 1, Values: []replication.CellValue{x}}.Over(ships.Defaults)
	}
	for _, tt := range []struct {
		base uint64
		bad  func(*writer)
		err  string
	}{
		{1, func(w *writer) { w.Change(1, ships, atX(0), atX(60_000)) }, "x is outside float range -512 512 step 0.01"},
		{1, func(w *writer) { w.Change(5, ships, atX(0), atX(1)) }, "slot 5 has no Ship to change"},
		{1, func(w *writer) { w.Change(1, beacons, beacons.Defaults, beacons.Defaults) }, "slot 1 has no Beacon to change"},
		{1, func(w *writer) { w.Create(1, 7, ships, atX(0)) }, "entity 7 clashes"},
		{1, func(w *writer) { w.Create(5, 2, ships, atX(0)) }, "entity 2 clashes"},
		{1, func(w *writer) { w.Create(5, 7, ships, atX(0)); w.Create(6, 7, ships, atX(0)) }, "entity 7 clashes"},
		{1, func(w *writer) { w.Create(5, 0, ships, atX(0)) }, "no entity has such an id"},
		{1, func(w *writer) { w.Create(5, 7, alien, alien.Defaults) }, "the schema has no kind 9"},
		{1, func(w *writer) { w.Remove(replication.MaxSlots, false) }, "too many slots"},
		{2, func(*writer) {}, "update 3 is based on 2, which this mirror doesn't have"},
	} {
		b := newBed(t, replica.Options{})
		first := b.ship(0, game.Ship{})
		b.ship(0, game.Ship{})
		p := b.join()
		b.settle()

		var w writer
		w.Reset(&replication.Header{Stream: replication.Stream{Serial: 1}, Number: 3, Base: tt.base, Interval: time.Second}, new(packed.StringSender))
		w.Remove(0, true)
		tt.bad(&w)
		require.ErrorContains(t, p.Receive(w.Message()), tt.err)
		require.Equal(t, 2, p.Ships.Len())

		first.Edit().HP++
		b.settle()
		require.Equal(t, first.Get(), p.Ships.Get(first.ID()).Get())
	}
	require.ErrorIs(t, must(game.NewMirror(replica.MirrorOptions{})).Receive(dusk.Notify(replica.MSG_UPDATE)), dusk.ErrType)
}

func TestEntitiesPastAMirrorsLimitWaitForAPlace(t *testing.T) {
	if raced {
		t.Skip("too slow under the race detector")
	}
	b := newBed(t, replica.Options{Budget: 1 << 20})
	for range replication.MaxSlots + 1 {
		must(b.Scores.Create(0, game.Score{}))
	}
	p := b.join()
	b.settle()
	require.Equal(t, replica.Peer(1), p.Peer())
	require.True(t, p.Synced())
	require.Equal(t, replication.MaxSlots, p.Scores.Len())

	b.Scores.Get(1).Destroy()
	b.settle()
	require.Nil(t, p.Scores.Get(1))
	require.Equal(t, b.Scores.Len(), p.Scores.Len())
}
