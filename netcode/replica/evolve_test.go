package replica_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
	"github.com/stretchr/testify/require"
)

type (
	oldDot struct{ X int32 }
	newDot struct {
		X     int32
		Color string
	}
)

func kinds(text string) *schema.Schema { return schema.MustParse("p.dusk", "protocol p\n"+text) }

func TestAnOlderMirrorGetsWhatItKnows(t *testing.T) {
	const released = "kind Dot = 1 { x int write anyone }"
	a := must(replica.NewAuthority(kinds("kind Dot = 1 { x int write anyone; color string max 9 }\nkind Star = 0 { x int }"), replica.Options{}))
	dots, stars := must(replica.NewTable[newDot](a, "Dot")), must(replica.NewTable[oldDot](a, "Star"))
	dot, star := must(dots.Create(0, newDot{Color: "red"})), must(stars.Create(0, oldDot{}))
	viewer, mirror := must(a.Join(1, replica.ViewerOptions{})), must(replica.NewMirror(kinds(released), replica.MirrorOptions{}))
	view := must(replica.NewView[oldDot](mirror, "Dot"))
	tick := func() (sent bool) {
		require.NoError(t, a.Tick(func(_ replica.Peer, m dusk.Message) { sent = true; require.NoError(t, mirror.Receive(m)) }))
		if report, ok := mirror.Flush(); ok {
			require.NoError(t, viewer.Receive(report))
		}
		return sent
	}
	for range 5 {
		dot.Edit().X++
		tick()
	}
	require.Equal(t, oldDot{5}, view.Get(dot.ID()).Get())
	require.True(t, mirror.Synced())

	dot.Edit().Color = "blue"
	star.Destroy()
	require.False(t, tick())

	require.NoError(t, view.Write(dot.ID(), func(d *oldDot) { d.X = 9 }))
	tick()
	require.Equal(t, newDot{9, "blue"}, dot.Get())
}

func TestAMirrorWithOtherFieldsIsRefused(t *testing.T) {
	for _, theirs := range []string{"x int range 0 9", "x int default 1", "x optional int", "x long; y int"} {
		a := must(replica.NewAuthority(kinds("kind Dot = 1 { x int }"), replica.Options{}))
		must(must(replica.NewTable[oldDot](a, "Dot")).Create(0, oldDot{3}))
		viewer := must(a.Join(1, replica.ViewerOptions{Suspect: func(float64, string) { t.Error("a version is no offence") }}))
		mirror := must(replica.NewMirror(kinds("kind Dot = 1 {"+theirs+"}"), replica.MirrorOptions{}))
		var err error
		for range 2 { // a mirror with more fields first hears how many the authority has
			a.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
			if report, ok := mirror.Flush(); ok {
				err = viewer.Receive(report)
			}
		}
		require.EqualError(t, err, "replica: the kinds differ: peer 1 has other fields in kind Dot, or more")
		require.False(t, mirror.Synced())
		a.Tick(func(replica.Peer, dusk.Message) { t.Error("it was sent more") })
	}
}

func TestANewerMirrorPlaysOn(t *testing.T) {
	const newer = `kind Dot = 1 create anyone { x int write owner; color string max 9 default "red" write owner }
		kind Star = 2 create anyone { x int }`
	// The last of these fills the window, so that the vocabulary comes in a repeated update.
	for seed, deafTicks := range []int{0, 0, 0, 0, 0, 0, 3, 100} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		a := must(replica.NewAuthority(kinds("kind Dot = 1 create anyone { x int write owner }"), replica.Options{}))
		dots := must(replica.NewTable[oldDot](a, "Dot"))
		dot := must(dots.Create(1, oldDot{3}))
		viewer := must(a.Join(1, replica.ViewerOptions{Suspect: func(_ float64, why string) { t.Error(why) }}))
		mirror := must(replica.NewMirror(kinds(newer), replica.MirrorOptions{}))
		view, stars := must(replica.NewView[newDot](mirror, "Dot")), must(replica.NewView[oldDot](mirror, "Star"))

		// These are asked before the mirror knows what its authority lacks.
		a.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
		must(stars.Create(oldDot{}))
		early := must(view.Create(newDot{4, "blue"}))

		var late []func() error
		play := func() {
			for range 200 {
				arriving := late
				late = nil
				transmit := func(deliver func() error) {
					switch random.IntN(3) { // or else it is lost
					case 0:
						require.NoError(t, deliver())
					case 1:
						late = append(late, deliver)
					}
				}
				a.Tick(func(_ replica.Peer, m dusk.Message) { transmit(func() error { return mirror.Receive(m) }) })
				if report, ok := mirror.Flush(); ok && a.Now() > uint64(deafTicks) {
					transmit(func() error { return viewer.Receive(report) })
				}
				for _, deliver := range arriving {
					require.NoError(t, deliver())
				}
			}
		}
		play()
		require.True(t, mirror.Synced())
		require.Equal(t, newDot{3, "red"}, view.Get(dot.ID()).Get())
		require.Equal(t, newDot{4, "red"}, view.Get(early).Get())

		_, err := stars.Create(oldDot{})
		require.EqualError(t, err, "replica: the kinds differ: the authority has no kind Star")
		require.NoError(t, view.Write(dot.ID(), func(d *newDot) { d.Color = "green" }))
		require.NoError(t, view.Write(dot.ID(), func(d *newDot) { *d = newDot{9, "green"} }))
		play()
		require.Equal(t, oldDot{9}, dot.Get())
		require.Equal(t, newDot{9, "red"}, view.Get(dot.ID()).Get())
	}
}

// The first release's mirror ends its report with the vocabulary, and can't read the authority's.
func TestANewerMirrorThatCannotAdaptIsRefused(t *testing.T) {
	a := must(replica.NewAuthority(kinds("kind Dot = 1 { x int }"), replica.Options{}))
	viewer := must(a.Join(1, replica.ViewerOptions{}))
	vocabulary := replication.NewLayout(kinds("kind Dot = 1 { x int; y int }")).Vocabulary()
	report := replication.Report{Stream: replication.Stream{Serial: 1}, Differs: true, Vocabulary: vocabulary}
	require.ErrorIs(t, viewer.Receive(report.Message(replica.DefaultBudget)), replica.ErrSchema)
}

// The check passes a change just if an old mirror syncs with a new authority. An added field works both ways.
func TestTheCheckAgreesWithWhatWorks(t *testing.T) {
	fields := []string{
		"a int", "a optional int", "a int range 0 9", "a int range 0 9 varint", "a time", "a quat", "a vec2", "a vec3",
		"a float; b float", "a vec2 range 0 9 step 1", "a repeated int max 2", "a repeated int max 3", "a P",
	}
	var versions []*schema.Schema
	for _, f := range fields {
		versions = append(versions, kinds("packed P = 128 { x int; y bool }\nkind K = 1 { "+f+" }"))
	}
	for _, inner := range []string{"x int; y int", "x int; y bool default true", "x int; y bool; z optional int"} {
		versions = append(versions, kinds("packed P = 128 { "+inner+" }\nkind K = 1 { a P }"))
	}
	passes := func(old, new *schema.Schema) bool {
		return !slices.ContainsFunc(schema.Compare(old, new), func(c schema.Change) bool { return c.Breaks })
	}
	syncs := func(theirs, ours *schema.Schema) bool {
		a, mirror := must(replica.NewAuthority(theirs, replica.Options{})), must(replica.NewMirror(ours, replica.MirrorOptions{}))
		viewer := must(a.Join(1, replica.ViewerOptions{}))
		for range 4 {
			a.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
			if report, ok := mirror.Flush(); ok && viewer.Receive(report) != nil {
				return false
			}
		}
		return mirror.Synced()
	}
	for _, old := range versions {
		for _, new := range versions {
			require.Equal(t, passes(old, new), syncs(new, old), "from %v to %v", old, new)
		}
	}
	for _, f := range fields {
		old := kinds("packed P = 128 { x int }\nkind K = 1 { first bool }")
		new := kinds("packed P = 128 { x int }\nkind K = 1 { first bool; " + f + " }")
		require.True(t, passes(old, new) && syncs(new, old) && syncs(old, new), "adding %s", f)
	}
}

func TestANewerAuthorityRestoresAnOlderCheckpoint(t *testing.T) {
	old := must(replica.NewAuthority(kinds("kind Dot = 1 { x int }"), replica.Options{}))
	id := must(must(replica.NewTable[oldDot](old, "Dot")).Create(0, oldDot{3})).ID()

	newer := must(replica.NewAuthority(kinds(`kind Dot = 1 { x int; color string max 9 default "red" }`), replica.Options{Epoch: 1}))
	dots := must(replica.NewTable[newDot](newer, "Dot"))
	require.NoError(t, newer.Restore(must(old.Save(1000))))
	require.Equal(t, newDot{3, "red"}, dots.Get(id).Get())

	require.ErrorContains(t, must(replica.NewAuthority(kinds("kind Dot = 1 { x int }"), replica.Options{Epoch: 2})).Restore(must(newer.Save(1000))),
		"it was saved with other fields in kind Dot")
}
