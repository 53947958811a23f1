package replica_test

import (
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

func TestAClientCreatesWritesAndDestroys(t *testing.T) {
	b := newBed(t, replica.Options{})
	ada, bob := b.join(), b.join()
	_, err := ada.Beacons.Create(game.Beacon{})
	require.ErrorIs(t, err, dusk.ErrMissing)
	b.settle()

	id := must(ada.Beacons.Create(game.Beacon{X: 1}))
	require.NotEqual(t, id, must(bob.Beacons.Create(game.Beacon{})))
	for range 2 {
		require.NoError(t, ada.Beacons.Write(id, func(x *game.Beacon) { x.Y++ }))
	}
	predicted, _ := ada.Beacons.Predicted(id)
	require.Equal(t, game.Beacon{X: 1, Y: 2}, predicted)
	require.Nil(t, ada.Beacons.Get(id))
	b.settle()
	require.Equal(t, predicted, bob.Beacons.Get(id).Get())
	require.Equal(t, replica.Peer(1), bob.Beacons.Get(id).Owner())

	require.NoError(t, bob.Beacons.Write(id, func(x *game.Beacon) { x.Likes++ }))
	require.ErrorIs(t, bob.Beacons.Write(id, func(x *game.Beacon) { x.X++ }), replica.ErrForbidden)
	require.ErrorIs(t, bob.Beacons.Destroy(id), replica.ErrForbidden)
	_, err = bob.Ships.Create(game.NewShip())
	require.ErrorIs(t, err, replica.ErrForbidden)
	b.settle()
	require.Equal(t, game.Beacon{X: 1, Y: 2, Likes: 1}, b.Beacons.Get(id).Get())

	require.NoError(t, ada.Beacons.Destroy(id))
	b.settle()
	require.Nil(t, bob.Beacons.Get(id))
}

func TestTheGameHasTheLastWord(t *testing.T) {
	b := newBed(t, replica.Options{MaxOwned: 2})
	b.Beacons.Approve = func(_ replica.Peer, _ *replica.Entity[game.Beacon], proposed *game.Beacon) bool {
		if proposed == nil || proposed.X < 0 {
			return false
		}
		proposed.X = min(proposed.X, 10)
		return true
	}
	p := b.join()
	b.settle()
	var ids []replica.ID
	for _, x := range []int16{-1, 99, 2, 3} {
		ids = append(ids, must(p.Beacons.Create(game.Beacon{X: x})))
	}
	require.NoError(t, p.Beacons.Write(ids[2], func(x *game.Beacon) { x.X = -2 }))
	require.NoError(t, p.Beacons.Destroy(ids[2]))
	b.settle()
	var xs []int16
	for _, id := range ids {
		if x, ok := p.Beacons.Predicted(id); ok {
			xs = append(xs, x.X)
		}
	}
	require.Equal(t, []int16{10, 2}, xs)
	require.Zero(t, p.suspicion)
}

func TestWhatTheGameAmendedIsNeverShown(t *testing.T) {
	b := newBed(t, replica.Options{})
	b.Crates.Approve = func(_ replica.Peer, _ *replica.Entity[game.Crate], proposed *game.Crate) bool {
		proposed.Label = "too long for a label"
		return true
	}
	p := b.join()
	crate := game.NewCrate()
	b.settle()
	crate.Label = "rude"
	id := must(p.Crates.Create(crate))
	b.tick()
	require.ErrorIs(t, b.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, p.Receive(m)) }), dusk.ErrRange)
	require.Equal(t, "crate", p.Crates.Get(id).Get().Label)
}

func TestAViolationCostsTrustAndARaceDoesNot(t *testing.T) {
	const own, theirs, given, gone, hidden = 1, 2, 3, 4, 5
	const owner, hp, name, likes = 0, 4, 7, 3
	layout := replication.NewLayout(game.Schema())
	stream := replication.Stream{Serial: 1}
	ships, beacons := layout.Kind(1), layout.Kind(2)
	ask := func(verb replication.Verb, k *replication.Kind, id int64) replication.Report {
		return replication.Report{Stream: stream, First: 1, Requests: []replication.Request{{Verb: verb, ID: id, Patch: replication.Patch{Kind: k}}}}
	}
	write := func(k *replication.Kind, id int64, field int, v replication.Value) replication.Report {
		r := ask(replication.Change, k, id)
		r.Requests[0].Mask = 1 << field
		r.Requests[0].Values = []replication.CellValue{{Cell: field, Value: v}}
		return r
	}
	input := func(first uint64, m dusk.Message) replication.Report {
		return replication.Report{Stream: stream, First: first, Requests: []replication.Request{{Verb: replication.Input, Input: m}}}
	}
	text, one := replication.Value{Text: "mine"}, replication.Value{N: 1}
	destroyField := write(beacons, hidden, likes, one)
	destroyField.Requests[0].Verb = replication.Destroy

	for what, tt := range map[string]struct {
		report replication.Report
		err    string
	}{
		"the authority's field":  {write(ships, own, hp, one), "replica: not allowed: only the authority writes Ship.hp"},
		"the owner":              {write(ships, own, owner, one), "only the authority writes Ship.owner"},
		"another's entity":       {write(ships, theirs, name, text), "only the owner writes Ship.name"},
		"another kind":           {write(beacons, own, likes, one), "entity 1 is no Beacon"},
		"an id never given":      {write(ships, 99, name, text), "there never was an entity 99"},
		"a number out of bounds": {write(ships, own, hp, replication.Value{N: 101}), "hp is outside int range 0 100"},
		"a text too long":        {write(ships, own, name, replication.Value{Text: "0123456789012345678901234"}), "name is outside string max 24"},
		"a write of nothing":     {ask(replication.Change, ships, theirs), "a write has no fields"},
		"destroying a field":     {destroyField, "a destruction has fields"},
		"creating a ship":        {ask(replication.Create, ships, stream.ID(1)), "only the authority creates a Ship"},
		"destroying a ship":      {ask(replication.Destroy, ships, own), "only the authority destroys a Ship"},
		"the authority's id":     {ask(replication.Create, beacons, 50), "id 50 is not this mirror's to give"},
		"another mirror's id":    {ask(replication.Create, beacons, replication.Stream{Serial: 2}.ID(1)), "not this mirror's to give"},
		"an input out of bounds": {input(1, dusk.Byte(game.MSG_THRUST, 2)), "bad input"},
		"a secret input":         {input(1, game.MsgUnlock{Value: "x"}.Encode()), "holds a secret"},
		"a gap":                  {input(2, dusk.Notify(99)), "requests from 2 on don't follow 0"},
		"a huge report":          {input(1, dusk.Bytes(99, make([]byte, 3000))), "a report of"},
		"an update never sent":   {replication.Report{Stream: stream, Latest: 99}, "update 99 is acknowledged, but was never sent"},

		"an entity just given away": {report: write(ships, given, name, text)},
		"an entity just destroyed":  {report: write(ships, gone, name, text)},
		"an entity out of sight":    {report: write(beacons, hidden, likes, one)},
		"an earlier stream":         {report: replication.Report{Stream: replication.Stream{Serial: 9}, Latest: 99}},
	} {
		t.Run(what, func(t *testing.T) {
			b := newBed(t, replica.Options{Range: 10})
			b.ship(1, game.Ship{})
			b.ship(2, game.Ship{})
			passed := b.ship(1, game.Ship{})
			passed.SetOwner(3)
			passed.SetOwner(2)
			b.ship(1, game.Ship{}).Destroy()
			must(b.Beacons.Create(0, game.Beacon{X: 99}))
			p := b.join()
			p.viewer.MoveTo(relevance.Point{})
			b.settle()
			before := must(b.Save(1000))

			if err := p.viewer.Receive(tt.report.Message(replica.DefaultBudget)); tt.err == "" {
				require.NoError(t, err)
				require.Zero(t, p.suspicion)
			} else {
				require.ErrorContains(t, err, tt.err)
				require.EqualValues(t, 10, p.suspicion)
			}
			require.True(t, before.Equal(must(b.Save(1000))), "the world changed")
			require.Empty(t, slices.Collect(p.viewer.Inputs()))
		})
	}
}

func TestTheBacklogIsBounded(t *testing.T) {
	b := newBed(t, replica.Options{})
	p := b.join()
	require.ErrorIs(t, p.Input(dusk.Bytes(99, make([]byte, 1100))), dusk.ErrTooLarge)
	require.ErrorIs(t, p.Input(game.MsgUnlock{}.Encode()), replica.ErrForbidden)
	for i := range int32(1024) {
		require.NoError(t, p.Input(dusk.Int(99, i)))
	}
	require.ErrorIs(t, p.Input(dusk.Notify(99)), replica.ErrBacklog)

	next := int32(0)
	for range 20 {
		b.tick()
		end := next + int32(p.viewer.Waiting())
		for input := range p.viewer.Inputs() {
			require.Equal(t, next, must(input.Int()))
			next++
		}
		require.Equal(t, end, next)
	}
	require.EqualValues(t, 1024, next)
	require.Zero(t, b.tick())
}

// The ship's position and the inputs still pending must agree in every update,
// whichever are lost and however full they are.
func TestAPredictionIsExactUnderLoss(t *testing.T) {
	b := newBed(t, replica.Options{Budget: 400})
	for range 500 {
		b.ship(0, game.Ship{})
	}
	avatar := b.ship(1, game.Ship{})
	p := b.join()
	p.viewer.Follow(avatar.ID())
	b.settle()
	given := 0
	for tick := range 600 {
		if tick%4 == 0 {
			require.NoError(t, p.Input(game.MsgThrust{Value: 1}.Encode()))
			given++
		}
		for e := range b.Ships.All() {
			if e != avatar {
				e.Edit().Y += 0.5
			}
		}
		for range p.viewer.Inputs() {
			avatar.Edit().X++
		}
		p.losesUpdates, p.losesReports = tick%3 == 0, tick%7 < 2 || 200 < tick && tick < 300
		b.tick()
		require.EqualValues(t, given, int(p.Ships.Get(avatar.ID()).Get().X)+len(slices.Collect(p.Pending())))
	}
}
