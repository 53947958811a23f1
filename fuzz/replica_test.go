package fuzz_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// An operation of two bits makes a whole state, of as many words as its kind has fields.
var replicaCost = budget{4000, 128 << 10}

// A match is an authority in epoch 1 and the mirror of peer 1, with their traffic.
type match struct {
	world            *game.Authority
	viewer           *replica.Viewer
	mirror           *game.Mirror
	own, theirs      *replica.Entity[game.Ship] // peer 1's and peer 2's
	crate            replica.ID
	updates, reports []dusk.Message
}

func succeed[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newMatch() *match {
	m := &match{
		world:  succeed(game.NewAuthority(replica.Options{Range: 50, Epoch: 1})),
		mirror: succeed(game.NewMirror(replica.MirrorOptions{})),
	}
	m.own = succeed(m.world.Ships.Create(1, game.Ship{Name: "ada", Ammo: 9}))
	m.theirs = succeed(m.world.Ships.Create(2, game.Ship{Name: "bob", X: 4}))
	m.crate = succeed(m.world.Crates.Create(1, game.NewCrate())).ID()
	m.viewer = succeed(m.world.Join(1, replica.ViewerOptions{}))
	m.viewer.Follow(m.own.ID())
	m.tick()
	return m
}

func (m *match) tick() {
	m.world.Tick(func(_ replica.Peer, update dusk.Message) {
		m.updates = append(m.updates, update)
		m.mirror.Receive(update)
	})
	if report, ok := m.mirror.Flush(); ok {
		m.reports = append(m.reports, report)
		m.viewer.Receive(report)
	}
}

// play makes traffic of every sort.
func (m *match) play() *match {
	m.world.SetSeed(42, 10)
	m.mirror.Input(game.MsgThrust{Value: 1}.Encode())
	m.mirror.Ships.Write(m.own.ID(), func(s *game.Ship) { s.Name = "bob" })
	beacon := succeed(m.mirror.Beacons.Create(game.Beacon{X: 3}))
	m.mirror.Crates.Write(m.crate, func(c *game.Crate) {
		*c = game.Crate{X: 2, Y: 1e-3, Open: true, Weight: 2, Serial: math.MaxUint64, Level: 9, Grade: game.GRADE_RARE, Cargo: []byte{1}, Key: [4]byte{2}}
	})
	m.tick()
	m.theirs.Edit().X += 0.05
	m.tick()
	m.mirror.Beacons.Destroy(beacon)
	m.tick()
	m.tick()
	return m
}

// joined returns the payloads of messages, each after its length in two bytes.
func joined(messages ...dusk.Message) (data []byte) {
	for _, m := range messages {
		payload := succeed(m.Payload())
		data = append(binary.BigEndian.AppendUint16(data, uint16(len(payload))), payload...)
	}
	return data
}

// customs is the inverse of joined, for any data.
func customs(data []byte, name dusk.Name, t dusk.Type) (messages []dusk.Message) {
	for len(data) > 2 && len(messages) < 100 {
		size := min(int(binary.BigEndian.Uint16(data)), len(data)-2)
		wire := append(binary.AppendUvarint([]byte{byte(t), byte(name)}, uint64(size)), data[2:][:size]...)
		if m, err := dusk.Parse(wire); err == nil {
			messages = append(messages, m)
		}
		data = data[2+size:]
	}
	return messages
}

func show(t *testing.T, messages []dusk.Message) {
	printer := dump.NewPrinter(io.Discard, dump.Options{Schema: game.Schema()})
	for _, m := range messages {
		require.NoError(t, printer.Print(m, dump.Origin{}))
	}
}

func contents(m *game.Mirror) (all []string) {
	for e := range m.Ships.All() {
		all = append(all, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
		e.Smooth()
	}
	for e := range m.Crates.All() {
		all = append(all, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
		e.Smooth()
	}
	return append(all, fmt.Sprint(m.Beacons.Len(), m.Scores.Len()))
}

// No run of updates breaks a mirror or takes a value out of its range, and one
// that is refused changes nothing.
func FuzzReplicaUpdates(f *testing.F) {
	f.Add(joined(newMatch().play().updates...))
	f.Fuzz(func(t *testing.T, data []byte) {
		updates := customs(data, netwire.MsgUpdate, netwire.TypeUpdate)
		replicaCost.check(t, len(data), func() {
			mirror := succeed(game.NewMirror(replica.MirrorOptions{}))
			for _, update := range updates {
				mirror.Receive(update)
			}
		})
		mirror, judge := succeed(game.NewMirror(replica.MirrorOptions{})), succeed(game.NewAuthority(replica.Options{}))
		for _, update := range updates {
			if before := contents(mirror); mirror.Receive(update) != nil {
				require.Equal(t, before, contents(mirror))
			}
			if report, ok := mirror.Flush(); ok {
				require.NoError(t, report.Err())
			}
		}
		for e := range mirror.Ships.All() {
			succeed(judge.Ships.Create(e.Owner(), e.Get()))
		}
		for e := range mirror.Crates.All() {
			succeed(judge.Crates.Create(e.Owner(), e.Get()))
		}
		show(t, updates)
	})
}

// No run of reports changes what its sender may not, or spoils another mirror.
func FuzzReplicaReports(f *testing.F) {
	f.Add(joined(newMatch().play().reports...))
	f.Fuzz(func(t *testing.T, data []byte) {
		reports := customs(data, netwire.MsgReport, netwire.TypeReport)
		replicaCost.check(t, len(data), func() {
			m := newMatch()
			for _, report := range reports {
				m.viewer.Receive(report)
			}
		})
		m := newMatch()
		witness := succeed(game.NewMirror(replica.MirrorOptions{}))
		honest := succeed(m.world.Join(2, replica.ViewerOptions{}))
		honest.Follow(m.theirs.ID())
		for _, report := range reports {
			m.viewer.Receive(report)
			for input := range m.viewer.Inputs() {
				require.NoError(t, input.Err())
			}
			require.NoError(t, m.world.Tick(func(to replica.Peer, update dusk.Message) {
				require.NoError(t, update.Err())
				if to == 2 {
					require.NoError(t, witness.Receive(update))
				}
			}))
			if answer, ok := witness.Flush(); ok {
				require.NoError(t, honest.Receive(answer))
			}
		}
		own := m.own.Get()
		own.Name = ""
		require.Equal(t, game.Ship{Ammo: 9}, own)
		require.Equal(t, game.Ship{Name: "bob", X: 4}, m.theirs.Get())
		require.Equal(t, []int{2, 0}, []int{m.world.Ships.Len(), m.world.Scores.Len()})
		show(t, reports)
	})
}

// A checkpoint is refused whole, or gives a world that can be served and saved.
func FuzzReplicaCheckpoint(f *testing.F) {
	f.Add(joined(succeed(newMatch().play().world.Save(1 << 20))))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkpoints := customs(data, netwire.MsgCheckpoint, netwire.TypeCheckpoint)
		if len(checkpoints) == 0 {
			return
		}
		var world *game.Authority
		var err error
		replicaCost.check(t, len(data), func() {
			world = succeed(game.NewAuthority(replica.Options{Epoch: 100}))
			err = world.Restore(checkpoints[0])
		})
		show(t, checkpoints)
		if err != nil {
			require.Zero(t, world.Ships.Len()+world.Crates.Len()+world.Beacons.Len()+world.Scores.Len())
			return
		}
		successor := succeed(game.NewAuthority(replica.Options{Epoch: 101}))
		require.NoError(t, successor.Restore(succeed(world.Save(math.MaxInt32))))
		require.Len(t, slices.Collect(successor.Crates.All()), world.Crates.Len())

		mirror := succeed(game.NewMirror(replica.MirrorOptions{}))
		succeed(world.Join(1, replica.ViewerOptions{}))
		ticked := world.Tick(func(_ replica.Peer, update dusk.Message) { err = mirror.Receive(update) })
		require.NoError(t, errors.Join(ticked, err))
	})
}
