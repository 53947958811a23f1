package server_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/protocol"
)

// These tests run on a simulated network and clock.

// pace sends steps to and fro, and returns how many it sent before any error.
func (p player) pace(every, total time.Duration) (steps int, err error) {
	for ; err == nil && time.Duration(steps)*every < total; steps++ {
		time.Sleep(every)
		if err = p.Poll(); err == nil {
			p.Send([]string{"n", "s"}[steps%2])
		}
	}
	return steps, err
}

func TestASpeedHackIsDropped(t *testing.T) {
	for _, perSecond := range []int{16, 50, 1000} {
		t.Run(fmt.Sprint(perSecond), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cheat := serve(t, setup{network: sim.New(1, sim.Conditions{})}).join("Eve")
				start := time.Now()
				_, err := cheat.pace(time.Second/time.Duration(perSecond), 70*time.Second)
				require.Contains(t, refusal(t, err).Reason, "suspicious")
				t.Log("dropped after", time.Since(start))
			})
		})
	}
}

func TestLagSpikesAreNoSpeedHack(t *testing.T) {
	for _, spike := range []time.Duration{2 * time.Second, 10 * time.Second, 25 * time.Second} {
		t.Run(spike.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				network := sim.New(1, sim.Conditions{})
				b := serve(t, setup{network: network})
				var last time.Time
				var longest time.Duration
				moves, options := 0, as("Ada")
				options.OnMessage = func(m dusk.Message) {
					if m.Name() == protocol.MSG_UPDATE_MAP {
						moves++
						if moves > 1 {
							longest = max(longest, time.Since(last))
						}
						last = time.Now()
					}
				}
				ada := b.joinAt(b.urls[0], options)

				// Each spike is a cut of a known length. Random ones can run into each other,
				// and make a silence for which a session is rightly dropped.
				calm := sim.Conditions{Lag: 80 * time.Millisecond, Jitter: 60 * time.Millisecond}
				cut := sim.Conditions{Loss: 1}
				steps := 0
				for start := time.Now(); time.Since(start) < 3*time.Minute; {
					for _, conditions := range []sim.Conditions{cut, calm} {
						network.Set(conditions)
						sent, err := ada.pace(dialect.STEP_EVERY, spike)
						require.NoError(t, err)
						steps += sent
					}
				}
				ada.do()
				require.Equal(t, 1+steps, moves, "no step is lost")
				require.Greater(t, longest, spike*9/10)
			})
		})
	}
}

func TestTheOriginalClientMayHoldAKeyDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := serve(t, setup{network: sim.New(1, sim.Conditions{})})
		require.NoError(t, b.join("Wren").Close())
		ada := b.join("Ada")
		wren, err := link.Dial(b.ctx, b.urls[0], link.Options{Network: b.network})
		require.NoError(t, err)
		defer wren.Abort(nil)
		go func() {
			for _, err := wren.Receive(b.ctx); err == nil; _, err = wren.Receive(b.ctx) {
			}
		}()
		require.NoError(t, wren.Send(protocol.MsgAuthFromClient{Player: "Wren", Pass: password}.Encode()))

		const repeats = 30 // a second: she holds each key for one
		for i := range 120 * repeats {
			time.Sleep(time.Second / repeats)
			require.NoError(t, wren.Send(protocol.MsgCommand{Value: []string{"e", "w"}[i/repeats%2]}.Encode()))
			require.NoError(t, ada.Poll())
		}
		released := time.Now()
		require.NoError(t, wren.Send(protocol.MsgCommand{Value: "gossip still here"}.Encode()))
		ada.hears("Wren gossips: still here")
		require.Less(t, time.Since(released), 4*time.Second)
	})
}

func TestAClientThatNeverReadsIsDroppedAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := serve(t, setup{network: sim.New(1, sim.Conditions{})})
		ada := b.join("Ada")
		require.NoError(t, b.join("Deaf").Close())
		deaf, err := link.Dial(b.ctx, b.urls[0], link.Options{Network: b.network})
		require.NoError(t, err)
		defer deaf.Abort(nil)
		err = deaf.Send(protocol.MsgAuthFromClient{Player: "Deaf", Pass: password}.Encode())
		for err == nil {
			time.Sleep(15 * time.Millisecond)
			err = deaf.Send(protocol.MsgCommand{Value: "help"}.Encode())
			asked := time.Now()
			ada.do("score")
			require.Zero(t, time.Since(asked))
		}
		require.Greater(t, deaf.Stats().Sent.Messages, uint64(1000))
		ada.do("who")
		require.True(t, ada.heard("Playing now: Ada."))
	})
}

// A slowDisk can take ten seconds over each new player and each save, or fail.
type slowDisk struct {
	server.Store
	slow, full atomic.Bool
	last       chan struct{} // closed when the latest save is done
}

var errFull = errors.New("the disk is full")

func (d *slowDisk) over(s server.Store) server.Store {
	d.Store, d.last = s, make(chan struct{})
	close(d.last)
	return d
}

func (d *slowDisk) wait() {
	if d.slow.Load() {
		time.Sleep(10 * time.Second)
	}
}

func (d *slowDisk) Create(a store.Account) error {
	d.wait()
	return d.Store.Create(a)
}

func (d *slowDisk) Save(a store.Account, done func(error)) {
	previous, this := d.last, make(chan struct{})
	d.last = this
	go func() {
		defer close(this)
		<-previous
		d.wait()
		if d.full.Load() {
			done(errFull)
		} else {
			d.Store.Save(a, done)
		}
	}()
}

func TestASlowDiskDelaysOnlyWhatItMustKeep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var disk slowDisk
		b := serve(t, setup{network: sim.New(1, sim.Conditions{}), disk: disk.over})
		ada, bob := b.join("Ada"), b.join("Bob")
		ada.do("e", "e")
		disk.slow.Store(true)
		start := time.Now()

		var newcomer sync.WaitGroup
		newcomer.Go(func() { b.dial(b.urls[0], as("Eve")) })
		defer newcomer.Wait()
		require.NoError(t, ada.Send("buy cap"))
		require.NoError(t, ada.Send("say mine"))
		bob.hears("Ada says: mine")
		bob.do("n", "s")
		require.Less(t, time.Since(start), time.Second)

		ada.until(func() bool { return ada.heard("You buy") || ada.heard("mine") || ada.Figures.Cash != 50 })
		require.Equal(t, 10*time.Second, time.Since(start))
		ada.do()
		require.Equal(t, []string{"You buy 1 cap for 30 gp.", "Ada says: mine"}, ada.Chat[len(ada.Chat)-2:])
	})
}

func TestAFullDiskConfirmsNothingAndStopsTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var disk slowDisk
		b := serve(t, setup{network: sim.New(1, sim.Conditions{}), disk: disk.over})
		ada := b.join("Ada")
		disk.full.Store(true)
		require.Error(t, ada.Do(b.ctx, "e", "e", "buy cap"))
		require.False(t, ada.heard("You buy"))
		require.ErrorIs(t, b.stop(), errFull)
	})
}

func TestWalkingIsSavedInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var disk slowDisk
		b := serve(t, setup{network: sim.New(1, sim.Conditions{}), disk: disk.over})
		b.join("Ada").do("n")
		time.Sleep(31 * time.Second)
		account, err := disk.Load("ada")
		require.NoError(t, err)
		require.EqualValues(t, 9, account.Character.Y)
	})
}
