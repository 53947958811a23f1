package replication_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

func TestFieldsWithPartsInWords(t *testing.T) {
	world, _ := party.NewAuthority(replica.Options{})
	mirror, _ := party.NewMirror(replica.MirrorOptions{})
	viewer, _ := world.Join(7, replica.ViewerOptions{})
	hero, err := world.Heros.Create(7, party.Hero{
		Place: dusk.Vec3{X: 1.5}, Facing: dusk.Quat{Y: 1},
		Buffs: []party.Buff{{Effect: 3, Stacks: 2}}, Target: new(int64(9)), Since: time.Unix(60, 0),
	})
	require.NoError(t, err)
	var updates []dusk.Message
	for range 2 {
		require.NoError(t, world.Tick(func(_ replica.Peer, m dusk.Message) { updates = append(updates, m) }))
		require.NoError(t, mirror.Receive(updates[len(updates)-1]))
		report, _ := mirror.Flush()
		require.NoError(t, viewer.Receive(report))
		h := hero.Edit()
		h.Place.Z -= 0.25
		h.Buffs = append(h.Buffs, party.Buff{Effect: 5, Stacks: 1})
		h.Target = nil
	}
	lastLine := func(updates []dusk.Message) (last string) {
		tracker := replication.NewTracker(party.Schema())
		for _, m := range updates {
			payload, _ := m.Payload()
			opened, err := tracker.Open(m.Type(), payload, 0)
			require.NoError(t, err)
			opened.Describe(func(line string) { last = line }, nil)
		}
		return last
	}
	require.Equal(t, "slot 0: create Hero @1: owner = 7, place = (1.5, 0, 0), facing = (0.000, 1.000, 0.000, 0.000), "+
		"buffs = [{effect = 3, stacks = 2}], target = 9, since = 1970-01-01T00:01:00Z", lastLine(updates[:1]))
	require.Equal(t, "slot 0: change Hero @1: place = (1.5, 0, -0.25), "+
		"buffs = [{effect = 3, stacks = 2}, {effect = 5, stacks = 1}], target = none", lastLine(updates))
	require.Equal(t, "slot 0: change Hero: place.z -= 0.25, "+
		"buffs has 2, buffs[1].effect = 5, target = none, target -= 9", lastLine(updates[1:]))
}
