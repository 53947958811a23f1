package session_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var errCut = errors.New("the wire was cut")

// A cut says after how many bytes, in either direction, a client's connection breaks.
type cut struct {
	up, down int
	silent   bool // the server isn't told
}

const never = math.MaxInt

// A cutter is a network whose first connections break as its cuts say.
type cutter struct {
	link.Network
	t    *testing.T
	mu   sync.Mutex
	cuts []cut
	made []*cutConn
}

func (n *cutter) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := n.Network.DialContext(ctx, network, address)
	n.mu.Lock()
	defer n.mu.Unlock()
	if err != nil || len(n.made) == len(n.cuts) {
		return conn, err
	}
	n.t.Cleanup(func() { conn.Close() })
	c := &cutConn{Conn: conn, left: n.cuts[len(n.made)]}
	n.made = append(n.made, c)
	return c, nil
}

// allBroke reports whether every cut has happened.
func (n *cutter) allBroke() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.made) == len(n.cuts) && n.made[len(n.made)-1].isBroken()
}

type cutConn struct {
	net.Conn
	mu     sync.Mutex
	left   cut
	broken bool
}

func (c *cutConn) isBroken() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.broken
}

// breakAt replaces the connection's cut with one that counts from now.
func (c *cutConn) breakAt(at cut) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left = at
}

// pass returns how many of n bytes get through.
func (c *cutConn) pass(left *int, n int) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken {
		return 0, errCut
	}
	if n <= *left {
		*left -= n
		return n, nil
	}
	c.broken = true
	c.Conn.SetReadDeadline(time.Unix(1, 0))
	return *left, errCut
}

func (c *cutConn) Write(p []byte) (int, error) {
	n, err := c.pass(&c.left.up, len(p))
	c.Conn.Write(p[:n])
	return n, err
}

func (c *cutConn) Read(p []byte) (int, error) {
	if c.isBroken() {
		return 0, errCut
	}
	n, err := c.Conn.Read(p)
	n, cutErr := c.pass(&c.left.down, n)
	if cutErr != nil {
		return n, cutErr
	}
	return n, err
}

func (c *cutConn) Close() error {
	if c.left.silent && c.isBroken() {
		return nil
	}
	return c.Conn.Close()
}

// deliveries are what a stream uses in turn. Message 20+i travels as deliveries[i].
var deliveries = []link.Delivery{
	{},
	{Mode: link.Unreliable},
	{Priority: link.Bulk},
	{Channel: 5},
	{Channel: 2, Priority: link.Urgent},
}

// sendRound sends one message by each delivery, all with the number n.
func sendRound(t *testing.T, s *session.Session, n int) {
	for i, d := range deliveries {
		require.NoError(t, s.SendWith(dusk.Int(dusk.Name(20+i), int32(n)), d))
	}
}

// requireRounds requires that the reliable messages of some rounds came once and in
// order, and the others at most once.
func requireRounds(t *testing.T, g *game, rounds int) {
	t.Helper()
	counts := make([]int, len(deliveries))
	seen := map[int32]bool{}
	for reliable := 0; reliable < rounds*(len(deliveries)-1) || len(g.messages) > 0; {
		m := next(t, g.messages)
		n, _ := m.Int()
		i := int(m.Name() - 20)
		if deliveries[i].Mode != link.Reliable {
			require.False(t, seen[n], "unreliable message %d came twice", n)
			seen[n] = true
			continue
		}
		require.Equal(t, counts[i], int(n), "by %+v", deliveries[i])
		counts[i]++
		reliable++
	}
}

func requireFullTrust(t *testing.T, s *session.Session) {
	t.Helper()
	require.GreaterOrEqual(t, s.Trust(), 50.0)
	require.Zero(t, s.Stats().Invalid)
}

// playThrough has a client log in and swap messages with the server, through some cuts.
// It reports whether they all happened.
func playThrough(t *testing.T, cuts ...cut) (allBroke bool) {
	synctest.Test(t, func(t *testing.T) {
		defer func() {
			if t.Failed() {
				t.Logf("the cuts: %+v", cuts)
			}
		}()
		const rounds = 3
		options := session.ServerOptions{Resume: keep, SecondLogin: session.RefuseSecond}
		b := newBedOn(t, sim.New(1, sim.Conditions{Lag: 10 * time.Millisecond}), options)
		network := &cutter{Network: b.network, t: t, cuts: cuts}
		p := b.keepDialing(session.ClientOptions{Resume: keep, Link: link.Options{Network: network}})
		client := next(t, p.joined)
		s := next(t, b.joined)
		if s.Err() != nil { // the first welcome was lost
			require.ErrorIs(t, next(t, b.left), session.ErrSeatLost)
			s = next(t, b.joined)
		}
		for n := range rounds {
			sendRound(t, client, n)
			sendRound(t, s, n)
			pass(15 * time.Millisecond)
		}
		pass(5 * time.Second)
		allBroke = network.allBroke()

		requireRounds(t, b.game, rounds)
		requireRounds(t, p.game, rounds)
		require.NoError(t, client.Err())
		require.NoError(t, s.Err())
		require.Empty(t, b.joined)
		requireFullTrust(t, s)
	})
	return allBroke && !t.Failed()
}

var cutsByDirection = map[string]func(at int) cut{
	"up":   func(at int) cut { return cut{up: at, down: never, silent: at%2 == 0} },
	"down": func(at int) cut { return cut{up: never, down: at, silent: at%2 == 0} },
}

func TestACutAtEveryByte(t *testing.T) {
	for name, cutAt := range cutsByDirection {
		t.Run("of a login and its messages, "+name, func(t *testing.T) {
			at := 0
			for playThrough(t, cutAt(at)) {
				at++
			}
			require.Greater(t, at, 180, "the cuts should reach past the messages")
		})
		t.Run("of a resume, "+name, func(t *testing.T) {
			amidMessages := cut{up: 130, down: never, silent: true}
			at := 0
			for playThrough(t, amidMessages, cutAt(at)) {
				at++
			}
			require.Greater(t, at, 150, "the cuts should reach past what is sent again")
		})
	}
}

func TestSeededCutsOnALossyNetwork(t *testing.T) {
	const rounds = 150
	for _, scheme := range []string{"tcp", "ws", "quic"} {
		for seed := range uint64(6) {
			bubble(t, fmt.Sprint(scheme, " ", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				conditions := sim.Conditions{Lag: 30 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Reorder: 0.1}
				network := sim.New(seed, conditions)
				links := link.Options{Network: network, Transports: []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})}}
				patient := session.Resume{Keep: 2 * time.Minute}
				node := newNode(t, scheme+"://127.0.0.1:7000", links, session.ServerOptions{Resume: patient})
				p := redial(t, node.url, session.ClientOptions{Resume: patient, Link: links})
				client := next(t, p.joined)
				s := next(t, node.joined)

				for n := range rounds {
					sendRound(t, client, n)
					sendRound(t, s, n)
					pass(time.Duration(random.IntN(200)) * time.Millisecond)
					switch random.IntN(40) {
					case 0, 1:
						client.Link().Abort(errCut)
					case 2, 3:
						s.Link().Abort(errCut)
					case 4: // an outage, which the ends may have to find by their pings
						network.Set(sim.Conditions{Loss: 1})
						pass(time.Duration(random.IntN(40)) * time.Second)
						network.Set(conditions)
					}
				}
				requireRounds(t, node.game, rounds)
				requireRounds(t, p.game, rounds)
				require.Positive(t, client.Resumes())
				require.NoError(t, s.Err())
				requireFullTrust(t, s)
			})
		}
	}
}

func TestResumeOnEveryTransport(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, scheme string) {
		const rounds = 60
		patient := session.Resume{Keep: 5 * time.Minute}
		compression := []string{session.Compression}
		site := newSite(t, scheme, session.ServerOptions{Resume: patient, Features: compression})
		back := make(chan struct{}, 100)
		p, s := site.enter(t, session.ClientOptions{Resume: patient, Features: compression, MinBackoff: time.Millisecond})
		p.OnBack(func(*session.Session) { back <- struct{}{} })
		for n := range rounds {
			sendRound(t, p.client, n)
			sendRound(t, s, n)
			switch n {
			case 20:
				p.client.Link().Abort(errCut)
			case 30, 50:
				next(t, back)
			case 40:
				s.Link().Abort(errCut)
			}
		}
		requireRounds(t, site.game, rounds)
		requireRounds(t, p.game, rounds)
		requireFullTrust(t, s)

		large := dusk.Bytes(30, make([]byte, 20<<10)) // above the limit before login
		require.NoError(t, p.client.Send(large))
		for m := next(t, site.messages); m.Name() != large.Name(); m = next(t, site.messages) {
			require.EqualValues(t, 21, m.Name(), "only the unreliable may trail behind")
		}
	})
}
