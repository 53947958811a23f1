package replica_test

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

const interval = 50 * time.Millisecond

func TestSmoothMovesEvenlyAcrossALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, replica.Options{})
		e := b.ship(0, game.Ship{Heading: 340})
		p := b.join()
		for tick := range 140 {
			if tick >= 100 { // after a long silence
				x := e.Edit()
				x.X, x.Heading, x.HP = x.X+1, (x.Heading+10)%360, x.HP+1
			}
			p.losesUpdates = tick%10 == 5 || tick%10 == 6
			b.tick()
			for fifth := range 5 {
				require.InDelta(t, max(0, float64(tick)+float64(fifth)/5-3), p.Shown(), 1e-6)
				shown := p.Ships.Get(e.ID()).Smooth()
				moved := max(0, p.Shown()-99)
				require.InDelta(t, moved, shown.X, 1e-3)
				require.EqualValues(t, (340+int(10*moved+0.5))%360, shown.Heading)
				require.InDelta(t, moved-1.5, shown.HP, 1.501) // it is not interpolated, so it lags
				time.Sleep(interval / 5)
			}
		}
		time.Sleep(time.Minute)
		require.Equal(t, e.Get(), p.Ships.Get(e.ID()).Smooth())
	})
}

func TestTheDelayCanBeSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, replica.Options{})
		e := b.ship(0, game.Ship{})
		p := b.join()
		p.Mirror = must(game.NewMirror(replica.MirrorOptions{Delay: time.Second}))
		for range 100 {
			time.Sleep(interval)
			e.Edit().X++
			b.tick()
		}
		require.InDelta(t, 80, p.Ships.Get(e.ID()).Smooth().X, 1e-3)
	})
}

func TestTheClockIsWithinATickOfTheAuthoritys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const step = 5 * time.Millisecond
		b := newBed(t, replica.Options{})
		r := rand.New(rand.NewPCG(1, 1))
		e := b.ship(0, game.Ship{})
		for range 1000 {
			b.tick()
		}
		p := b.join()
		due := map[int][]func(){}
		last := 0.0
		require.Zero(t, p.Now())
		for now := range 4000 {
			later := func(f func()) { // 130 to 170 ms
				at := now + 26 + r.IntN(9)
				due[at] = append(due[at], f)
			}
			if now%10 == 0 {
				if now < 3000 { // the clock runs on when nothing is sent
					e.Edit().X++
				}
				b.Tick(func(_ replica.Peer, m dusk.Message) { later(func() { p.Receive(m) }) })
				if report, ok := p.Flush(); ok {
					later(func() { p.viewer.Receive(report) })
				}
			}
			for _, f := range due[now] {
				f()
			}
			require.GreaterOrEqual(t, p.Now(), last)
			if now > 200 {
				require.InDelta(t, 1000+float64(now)/10, p.Now(), 1)
			}
			last = p.Now()
			time.Sleep(step)
		}
		require.InDelta(t, 300, p.viewer.Lag().Milliseconds(), 75)
	})
}

func TestSeedsChangeAtTheAgreedTick(t *testing.T) {
	b := newBed(t, replica.Options{})
	early := b.join()
	b.settle()
	require.ErrorIs(t, b.SetSeed(1, 0), dusk.ErrRange)
	require.NoError(t, b.SetSeed(111, 10))
	require.NoError(t, b.SetSeed(999, 30))
	require.NoError(t, b.SetSeed(222, 20)) // replaces the later one
	early.losesUpdates = true
	b.tick()
	early.losesUpdates = false
	late := b.join()
	b.settle()

	successor := must(game.NewAuthority(replica.Options{Epoch: 1}))
	require.NoError(t, successor.Restore(must(b.Save(1000))))
	for _, seed := range []func(uint64) (uint64, bool){b.Seed, early.Seed, late.Seed, successor.Seed} {
		for tick, want := range map[uint64]uint64{9: 0, 10: 111, 19: 111, 20: 222, 99: 222} {
			got, ok := seed(tick)
			require.Equal(t, want, got)
			require.Equal(t, want != 0, ok)
		}
	}

	for i := range uint64(6) {
		require.NoError(t, b.SetSeed(i, 40+i))
	}
	require.ErrorIs(t, b.SetSeed(0, 50), dusk.ErrCount)
	for b.Now() < 20 {
		b.tick()
	}
	require.NoError(t, b.SetSeed(0, 50))
}
