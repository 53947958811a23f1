package replica_test

import (
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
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
	for _, theirs := range []string{"x int range 0 9", "x int default 1", "x int; y int"} {
		a := must(replica.NewAuthority(kinds("kind Dot = 1 { x int }"), replica.Options{}))
		must(must(replica.NewTable[oldDot](a, "Dot")).Create(0, oldDot{3}))
		viewer := must(a.Join(1, replica.ViewerOptions{Suspect: func(float64, string) { t.Error("a version is no offence") }}))
		mirror := must(replica.NewMirror(kinds("kind Dot = 1 {"+theirs+"}"), replica.MirrorOptions{}))
		a.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
		report, _ := mirror.Flush()
		require.EqualError(t, viewer.Receive(report), "replica: the kinds differ: peer 1 has other fields in kind Dot, or more")
		require.False(t, mirror.Synced())
		a.Tick(func(replica.Peer, dusk.Message) { t.Error("it was sent more") })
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
