package fuzz_test

import (
	"io"
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// partyWorld returns an authority with a hero and a mule, and the viewer of their owner.
func partyWorld() (*party.Authority, *replica.Viewer) {
	world := succeed(party.NewAuthority(replica.Options{}))
	succeed(world.Heros.Create(1, party.Hero{Buffs: []party.Buff{{Effect: 3, Stacks: 2}}, Target: new(int64(7)), Since: time.Unix(9, 0)}))
	succeed(world.Mules.Create(1, party.NewMule()))
	return world, succeed(world.Join(1, replica.ViewerOptions{}))
}

// partyTraffic returns updates and reports that have every sort of cell.
func partyTraffic() (updates, reports []dusk.Message) {
	world, viewer := partyWorld()
	mirror := succeed(party.NewMirror(replica.MirrorOptions{}))
	loaded := party.Mule{
		Bags:   []party.Bag{{Label: new("oats"), Coins: []uint16{1, 300}, Charm: new(party.NewBuff())}},
		Saddle: party.Buff{Stacks: 8}, Goal: &dusk.Vec2{X: 3}, Lean: &dusk.Quat{X: 1, W: 2}, Path: []dusk.Vec2{{Y: 9}},
		Brand: []byte{1}, Fed: new(time.Unix(1, 0)), Miles: 1009, Mood: -100,
	}
	for range 4 {
		world.Tick(func(_ replica.Peer, update dusk.Message) {
			updates = append(updates, update)
			mirror.Receive(update)
		})
		mirror.Mules.Write(2, func(m *party.Mule) { *m = loaded })
		if report, ok := mirror.Flush(); ok {
			reports = append(reports, report)
			viewer.Receive(report)
		}
		hero := world.Heros.Get(1).Edit()
		hero.Place.X++
		hero.Facing.Y++
		hero.Buffs = append(hero.Buffs, party.NewBuff())
	}
	return updates, reports
}

// Whether it comes as updates or as reports, nothing gives a field with parts a value that
// the schema doesn't allow, or breaks a dump.
func FuzzReplicaParts(f *testing.F) {
	updates, reports := partyTraffic()
	f.Add(joined(updates...))
	f.Add(joined(reports...))
	var older replication.UpdateWriter
	header := replication.Header{Stream: replication.Stream{Serial: 1}, Number: 1, Interval: time.Second}
	header.Vocabulary = []replication.Term{{Kind: 6, Fields: 2}}
	older.Reset(&header, nil)
	f.Add(joined(older.Message(), older.Message()))

	f.Fuzz(func(t *testing.T, data []byte) {
		updates := customs(data, netwire.MsgUpdate, netwire.TypeUpdate)
		reports := customs(data, netwire.MsgReport, netwire.TypeReport)
		mirror := succeed(party.NewMirror(replica.MirrorOptions{}))
		judge := succeed(party.NewAuthority(replica.Options{}))
		for _, update := range updates {
			mirror.Receive(update)
			if report, ok := mirror.Flush(); ok {
				require.NoError(t, report.Err())
			}
		}
		for e := range mirror.Heros.All() {
			succeed(judge.Heros.Create(e.Owner(), e.Get()))
			e.Smooth()
		}
		for e := range mirror.Mules.All() {
			succeed(judge.Mules.Create(e.Owner(), e.Get()))
			e.Smooth()
		}

		world, viewer := partyWorld()
		hero := world.Heros.Get(1).Get()
		for _, report := range reports {
			require.NoError(t, world.Tick(func(_ replica.Peer, update dusk.Message) { require.NoError(t, update.Err()) }))
			viewer.Receive(report)
		}
		require.Equal(t, hero, world.Heros.Get(1).Get())
		successor := succeed(party.NewAuthority(replica.Options{Epoch: 1}))
		require.NoError(t, successor.Restore(succeed(world.Save(1<<20))))

		printer := dump.NewPrinter(io.Discard, dump.Options{Schema: party.Schema()})
		for _, m := range append(updates, reports...) {
			require.NoError(t, printer.Print(m, dump.Origin{}))
		}
	})
}
