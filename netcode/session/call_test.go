package session_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
)

type buyReply = session.Reply[shop.Item, shop.Shortfall]

type purchase struct {
	item shop.Item
	err  error
}

// A store is a bed with one customer. Its handler of buy leaves the replies to the test.
type store struct {
	*bed
	customer *player
	s        *session.Session
	replies  chan *buyReply
}

func newStore(t *testing.T, limits session.Limits) *store {
	st := &store{bed: newBed(t, session.ServerOptions{Schema: shop.Schema(), Limits: limits}), replies: make(chan *buyReply, 2000)}
	shop.CallBuy.Handle(st.Loop, func(_ *session.Session, _ shop.Buy, reply *buyReply) { st.replies <- reply })
	st.customer, st.s = st.enter(session.ClientOptions{Schema: shop.Schema(), Features: []string{netwire.FeatureRooms}})
	return st
}

func (st *store) buy(timeout time.Duration) <-chan purchase {
	st.t.Helper()
	outcomes := make(chan purchase, 2) // room for one too many
	st.t.Cleanup(func() { require.Empty(st.t, outcomes) })
	require.NoError(st.t, shop.CallBuy.Send(st.customer.client, shop.Buy{Sku: 7}, timeout, func(item shop.Item, err error) {
		outcomes <- purchase{item, err}
	}))
	return outcomes
}

func TestACallGetsItsOwnReplyInAnyOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		first, second := st.buy(0), st.buy(0)
		toFirst, toSecond := next(t, st.replies), next(t, st.replies)

		require.NoError(t, toSecond.Fail(shop.Shortfall{Missing: 3}))
		failure, failed := shop.CallBuy.Failure(next(t, second).err)
		require.True(t, failed)
		require.EqualValues(t, 3, failure.Missing)

		pass(20 * time.Second)
		require.NoError(t, toFirst.Return(shop.Item{Name: "sword"}))
		require.Equal(t, purchase{item: shop.Item{Name: "sword"}}, next(t, first))
		require.ErrorContains(t, toFirst.Return(shop.Item{}), "has had its reply")
		require.Empty(t, st.customer.messages)
	})
}

func TestTheEndsOfACallThatGetsNoResult(t *testing.T) {
	for name, c := range map[string]struct {
		after     func(*store)
		timeout   time.Duration
		want      error
		wantReply error
	}{
		"the client's deadline": {after: func(*store) {}, timeout: time.Second, want: session.ErrTimeout},
		"the server's deadline": {after: func(*store) {}, timeout: time.Hour, want: session.ErrTimeout, wantReply: session.ErrTimeout},
		"a kick":                {after: func(st *store) { st.s.Quit("Out.") }, want: session.ErrQuit, wantReply: session.ErrClosed},
		"a move": {
			after: func(st *store) { st.s.Move(newGame(st.t).Loop, dusk.Message{}, nil) },
			want:  session.ErrMoved, wantReply: session.ErrMoved,
		},
	} {
		bubble(t, name, func(t *testing.T) {
			st := newStore(t, session.Limits{})
			outcomes := st.buy(c.timeout)
			reply := next(t, st.replies)
			c.after(st)
			err := next(t, outcomes).err
			require.ErrorIs(t, err, c.want)
			require.NotErrorIs(t, err, session.ErrRejected)
			_, failed := shop.CallBuy.Failure(err)
			require.False(t, failed)

			synctest.Wait()
			require.ErrorIs(t, reply.Return(shop.Item{Name: "late"}), c.wantReply)
			synctest.Wait()
			require.Empty(t, st.customer.messages)
			require.Zero(t, st.customer.client.Stats())
		})
	}
}

func TestACallThatReachesNoHandlerIsRejected(t *testing.T) {
	for name, before := range map[string]func(*store){
		"there is none": func(st *store) { st.HandleName(shop.MSG_BUY, nil) },
		"a wrapper's veto": func(st *store) {
			st.Wrap(func(*session.Session, dusk.Message, func(*session.Session, dusk.Message)) {})
		},
		"too many are open": func(st *store) {
			require.NoError(st.t, shop.CallBuy.Send(st.customer.client, shop.Buy{}, 0, func(shop.Item, error) {}))
			next(st.t, st.replies)
		},
	} {
		bubble(t, name, func(t *testing.T) {
			st := newStore(t, session.Limits{Calls: 1})
			before(st)
			require.ErrorIs(t, next(t, st.buy(0)).err, session.ErrRejected)
			require.Empty(t, st.replies)
			require.Empty(t, st.messages, "HandleOther gets no call")
			requireFullTrust(t, st.s)
		})
	}
}

func TestWhatAServerAnswersInTheHandlersPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: shop.Schema(), Features: []string{netwire.FeatureRooms}})
		shop.CallRename.Handle(b.Loop, func(_ *session.Session, r shop.Rename, reply *session.Reply[shop.Item, struct{}]) {
			if r.Name == "panic" {
				panic("on purpose")
			}
			require.ErrorContains(t, reply.Return(shop.Item{Name: r.Name}), "can't be sent")
		})
		b.OnPanic(func(any) {})
		b.HandleName(netwire.MsgRoom, func(*session.Session, dusk.Message) {})
		r, s := b.enterRaw(version(1), dusk.Strings(7, netwire.FeatureRooms))
		try := func(request dusk.Message, want string) {
			t.Helper()
			r.send(request.For(5))
			r.expect(dusk.List(request.Name(), dusk.String(netwire.FieldReplyError, want)).For(5))
		}
		rename := func(name string) dusk.Message { return dusk.List(shop.MSG_RENAME, dusk.String(0, name)) }
		try(dusk.List(shop.MSG_BUY), "unhandled")
		try(dusk.String(shop.MSG_BUY, "a sword"), "invalid")
		try(rename("panic"), "internal")
		try(rename(strings.Repeat("long", 9)), "internal")
		try(rename("third"), "limit")
		require.EqualValues(t, 1, s.Stats().Dropped)

		s.Move(newGame(t).Loop, dusk.Message{}, nil)
		require.Equal(t, netwire.MsgRoom, r.receive().Name())
		try(dusk.List(shop.MSG_BUY), "stale")
	})
}

func TestACallThatCantBeMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		unused := func(shop.Item, error) { t.Error("done was called") }
		require.ErrorContains(t, shop.CallBuy.Send(st.s, shop.Buy{}, 0, unused), "only a client")
		schemaless, _ := st.enter(session.ClientOptions{})
		require.ErrorContains(t, shop.CallBuy.Send(schemaless.client, shop.Buy{}, 0, unused), "Schema has no call 9")
		require.ErrorIs(t, shop.CallCount.Send(st.customer.client, shop.Tally{Count: -1}, 0, nil), dusk.ErrRange)

		st.network.Set(sim.Conditions{Loss: 1})
		ended := make(chan error, 1024)
		for range cap(ended) {
			require.NoError(t, shop.CallBuy.Send(st.customer.client, shop.Buy{}, 0, func(_ shop.Item, err error) { ended <- err }))
		}
		require.ErrorIs(t, shop.CallBuy.Send(st.customer.client, shop.Buy{}, 0, unused), session.ErrLimit)
		st.customer.client.Link().Abort(errCut)
		next(t, st.customer.left)
		require.Len(t, ended, cap(ended), "all before the leave")
		require.ErrorIs(t, shop.CallBuy.Send(st.customer.client, shop.Buy{}, 0, unused), errCut)
		st.network.Set(sim.Conditions{})
	})
}

// A counter sends calls that are numbered from 0, and notes what both ends see of them.
type counter struct {
	t            *testing.T
	sent         int
	run, settled chan int32
}

// newCounter handles the calls on a server's loop. It replies to every other one later.
func newCounter(t *testing.T, loop *session.Loop) *counter {
	c := &counter{t: t, run: make(chan int32, 1000), settled: make(chan int32, 1000)}
	shop.CallCount.Handle(loop, func(_ *session.Session, n shop.Tally, reply *session.Reply[shop.Tally, struct{}]) {
		c.run <- n.Count
		if n.Count%2 == 0 {
			reply.Return(n)
			return
		}
		time.AfterFunc(20*time.Millisecond, func() { reply.Return(n) })
	})
	return c
}

func (c *counter) send(client *session.Session) {
	n := shop.Tally{Count: int32(c.sent)}
	c.sent++
	require.NoError(c.t, shop.CallCount.Send(client, n, time.Hour, func(result shop.Tally, err error) {
		if err != nil || result.Count != n.Count {
			c.t.Errorf("call %d got %d, and %v", n.Count, result.Count, err)
		}
		c.settled <- n.Count
	}))
}

func (c *counter) requireEachOnce() {
	settled := map[int32]bool{}
	for n := range c.sent {
		require.EqualValues(c.t, n, next(c.t, c.run))
		settled[next(c.t, c.settled)] = true
	}
	pass(5 * time.Second)
	require.Len(c.t, settled, c.sent)
	require.Zero(c.t, len(c.run)+len(c.settled))
}

// callThrough makes some calls after a login, through a cut. It reports whether that happened.
func callThrough(t *testing.T, at cut) (broke bool) {
	synctest.Test(t, func(t *testing.T) {
		b := newBedOn(t, sim.New(1, sim.Conditions{Lag: 10 * time.Millisecond}), session.ServerOptions{Resume: keep, Schema: shop.Schema()})
		calls := newCounter(t, b.Loop)
		network := &cutter{Network: b.network, t: t, cuts: []cut{{up: never, down: never}}}
		p, s := b.enter(session.ClientOptions{Resume: keep, Schema: shop.Schema(), Link: link.Options{Network: network}})
		pass(100 * time.Millisecond)
		network.made[0].breakAt(at)
		for range 3 {
			calls.send(p.client)
		}
		pass(500 * time.Millisecond)
		broke = network.allBroke()
		calls.requireEachOnce()
		requireFullTrust(t, s)
	})
	return broke && !t.Failed()
}

func TestACallTakesEffectOnceWhereverItIsCut(t *testing.T) {
	for name, cutAt := range cutsByDirection {
		t.Run(name, func(t *testing.T) {
			at := 0
			for callThrough(t, cutAt(at)) {
				at++
			}
			require.Greater(t, at, 40, "the cuts should reach past three messages")
		})
	}
}

func TestSeededCutsAmongCalls(t *testing.T) {
	for _, scheme := range []string{"tcp", "quic"} {
		for seed := range uint64(4) {
			bubble(t, fmt.Sprint(scheme, " ", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				network := sim.New(seed, sim.Conditions{Lag: 30 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Reorder: 0.1})
				links := link.Options{Network: network, Transports: []link.Transport{quic.Transport(quic.Options{})}}
				patient := session.Resume{Keep: 2 * time.Minute}
				roomy := session.Limits{Calls: 100}
				node := newNode(t, scheme+"://127.0.0.1:7000", links, session.ServerOptions{Resume: patient, Schema: shop.Schema(), Limits: roomy})
				calls := newCounter(t, node.Loop)
				p := redial(t, node.url, session.ClientOptions{Resume: patient, Schema: shop.Schema(), Link: links})
				ends := []*session.Session{next(t, p.joined), next(t, node.joined)}
				for n := range 100 {
					calls.send(ends[0])
					pass(time.Duration(random.IntN(100)) * time.Millisecond)
					if n == 50 || random.IntN(15) == 0 {
						ends[random.IntN(2)].Link().Abort(errCut)
					}
				}
				calls.requireEachOnce()
				require.Positive(t, ends[0].Resumes())
				requireFullTrust(t, ends[1])
			})
		}
	}
}
