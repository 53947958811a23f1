package session_test

import (
	"context"
	"fmt"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Addresses from the ranges for documentation, used only on the network in memory.
const here, there = "192.0.2.1", "192.0.2.2"

func TestTheLoginDeadline(t *testing.T) {
	for _, c := range []struct {
		name  string
		stall func(raw)
		want  time.Duration
	}{
		{"silence", func(raw) {}, time.Minute},
		{"chatter doesn't extend it", func(r raw) {
			time.Sleep(50 * time.Second)
			r.send(ping, dusk.Int(protocol.MSG_AUTH, 0))
			r.expectReply(protocol.AUTH_LOGIN_FAILED)
		}, time.Minute},
		{"questions extend it once", func(r raw) {
			for range 3 {
				r.send(auth("wren", password))
				r.expectReply(protocol.AUTH_LOGIN_INCOMPLETE)
				time.Sleep(50 * time.Second)
			}
		}, 3 * time.Minute},
	} {
		bubble(t, c.name, func(t *testing.T) {
			start := time.Now()
			r := newBed(t, session.ServerOptions{Login: enrol}).connect()
			c.stall(r)
			require.Equal(t, "The login took too long.", r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason)
			r.expectQuit()
			require.Equal(t, c.want, time.Since(start))
		})
	}
}

func TestTheLargestLimitsMeanNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const never = math.MaxInt64
		r := newBed(t, session.ServerOptions{Login: enrol, Limits: session.Limits{
			LoginTimeout: never, QueryTimeout: never, CheckTimeout: never, Checks: math.MaxInt, WaitingChecks: math.MaxInt,
		}}).connect()
		for range 3 {
			r.send(auth("wren", password))
			r.expectReply(protocol.AUTH_LOGIN_INCOMPLETE)
			time.Sleep(24 * time.Hour)
		}
	})
}

func TestAStrangerGetsLittle(t *testing.T) {
	bubble(t, "ten attempts", func(t *testing.T) {
		r := newBed(t, session.ServerOptions{Login: checkPassword}).connect()
		for range 10 {
			r.send(auth("wren", "guess"))
		}
		r.send(auth("wren", password))
		for range 10 {
			r.expectReply(protocol.AUTH_LOGIN_FAILED)
		}
		r.expectQuit()
	})
	bubble(t, "small messages", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		large := command(strings.Repeat("x", 8<<10))
		b.connect().send(large)
		synctest.Wait()
		require.Equal(t, 1, b.logged("dropped"))
		b.connect().send(auth("wren", password), large)
		requireSame(t, large, next(t, b.messages))
	})
}

func TestConnectionCaps(t *testing.T) {
	bubble(t, "in all", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Limits: session.Limits{Connections: 2}})
		b.connect()
		p, s := b.enter(session.ClientOptions{})
		_, err := b.try(session.ClientOptions{})
		require.Equal(t, &session.Refusal{Result: protocol.AUTH_LOGIN_FAILED, Reason: "The server is full.", RetryAfter: time.Second}, refusalIn(t, err))
		p.client.Close()
		<-s.Done()
		b.enter(session.ClientOptions{})
	})
	bubble(t, "and on those who are being turned away", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Limits: session.Limits{Connections: 1}})
		lingering := 0
		for range 1000 {
			near, far := net.Pipe() // whose reader never takes the refusal
			defer near.Close()
			l := link.Server(far, link.Options{})
			b.server.ServeLink(l)
			synctest.Wait()
			select {
			case <-l.Done():
			default:
				lingering++
			}
		}
		require.Equal(t, 1+256, lingering)
		require.Less(t, b.logged(`"turned away"`), 10)
	})
	for _, c := range []struct {
		first, second string
		refused       bool
	}{
		{here, here, true},
		{here, there, false},
		{"127.0.0.1", "127.0.0.1", false},
		{"::1", "::1", false},
		{"2001:db8::1", "2001:db8::ffff:2", true},
		{"2001:db8::1", "2001:db8:0:1::1", false},
	} {
		bubble(t, fmt.Sprint("by address ", c), func(t *testing.T) {
			b := newBed(t, session.ServerOptions{Limits: session.Limits{ConnectionsPerAddress: 1}})
			b.enter(session.ClientOptions{Link: b.from(c.first)})
			_, err := b.try(session.ClientOptions{Link: b.from(c.second)})
			require.Equal(t, c.refused, err != nil, err)
		})
	}
}

func TestChecksTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		b := newBed(t, session.ServerOptions{
			Limits: session.Limits{Checks: 2, WaitingChecks: 3, CheckTimeout: 15 * time.Second},
			Login: func(context.Context, *session.Login) (session.Welcome, error) {
				running.Add(1)
				defer running.Add(-1)
				time.Sleep(10 * time.Second)
				return session.Welcome{}, nil
			},
		})
		var peers []raw
		for i := range 6 {
			peers = append(peers, b.connect())
			peers[i].send(auth("wren", password))
			synctest.Wait()
		}
		require.EqualValues(t, 2, running.Load())

		start := time.Now()
		require.Contains(t, peers[5].expectReply(protocol.AUTH_LOGIN_FAILED).Reason, "busy")
		require.Zero(t, time.Since(start), "there is no room to wait")
		require.Contains(t, peers[4].expectReply(protocol.AUTH_LOGIN_FAILED).Reason, "busy")
		require.Equal(t, 15*time.Second, time.Since(start), "its turn didn't come")
		for _, r := range peers[:4] {
			r.expectReply(protocol.AUTH_LOGIN_OK)
		}
	})
}

func TestFailedLoginsAreLimited(t *testing.T) {
	guess := func(b *bed, ip, pass string) error {
		_, err := b.try(session.ClientOptions{Player: "wren", Pass: pass, Link: b.from(ip)})
		return err
	}
	bubble(t, "by address, never by name, and not on loopback", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: checkPassword})
		for range 10 {
			require.NoError(t, guess(b, here, password), "a success neither counts nor forgives")
			require.Zero(t, refusalIn(t, guess(b, here, "guess")).RetryAfter)
		}
		for range 30 {
			require.Zero(t, refusalIn(t, guess(b, "127.0.0.1", "guess")).RetryAfter)
		}
		wait := refusalIn(t, guess(b, here, password)).RetryAfter
		require.Equal(t, 10*time.Second, wait)
		require.NoError(t, guess(b, there, password))
		time.Sleep(wait)
		require.NoError(t, guess(b, here, password))
	})
	bubble(t, "though the guesses come at once", func(t *testing.T) {
		var checked atomic.Int32
		b := newBed(t, session.ServerOptions{Limits: session.Limits{Checks: 1}, Login: func(ctx context.Context, l *session.Login) (session.Welcome, error) {
			checked.Add(1)
			time.Sleep(time.Millisecond)
			return checkPassword(ctx, l)
		}})
		for range 50 {
			b.connectFrom(here).send(auth("wren", "guess"))
		}
		pass(time.Second)
		require.EqualValues(t, 10, checked.Load())
	})
	bubble(t, "though other addresses come and go", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: checkPassword, Limits: session.Limits{FailedLogins: session.Rate{Burst: 1}}})
		require.Error(t, guess(b, here, "guess"))
		for i := range 200 {
			b.connectFrom(fmt.Sprint("198.51.100.", i)).Close()
		}
		require.Positive(t, refusalIn(t, guess(b, here, password)).RetryAfter)
	})
}

func TestNewAccountsAreLimitedByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			return session.Welcome{}, l.NewAccount()
		}})
		for range 5 {
			for _, ip := range []string{here, "127.0.0.1", "127.0.0.1"} {
				b.enter(session.ClientOptions{Link: b.from(ip)})
			}
		}
		_, err := b.try(session.ClientOptions{Link: b.from(here)})
		require.Equal(t, 10*time.Minute, refusalIn(t, err).RetryAfter)
		b.enter(session.ClientOptions{Link: b.from(there)})
	})
}

func TestTheMessageRate(t *testing.T) {
	flood := func(r raw, count int) {
		for i := range count {
			r.send(command(fmt.Sprint(i)))
		}
	}
	bubble(t, "delays a burst, and loses none of it", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, s := b.enterRaw()
		time.Sleep(time.Second)
		start := time.Now()
		flood(r, 600)
		for i := range 600 {
			requireSame(t, command(fmt.Sprint(i)), next(t, b.messages))
		}
		require.InDelta(t, 1, time.Since(start).Seconds(), 0.01)
		require.Equal(t, session.Stats{Delayed: 100}, s.Stats())
	})
	bubble(t, "counts a large message as many", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, s := b.enterRaw()
		for range 3 {
			r.send(dusk.Bytes(30, make([]byte, 1000<<10)))
			next(t, b.messages)
		}
		require.EqualValues(t, 2, s.Stats().Delayed)
	})
	bubble(t, "drops a flood, which can't fill the log", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, _ := b.enterRaw()
		flood(r, 5000)
		require.ErrorIs(t, next(t, b.left), session.ErrDistrusted)
		require.Less(t, len(b.messages), 1100)
		require.Less(t, b.logged(`"trust lowered"`), 12)
	})
	for _, burst := range []int{20, 500} {
		bubble(t, fmt.Sprintf("of burst %d doesn't blame a steady peer for a slow loop", burst), func(t *testing.T) {
			const sent = 1500
			b := newBed(t, session.ServerOptions{Limits: session.Limits{Messages: session.Rate{PerSecond: 100, Burst: burst}}})
			handled := make(chan struct{}, sent)
			b.HandleName(protocol.MSG_COMMAND, func(*session.Session, dusk.Message) {
				time.Sleep(time.Second / 40)
				handled <- struct{}{}
			})
			r, s := b.enterRaw()
			for range sent {
				r.send(command("n"))
				time.Sleep(time.Second / 80)
			}
			time.Sleep(sent * time.Second / 80)
			synctest.Wait()
			require.Zero(t, s.Stats())
			require.Len(t, handled, sent)
		})
	}
	bubble(t, "can be lifted", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Limits: session.Limits{Messages: session.Rate{PerSecond: math.Inf(1)}}})
		r, _ := b.enterRaw()
		flood(r, 5000)
		synctest.Wait()
		require.Len(t, b.messages, 5000)
	})
	bubble(t, "spares 60 inputs a second behind lag spikes", func(t *testing.T) {
		spiky := sim.New(1, sim.Conditions{Lag: 50 * time.Millisecond, Spike: 4 * time.Second, SpikeEvery: 10 * time.Second})
		p, s := newBedOn(t, spiky, session.ServerOptions{}).enter(session.ClientOptions{})
		for range 60 * 60 {
			require.NoError(t, p.client.Send(command("n")))
			time.Sleep(time.Second / 60)
		}
		require.Zero(t, s.Stats())
	})
}

func TestTrust(t *testing.T) {
	bubble(t, "rises with time, up to its most", func(t *testing.T) {
		_, s := newBed(t, session.ServerOptions{}).enter(session.ClientOptions{})
		s.Suspect(math.NaN(), "")
		s.Suspect(-5, "")
		require.EqualValues(t, 50, s.Trust())
		time.Sleep(100 * time.Second)
		require.InDelta(t, 60, s.Trust(), 1e-9)
		time.Sleep(time.Hour)
		require.EqualValues(t, 100, s.Trust())
	})
	for _, c := range []struct {
		every   time.Duration
		strikes int
		want    string
	}{
		{0, 5, "its score fell too fast: too quick"},
		{10 * time.Second, 11, "its score ran out: too quick"},
		{100 * time.Second, 50, ""},
	} {
		bubble(t, fmt.Sprint("with a strike every ", c.every), func(t *testing.T) {
			b := newBed(t, session.ServerOptions{})
			p, s := b.enter(session.ClientOptions{})
			time.Sleep(time.Hour)
			for range c.strikes {
				require.NoError(t, s.Err())
				time.Sleep(c.every)
				s.Suspect(10, "too quick")
			}
			require.Equal(t, c.strikes, b.logged(`"trust lowered"`))
			if c.want == "" {
				require.NoError(t, s.Err())
				return
			}
			require.ErrorIs(t, s.Err(), session.ErrDistrusted)
			require.ErrorContains(t, s.Err(), c.want)
			require.Equal(t, "Too much suspicious input.", refusalIn(t, next(t, p.left)).Reason)
		})
	}
	bubble(t, "stops the waiting messages of a peer that hit and ran", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, _ := b.enterRaw()
		b.HandleName(30, func(s *session.Session, _ dusk.Message) { s.Suspect(math.Inf(1), "cheat") })
		release := b.stall()
		r.send(dusk.Notify(30), command("steal"), quit)
		synctest.Wait()
		release()
		require.Empty(t, b.messages)
	})
}

func TestUnknownFieldsAreBounded(t *testing.T) {
	const MSG_SAY dusk.Name = 30
	talk := schema.MustParse("talk.dusk", "protocol talk\nlist Say { text = 0 string max 200 }\nmessage say = 30 Say\n")
	plain := dusk.List(MSG_SAY, dusk.String(0, "hi"))
	newer := plain.With(dusk.Bytes(200, make([]byte, 1000)))
	bulky := plain.With(dusk.Bytes(200, make([]byte, 900_000)))

	bubble(t, "at no cost in trust, before login too", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: talk})
		r, s := b.enterRaw()
		r.send(newer, bulky)
		requireSame(t, newer, next(t, b.messages))
		requireSame(t, plain, next(t, b.messages))
		require.GreaterOrEqual(t, s.Trust(), 50.0)
		require.Equal(t, 1, b.logged(`"unknown fields removed"`))

		b.AllowBeforeLogin(MSG_SAY)
		b.connect().send(plain.With(dusk.Bytes(200, make([]byte, 5000))))
		requireSame(t, plain, next(t, b.messages))
	})
	bubble(t, "by a limit that can be set, and not at a client", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: talk, Limits: session.Limits{UnknownBytes: 1 << 20}})
		p, s := b.enter(session.ClientOptions{Schema: talk})
		require.NoError(t, p.client.Send(bulky))
		require.NoError(t, s.Send(next(t, b.messages)))
		requireSame(t, bulky, next(t, p.messages))
	})
}
