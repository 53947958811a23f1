package conformtest

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A match joins a mirror to an authority, and writes down all that the mirror is given and does.
type match struct {
	t      *testing.T
	schema *schema.Schema
	steps  []step

	authority *replica.Authority
	viewer    *replica.Viewer
	mirror    *replica.Mirror
	ships     *replica.View[game.Ship]
	beacons   *replica.View[game.Beacon]
	inSight   map[replica.ID]func(smooth bool) any // describes each entity
	events    []string                             // of the update that is being received

	random    *rand.Rand
	lossy     bool
	flipsBits bool
	late      []dusk.Message // updates that come after the next
	received  []dusk.Message
}

func newMatch(t *testing.T, s *schema.Schema) *match {
	m := &match{
		t:       t,
		schema:  s,
		mirror:  must(replica.NewMirror(s, replica.MirrorOptions{})),
		inSight: map[replica.ID]func(bool) any{},
		random:  rand.New(rand.NewPCG(1, 2)),
	}
	if s == party.Schema() {
		watch[party.Hero](m, "Hero")
		watch[party.Mule](m, "Mule")
		return m
	}
	m.ships = watch[game.Ship](m, "Ship")
	m.beacons = watch[game.Beacon](m, "Beacon")
	watch[game.Score](m, "Score")
	watch[game.Crate](m, "Crate")
	return m
}

func watch[T any](m *match, kind string) *replica.View[T] {
	view := must(replica.NewView[T](m.mirror, kind))
	note := func(event string, e *replica.Remote[T]) {
		m.events = append(m.events, event+" "+neutral(e.ID()).(string))
	}
	view.OnEnter = func(e *replica.Remote[T]) {
		note("enter", e)
		m.inSight[e.ID()] = func(smooth bool) any {
			value := neutral(e.Get())
			if smooth {
				value = rounded(neutral(e.Smooth()))
			}
			return map[string]any{"id": neutral(e.ID()), "kind": kind, "owner": neutral(e.Owner()), "value": value}
		}
	}
	view.OnChange = func(e *replica.Remote[T], _ T) { note("change", e) }
	view.OnLeave = func(e *replica.Remote[T], destroyed bool) {
		delete(m.inSight, e.ID())
		if destroyed {
			note("destroy", e)
		} else {
			note("leave", e)
		}
	}
	return view
}

// rounded cuts the floats in a neutral value to four decimals, on which all processors agree.
func rounded(value any) any {
	switch v := value.(type) {
	case float64:
		return math.Round(v*1e4) / 1e4
	case map[string]any:
		for key := range v {
			v[key] = rounded(v[key])
		}
	}
	return value
}

func (m *match) entities(smooth bool) []any {
	all := []any{}
	for _, id := range slices.Sorted(maps.Keys(m.inSight)) {
		all = append(all, m.inSight[id](smooth))
	}
	return all
}

func (m *match) host(a *replica.Authority) {
	m.authority = a
	m.viewer = must(a.Join(player, replica.ViewerOptions{}))
	m.viewer.MoveTo(relevance.Point{})
}

func (m *match) hostGame(options replica.Options) *game.Authority {
	a := must(game.NewAuthority(options))
	m.host(a.Authority)
	return a
}

// tick lets about a tick's time pass, and carries an update and a report. It reports whether there was either.
func (m *match) tick() (busy bool) {
	const lost, late, repeated = 0, 1, 2
	wait := 41 + m.random.IntN(19)
	time.Sleep(time.Duration(wait) * time.Millisecond)
	m.steps = append(m.steps, step{"step": "wait", "ms": wait})

	overtaken := m.late
	m.late = nil
	require.NoError(m.t, m.authority.Tick(func(_ replica.Peer, update dusk.Message) {
		busy = true
		switch m.fate() {
		case lost:
		case late:
			m.late = append(m.late, update)
		case repeated:
			m.receive(update)
			m.receive(update)
		default:
			m.receive(update)
		}
	}))
	for _, update := range overtaken {
		m.receive(update)
	}
	m.steps = append(m.steps, step{
		"step": "look", "now": rounded(m.mirror.Now()), "shown": rounded(m.mirror.Shown()), "entities": m.entities(true),
	})
	report, ok := m.flush()
	if ok && m.fate() > late {
		require.NoError(m.t, m.viewer.Receive(report))
	}
	return busy || ok
}

// fate is one of six for a message on a lossy network, and otherwise the last of those.
func (m *match) fate() int {
	if m.lossy {
		return m.random.IntN(6)
	}
	return 5
}

// settle mends the network, and ticks until nothing is sent.
func (m *match) settle() {
	m.lossy = false
	for ticks := 0; m.tick(); ticks++ {
		require.Less(m.t, ticks, 100, "the traffic never stops")
		for range m.viewer.Inputs() {
		}
	}
}

func (m *match) receive(update dusk.Message) {
	if m.flipsBits {
		m.refuseFlips(update)
	}
	m.events = []string{}
	require.NoError(m.t, m.mirror.Receive(update))
	m.received = append(m.received, update)
	m.steps = append(m.steps, step{
		"step": "receive", "hex": hexOf(update), "events": m.events, "entities": m.entities(false),
		"synced": m.mirror.Synced(), "pending": len(slices.Collect(m.mirror.Pending())),
	})
}

// refuseFlips tries each flip on a mirror of its own, since one that is accepted does harm.
func (m *match) refuseFlips(update dusk.Message) {
	const head = 3 // a type, a name and a short length
	for bit := 8 * head; bit < 8*len(update.Wire()); bit++ {
		flipped := []byte(update.Wire())
		flipped[bit/8] ^= 0x80 >> (bit % 8)
		damaged := must(dusk.Parse(flipped))
		trial := newMatch(m.t, m.schema).mirror
		for _, earlier := range m.received {
			require.NoError(m.t, trial.Receive(earlier))
		}
		if trial.Receive(damaged) != nil {
			require.Error(m.t, m.mirror.Receive(damaged))
			m.steps = append(m.steps, step{"step": "refuse", "hex": hexOf(damaged)})
		}
	}
	m.flush()
}

func (m *match) flush() (dusk.Message, bool) {
	report, ok := m.mirror.Flush()
	m.steps = append(m.steps, step{"step": "flush", "hex": hexOf(report)})
	return report, ok
}

func (m *match) input(input dusk.Message) {
	require.NoError(m.t, m.mirror.Input(input))
	m.steps = append(m.steps, step{"step": "input", "hex": hexOf(input)})
}

func (m *match) create(x int16) replica.ID {
	id := must(m.beacons.Create(game.Beacon{X: x}))
	m.steps = append(m.steps, step{"step": "create", "x": x, "id": neutral(id)})
	return id
}

func (m *match) write(id replica.ID, to game.Beacon) {
	require.NoError(m.t, m.beacons.Write(id, func(b *game.Beacon) { *b = to }))
	m.steps = append(m.steps, step{"step": "write", "id": neutral(id), "x": to.X, "y": to.Y, "likes": to.Likes})
}

func (m *match) destroy(id replica.ID) {
	require.NoError(m.t, m.beacons.Destroy(id))
	m.steps = append(m.steps, step{"step": "destroy", "id": neutral(id)})
}
