package session_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// A bubble fails if it leaves a goroutine, so these also show that none is left.
func TestPing(t *testing.T) {
	bubble(t, "takes any message for an answer, and drops a peer that sends none", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Limits: session.Limits{PingAfter: 4 * time.Second, PingTimeout: 9 * time.Second}})
		r, s := b.enterRaw()
		for range 3 {
			start := time.Now()
			r.expect(ping)
			require.Equal(t, 4*time.Second, time.Since(start))
			time.Sleep(8500 * time.Millisecond)
			r.send(command("notdead"))
		}
		start := time.Now()
		<-s.Done()
		require.Equal(t, 13*time.Second, time.Since(start))
		require.ErrorIs(t, next(t, b.left), session.ErrTimeout)
	})
	bubble(t, "keeps an idle client, and finds within 30 s at both ends that the network has gone", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		p, s := b.enter(session.ClientOptions{})
		pass(time.Hour + time.Second)
		require.NoError(t, s.Err())
		b.network.Set(sim.Conditions{Loss: 1})
		pass(30 * time.Second)
		require.ErrorIs(t, s.Err(), session.ErrTimeout)
		require.ErrorIs(t, p.client.Err(), session.ErrTimeout)
		require.Len(t, b.left, 1)
	})
}

func TestTheRoundTrip(t *testing.T) {
	bubble(t, "is known soon after login, and follows the network", func(t *testing.T) {
		b := newBedOn(t, sim.New(1, sim.Conditions{Lag: 40 * time.Millisecond}), session.ServerOptions{})
		p, s := b.enter(session.ClientOptions{})
		pass(time.Second)
		require.Equal(t, []time.Duration{80 * time.Millisecond, 80 * time.Millisecond}, []time.Duration{s.RTT(), p.client.RTT()})

		b.network.Set(sim.Conditions{Lag: 100 * time.Millisecond})
		for range 600 {
			p.client.Send(command("n"))
			s.Send(chat("ok"))
			time.Sleep(100 * time.Millisecond)
		}
		require.InDelta(t, 0.2, s.RTT().Seconds(), 0.01)
		require.InDelta(t, 0.2, p.client.RTT().Seconds(), 0.01)
	})
	bubble(t, "can't be shortened by echoing ahead of time", func(t *testing.T) {
		r, s := newBed(t, session.ServerOptions{}).enterRaw(version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, "echo"))
		value, err := r.receive().Int()
		require.NoError(t, err)
		r.send(dusk.Int(241, value+1), dusk.Notify(241))
		time.Sleep(time.Second)
		r.send(dusk.Int(241, value), dusk.Int(240, 7))
		r.expect(dusk.Int(241, 7))
		require.Equal(t, time.Second, s.RTT())
		require.Equal(t, session.Stats{Invalid: 1}, s.Stats())
	})
}

func TestWaitingForASlowLoopIsNotThePeersSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, _ := b.enterRaw()
		b.Do(func() { time.Sleep(10 * time.Second) })
		start := time.Now()
		for range 256 {
			r.send(command("look"))
		}
		r.expect(ping)
		require.Equal(t, 25*time.Second, time.Since(start))
	})
}

func TestAPeerWhoseMessagesAreDelayed(t *testing.T) {
	const sent = 60
	// Each is a kilobyte on the wire, and takes 2.5 seconds of the rate.
	flood := func(t *testing.T) (*bed, *player, *session.Session) {
		features := []string{session.Compression}
		b := newBed(t, session.ServerOptions{Features: features})
		b.HandleName(30, func(*session.Session, dusk.Message) { b.messages <- dusk.Notify(30) })
		p, s := b.enter(session.ClientOptions{Features: features})
		large := link.Prepare(dusk.Bytes(30, make([]byte, 1_000_000)), link.Delivery{})
		for range sent {
			require.NoError(t, p.client.Link().SendPrepared(large))
		}
		return b, p, s
	}
	bubble(t, "is soon found to have gone", func(t *testing.T) {
		b, p, _ := flood(t)
		p.client.Quit("")
		pass(30 * time.Second)
		require.Len(t, b.left, 1)
	})
	bubble(t, "loses none if it stays", func(t *testing.T) {
		b, _, s := flood(t)
		pass(5 * time.Minute)
		require.NoError(t, s.Err())
		require.Len(t, b.messages, sent)
	})
}
