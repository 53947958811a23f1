package session_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
)

func step(n int32) dusk.Message                  { return dusk.Int(shop.MSG_STEP, n) }
func batch(members ...dusk.Message) dusk.Message { return dusk.List(shop.MSG_BATCH, members...) }

func repeated(m dusk.Message, count int) []dusk.Message {
	return slices.Repeat([]dusk.Message{m}, count)
}

var hello = dusk.String(shop.MSG_SAY, "hello")

func TestABatchIsOneEventAtEitherEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		for from, to := range map[*session.Session]*game{st.s: st.customer.game, st.customer.client: st.game} {
			to.Wrap(func(s *session.Session, m dusk.Message, next func(*session.Session, dusk.Message)) {
				s.Do(func() { to.messages <- ping }) // would come between the members, if anything could
				next(s, m)
			})
			require.NoError(t, from.Send(batch(step(1), batch(hello, step(2)))))
			for _, want := range []dusk.Message{step(1), hello, step(2), ping, ping, ping} {
				requireSame(t, want, next(t, to.messages))
			}
		}
	})
}

func TestTheHandlerOfABatchGetsItWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		st.HandleName(shop.MSG_BATCH, func(_ *session.Session, m dusk.Message) { st.messages <- m })
		require.NoError(t, st.customer.client.Send(batch(step(1), step(2))))
		requireSame(t, batch(step(1), step(2)), next(t, st.messages))
	})
}

func TestNothingOfABadBatchIsApplied(t *testing.T) {
	for name, bad := range map[string][]dusk.Message{
		"out of range":           {step(1001)},
		"the wrong direction":    {dusk.Int(shop.MSG_ALARM, 1)},
		"a login":                {auth("mallory", "")},
		"a quit":                 {quit},
		"a call":                 {dusk.List(shop.MSG_BUY).For(1)},
		"a message of rooms":     {dusk.List(netwire.MsgRoom)},
		"past a message's burst": append(repeated(hello, 6), batch(repeated(hello, 5)...)),
		"past the session's":     repeated(step(1), 500),
	} {
		bubble(t, name, func(t *testing.T) {
			st := newStore(t, session.Limits{})
			require.NoError(t, st.customer.client.Send(batch(step(1), batch(bad...))))
			require.NoError(t, st.customer.client.Send(step(2)))
			requireSame(t, step(2), next(t, st.messages))
			require.EqualValues(t, 1, st.s.Stats().Invalid)
			require.Empty(t, st.replies)
		})
	}
}

func TestABatchNeedsALoginIfAnyMemberDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: shop.Schema()})
		b.AllowBeforeLogin(shop.MSG_BATCH, shop.MSG_STEP)
		b.connect().send(batch(step(1), batch(hello)), batch(step(2)))
		requireSame(t, step(2), next(t, b.messages))
		require.Contains(t, b.log.String(), "message 12 needs a login")
	})
}

func TestTheMembersOfABatchCountAgainstTheSessionsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{Messages: session.Rate{PerSecond: 10, Burst: 20}})
		for range 3 {
			require.NoError(t, st.customer.client.Send(batch(repeated(step(1), 9)...)))
		}
		pass(900 * time.Millisecond)
		require.Less(t, len(st.messages), 27)
		pass(time.Second)
		require.Len(t, st.messages, 27)
	})
}
