package game

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

var modes = []string{"offline", "server", "relay"}

// trap has the last player drop a bomb, and puts five drones beside the
// bomb just before it goes off.
func (b *bed) trap() (drones []int64) {
	b.last().frame(screen.Controls{Bomb: true})
	for deadline := time.Now().Add(time.Minute); drones == nil; {
		require.True(b, time.Now().Before(deadline), "no bomb was planted")
		b.last().hold(screen.Controls{}, frameTime)
		b.arrange(func(w *rules.World, ship *protocol.Ship) {
			shieldAll(w)
			ship.Shield = 60
			for _, bomb := range w.Bombs.All() {
				for i := 0; i < 5 && bomb.Fuse <= 20; i++ {
					drones = append(drones, w.Drones.(barren).Table.Create(0, protocol.Drone{X: bomb.X + float32(20*i-40), Y: bomb.Y + 60}))
				}
			}
		})
	}
	return drones
}

func score(f screen.Frame, name string) int32 {
	if i := slices.IndexFunc(f.Scores, func(s screen.Score) bool { return s.Name == name }); i >= 0 {
		return f.Scores[i].Points
	}
	return -1
}

func TestTheBombKillsEachUnitOnceOnEveryPeer(t *testing.T) {
	for _, mode := range modes {
		inMode(t, mode, 0, func(b *bed) {
			b.clear()
			b.network.Set(bad)
			drones := b.trap()
			time.Sleep(5 * time.Second)
			for _, p := range b.peers {
				kills, blasts := p.log()
				require.Equal(b, []int64{5}, blasts)
				require.Equal(b, drones, kills)
			}
			f := b.last().frame(screen.Controls{})
			require.Empty(b, f.Drones)
			require.Equal(b, screen.Score{Name: f.You.Name, Hue: f.You.Hue, Points: 10, You: true}, f.Scores[0])
		})
	}
}

func TestEveryPeerHearsTheSameKillsInABusyGame(t *testing.T) {
	for _, mode := range modes {
		inMode(t, mode, 6, func(b *bed) {
			b.network.Set(bad)
			b.last().hold(screen.Controls{X: 1, Fire: true, Bomb: true}, 15*time.Second)
			b.network.Set(good)
			want, blasts := b.authority.log()
			time.Sleep(2 * time.Second)

			require.Greater(b, len(want), 20)
			require.Len(b, count(want), len(want), "a unit died twice")
			require.Greater(b, slices.Max(blasts), int64(1))
			for _, p := range b.peers {
				kills, _ := p.log()
				require.Equal(b, want, kills[:len(want)])
			}
			if mode != "offline" {
				require.Greater(b, b.trust("bob"), 45.0, "lag and loss are no crime")
			}
		})
	}
}

// The host goes in the middle of the blast, so that its checkpoint has the drones alive.
func TestTheGameSurvivesItsHost(t *testing.T) {
	inMode(t, "relay", 0, func(b *bed) {
		host, ada, bob := b.peers[0], b.peers[1], b.peers[2]
		b.clear()
		host.do(func() { host.onKill = func() { host.session.Quit("") } })
		drones := b.trap()
		var shown string
		for _, f := range bob.hold(screen.Controls{}, 1500*time.Millisecond) {
			require.NotNil(b, f.You)
			shown += fmt.Sprint(f.Events)
		}
		require.Contains(b, shown, "The host has left")

		require.Equal(b, "In a room, as its host", ada.frame(screen.Controls{}).Status)
		for _, p := range []*peer{ada, bob} {
			kills, blasts := p.log()
			require.Equal(b, []int64{5}, blasts)
			for _, unit := range drones {
				require.Equal(b, 1, count(kills)[unit])
			}
			f := p.frame(screen.Controls{})
			require.Equal(b, []int32{-1, 0, 10}, []int32{score(f, "host"), score(f, "ada"), score(f, "bob")})
		}

		b.authority = ada
		bob.hold(screen.Controls{X: 1}, time.Second)
		b.arrange(func(_ *rules.World, ship *protocol.Ship) { require.Greater(b, ship.X, float32(500)) })
	})
}

func TestABusyGameSurvivesHostAfterHost(t *testing.T) {
	inMode(t, "relay", 5, func(b *bed) {
		b.join("eve")
		b.network.Set(bad)
		for _, host := range b.peers[:3] {
			b.last().hold(screen.Controls{Y: 1, Fire: true, Bomb: true}, 5*time.Second)
			host.session.Quit("")
		}
		before, _ := b.last().log()
		time.Sleep(10 * time.Second)

		kills, _ := b.last().log()
		require.Greater(b, len(kills), len(before))
		require.Len(b, count(kills), len(kills), "a unit died twice")
		f := b.last().frame(screen.Controls{})
		require.Equal(b, "In a room, as its host", f.Status)
		require.Len(b, f.Scores, 5+1)
	})
}

func TestOnesOwnShipAnswersAtOnceAndIsNeverPulledBack(t *testing.T) {
	for _, mode := range modes {
		inMode(t, mode, 0, func(b *bed) {
			b.clear()
			b.network.Set(bad)
			frames := b.last().hold(screen.Controls{X: 1, Fire: true}, 4*time.Second)
			require.Greater(b, frames[4].You.X, float32(300), "after two ticks, and well within a round trip")
			require.NotEmpty(b, frames[4].Bolts)
			for i := 60; i < len(frames); i++ {
				require.InDelta(b, 6, frames[i].You.X-frames[i-1].You.X, 0.5, "frame %d", i)
			}

			frames = b.last().hold(screen.Controls{}, 3*time.Second)
			b.arrange(func(_ *rules.World, ship *protocol.Ship) {
				require.InDelta(b, ship.X, frames[len(frames)-1].You.X, 0.01)
			})
		})
	}
}

func TestACorrectionIsEasedIn(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		b.clear()
		b.arrange(func(_ *rules.World, ship *protocol.Ship) { ship.X += 100 })
		frames := b.last().hold(screen.Controls{}, 2*time.Second)
		for i := 1; i < len(frames); i++ {
			require.Less(b, frames[i].You.X-frames[i-1].You.X, float32(20))
		}
		require.InDelta(b, 400, frames[len(frames)-1].You.X, 0.01)
	})
}

func TestOtherUnitsMoveInEveryFrameAndOnlyNearOnesAreKnown(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		b.clear()
		b.arrange(func(w *rules.World, ship *protocol.Ship) {
			w.Drones.(barren).Table.Create(0, protocol.Drone{X: 800, Y: 150})
			w.Drones.(barren).Table.Create(0, protocol.Drone{X: 2700, Y: 1900})
			shieldAll(w)
			ship.Shield = 0
		})
		time.Sleep(time.Second / 2)
		frames := b.last().hold(screen.Controls{}, time.Second)
		for i := 1; i < len(frames); i++ {
			require.Len(b, frames[i].Drones, 1)
			require.InDelta(b, -5.5/2, frames[i].Drones[0].X-frames[i-1].Drones[0].X, 0.5, "frame %d", i)
		}
	})
}

func TestAnothersBoltIsSentOnceAndFliesOn(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		b.clear()
		changes := 0
		b.last().do(func() {
			b.last().player.mirror.Bolts.OnChange = func(*replica.Remote[protocol.Bolt], protocol.Bolt) { changes++ }
		})
		b.arrange(func(w *rules.World, _ *protocol.Ship) {
			w.Bolts.Create(0, rules.Shoot(protocol.Ship{X: 100, Y: 20}))
		})
		var xs []float32
		frames := b.last().hold(screen.Controls{}, time.Second)
		for _, f := range frames {
			for _, bolt := range f.Bolts {
				xs = append(xs, bolt.X)
			}
		}
		require.True(b, slices.IsSorted(xs))
		require.Greater(b, len(slices.Compact(xs)), 30)
		require.Empty(b, frames[len(frames)-1].Bolts)
		b.last().do(func() { require.LessOrEqual(b, changes, 1, "only until it was acknowledged") })
	})
}

func TestKeysAreReleasedWhenThePageGoes(t *testing.T) {
	inMode(t, "offline", 0, func(b *bed) {
		b.clear()
		b.last().frame(screen.Controls{X: 100, Aim: -1e30})
		time.Sleep(5 * time.Second)
		require.InDelta(b, 300+15*12, b.last().frame(screen.Controls{}).You.X, 30)
	})
}

func TestCheatsGainNothing(t *testing.T) {
	for _, mode := range modes[1:] {
		inMode(t, mode, 0, func(b *bed) {
			bob := b.last()
			b.clear()
			bob.do(func() {
				bob.plant.Send(protocol.MsgPlant{Ship: int64(bob.player.ship), At: protocol.Spot{X: 2000, Y: 1000}})
				for range 500 {
					bob.player.mirror.Input(protocol.MsgInput{X: 1}.Encode())
				}
			})
			time.Sleep(time.Second)
			require.Less(b, b.trust("bob"), b.trust("ada")-0.5)
			time.Sleep(2 * time.Second)
			b.arrange(func(w *rules.World, ship *protocol.Ship) {
				require.Equal(b, int32(rules.FullCharge), ship.Charge, "a bomb was planted")
				require.Less(b, ship.X, float32(300+(3*31+maxPending)*12))
			})
		})
	}
}

func TestABombFromAShipThatHasDiedSinceIsNoCrime(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		bob := b.last()
		b.clear()
		var late protocol.MsgPlant
		bob.do(func() { late = protocol.MsgPlant{Ship: int64(bob.player.ship), At: protocol.Spot{X: 300, Y: 150}} })
		b.authority.do(func() { b.authority.host.world.Ships.Destroy(late.Ship) })
		time.Sleep(time.Second)
		bob.do(func() { bob.plant.Send(late) })
		time.Sleep(time.Second / 2)
		require.Equal(b, float32(1), bob.frame(screen.Controls{}).Charge)
		require.InDelta(b, b.trust("ada"), b.trust("bob"), 0.1)
	})
}

func TestANameThatTheSchemaCantHoldIsTurnedAway(t *testing.T) {
	inMode(t, "server", 0, func(b *bed) {
		p := b.join(strings.Repeat("n", 65))
		<-p.session.Done()
		require.ErrorContains(b, p.session.Err(), "Your name is too long.")
	})
}

func TestNoTwoPilotsHaveOneName(t *testing.T) {
	inMode(t, "relay", 1, func(b *bed) {
		b.join("bob")
		b.join("Bot 1")
		b.peers[0].session.Quit("")
		time.Sleep(time.Second)
		b.join(" bob ")
		time.Sleep(time.Second)
		var names []string
		for _, s := range b.last().frame(screen.Controls{}).Scores {
			names = append(names, s.Name)
		}
		require.ElementsMatch(b, []string{"ada", "bob", "bob 2", "bob 3", "Bot 1", "Bot 1 2"}, names)
	})
}

func TestARoundEnds(t *testing.T) {
	inMode(t, "relay", 0, func(b *bed) {
		b.last().frame(screen.Controls{})
		b.arrange(func(w *rules.World, ship *protocol.Ship) {
			pilot, _ := w.Pilots.Get(ship.Pilot)
			pilot.Score = rules.Goal
			w.Pilots.Set(ship.Pilot, pilot)
		})
		frames := b.last().hold(screen.Controls{}, time.Second)
		require.Equal(b, 1, strings.Count(fmt.Sprint(frames), "bob wins the round"))
		require.Zero(b, score(frames[len(frames)-1], "bob"))
		require.Equal(b, "bob", b.authority.frame(screen.Controls{}).Winner, "for a page that wasn't watching")
	})
}
