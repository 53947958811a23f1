package replica_test

import (
	"fmt"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// lastReports plays a match, and returns the reports of its last five ticks.
func lastReports(t *testing.T, ticks int) (reports []dusk.Message) {
	b := newBed(t, replica.Options{})
	own := b.ship(1, game.Ship{})
	p := b.join()
	for range ticks {
		own.Edit().X++
		require.NoError(t, b.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, p.Receive(m)) }))
		require.NoError(t, p.Input(dusk.Notify(99)))
		report, _ := p.Flush()
		require.NoError(t, p.viewer.Receive(report))
		reports = append(reports, report)
	}
	return reports[ticks-5:]
}

func TestReportsFromTheLastMatchAreIgnored(t *testing.T) {
	for _, ticks := range []int{6, 100} {
		strays := lastReports(t, ticks)
		b := newBed(t, replica.Options{})
		own := b.ship(1, game.Ship{})
		p := b.join()
		p.losesUpdates = true
		for range 8 { // enough that the short match's numbers have been sent here too
			b.tick()
			for _, stray := range strays {
				require.NoError(t, p.viewer.Receive(stray))
			}
		}
		p.losesUpdates = false
		b.settle()
		require.NoError(t, p.viewer.Receive(lastReports(t, 100)[0]), "it was overtaken")
		require.Zero(t, p.suspicion)
		require.Zero(t, p.viewer.Waiting())
		require.NotNil(t, p.Ships.Get(own.ID()))

		for range 250 {
			b.tick()
		}
		require.ErrorContains(t, p.viewer.Receive(lastReports(t, 100)[0]), "never sent")
		require.EqualValues(t, 10, p.suspicion)
	}
}

func TestAReportFromAMatchWithOtherKindsIsIgnored(t *testing.T) {
	alien := replication.NewLayout(kinds("kind Alien = 9 {}")).Kind(9)
	stray := replication.Report{
		Stream: replication.Stream{Serial: 1}, Latest: 50, First: 1,
		Requests: []replication.Request{{Verb: replication.Destroy, ID: 1, Patch: replication.Patch{Kind: alien}}},
	}
	p := newBed(t, replica.Options{}).join()
	require.NoError(t, p.viewer.Receive(stray.Message(replica.DefaultBudget)))
	require.Error(t, p.viewer.Receive(dusk.Notify(replica.MSG_REPORT)))
	require.EqualValues(t, 10, p.suspicion)
}

// greeting returns the first update of a match in which entity 1 is a Score.
func greeting(t *testing.T, epoch, serial int) dusk.Message {
	b := newBed(t, replica.Options{Epoch: epoch})
	must(b.Scores.Create(1, game.Score{}))
	for range serial {
		b.join()
	}
	b.tick()
	return b.players[serial-1].updates[0]
}

func TestALateUpdateFromTheLastMatchMisleadsNoMirror(t *testing.T) {
	for _, from := range []struct{ epoch, serial int }{{5, 1}, {0, 3}, {0, 1}} {
		for ticksBefore := range 4 {
			t.Run(fmt.Sprintf("%+v after %d ticks", from, ticksBefore), func(t *testing.T) {
				b := newBed(t, replica.Options{})
				own := b.ship(2, game.Ship{})
				b.join()
				p := b.join()
				for range ticksBefore {
					own.Edit().X++
					b.tick()
				}
				require.NoError(t, p.Receive(greeting(t, from.epoch, from.serial)))
				b.settle()
				require.Zero(t, p.Scores.Len())
				require.Equal(t, 1, p.Ships.Len())
				require.Equal(t, own.Get(), p.Ships.Get(own.ID()).Get())

				require.NoError(t, p.Ships.Write(own.ID(), func(s *game.Ship) { s.Name = "ada" }))
				b.settle()
				require.Equal(t, "ada", p.Ships.Get(own.ID()).Get().Name)
				require.Zero(t, p.suspicion)
			})
		}
	}
}

func TestAHostThatHasAnsweredKeepsItsMirror(t *testing.T) {
	b := newBed(t, replica.Options{Epoch: 2})
	b.ship(1, game.Ship{})
	p := b.join()
	b.settle()

	former := must(game.NewAuthority(replica.Options{Epoch: 1}))
	must(former.Join(1, replica.ViewerOptions{}))
	var err error
	for range replication.Window + 1 {
		require.NoError(t, err)
		require.NoError(t, former.Tick(func(_ replica.Peer, m dusk.Message) { err = p.Receive(m) }))
		require.Equal(t, 1, p.Ships.Len())
	}
	require.ErrorContains(t, err, "a new game needs a new mirror")
}

func TestAMirrorReturnsToAHostThatItLeftByMistake(t *testing.T) {
	b := newBed(t, replica.Options{Epoch: 2})
	own := b.ship(1, game.Ship{})
	p := b.join()
	fly := func() {
		for range 20 {
			own.Edit().X++
			b.tick()
		}
	}
	p.losesReports = true // so the host never answers
	fly()
	left := p.Ships.Get(own.ID())
	last := left.Get()

	former := must(game.NewAuthority(replica.Options{Epoch: 1}))
	must(former.Join(1, replica.ViewerOptions{}))
	for range 10 {
		require.Equal(t, 1, p.Ships.Len())
		require.NoError(t, former.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, p.Receive(m)) }))
	}
	require.Zero(t, p.Ships.Len())

	p.losesReports = false
	fly()
	require.Equal(t, own.Get(), p.Ships.Get(own.ID()).Get())
	require.Zero(t, p.suspicion)
	require.Equal(t, last, left.Get())
	require.Equal(t, last, left.Smooth(), "a Remote that has left keeps its last values")
}

func TestWritingWhatWasGainedSinceTheCheckpointCostsNoTrust(t *testing.T) {
	for _, writes := range []int{1, 500} { // the many take several reports
		b := newBed(t, replica.Options{Epoch: 1})
		gained := b.ship(replica.Nobody, game.Ship{}).ID()
		checkpoint := must(b.Save(1000))
		b.Ships.Get(gained).SetOwner(1)
		p := b.join()
		b.settle()

		b.Authority = must(game.NewAuthority(replica.Options{Epoch: 2}))
		require.NoError(t, b.Restore(checkpoint))
		p.viewer = must(b.Join(1, replica.ViewerOptions{Suspect: func(cost float64, _ string) { p.suspicion += cost }}))
		p.losesUpdates = true
		b.tick()
		p.losesUpdates = false
		b.tick()
		for i := range writes {
			require.NoError(t, p.Ships.Write(gained, func(s *game.Ship) { s.Name = fmt.Sprint(i) }))
		}
		b.settle()
		require.Zero(t, p.suspicion)
		require.False(t, p.Ships.Get(gained).Mine())
		require.Empty(t, b.Ships.Get(gained).Get().Name)

		// Now the mirror knows better.
		const name = 7
		mine := replication.CellValue{Cell: name, Value: replication.Value{Text: "mine"}}
		patch := replication.Patch{Kind: replication.NewLayout(game.Schema()).Kind(1), Mask: 1 << name, Values: []replication.CellValue{mine}}
		cheat := replication.Report{
			Stream: replication.Stream{Epoch: 2, Serial: 1}, First: uint64(writes) + 1,
			Requests: []replication.Request{{Verb: replication.Change, ID: int64(gained), Patch: patch}},
		}
		require.ErrorIs(t, p.viewer.Receive(cheat.Message(replica.DefaultBudget)), replica.ErrForbidden)
		require.EqualValues(t, 10, p.suspicion)
	}
}

func TestWritingWhatHasChangedHandsManyTimesCostsNoTrust(t *testing.T) {
	for _, others := range []int{2, 40} {
		b := newBed(t, replica.Options{})
		ball := b.ship(1, game.Ship{})
		p := b.join()
		b.settle()
		for pass := range 40 {
			ball.SetOwner(replica.Peer(2 + pass%others))
		}
		require.NoError(t, p.Ships.Write(ball.ID(), func(s *game.Ship) { s.Name = "mine" }))
		b.settle()
		require.Zero(t, p.suspicion)
		require.Empty(t, ball.Get().Name)
	}
}
