package room_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// How these tests work
//
// A tourist goes through a list of rooms. In each it sends numbered notes on several lanes,
// which the room sends back, and makes a call that moves its ship by 1. It goes on when it
// has had every note and the reply, and its mirror shows the ship at 1. So anything that is
// lost stops the tour, and anything that is doubled fails a count.
//
// Meanwhile both ends send noise, which names the place where it was sent. That may be
// dropped at a move, but must never be handled in another place.

// lanes are the deliveries of the notes. The last is for noise alone.
var lanes = []link.Delivery{{}, {Channel: 3}, {Priority: link.Bulk}, {Mode: link.Unreliable}}

const (
	reliableLanes = 3
	noise         = -1 // as a note's number
)

// A ledger counts the notes that one end has had in one visit, by lane.
type ledger [reliableLanes]int32

// enter checks a note, and reports whether it is more than noise.
func (l *ledger) enter(t *testing.T, place string, m game.MsgNote) bool {
	assert.Equal(t, place, m.Place, "a note from another place")
	if m.Number == noise {
		return false
	}
	assert.Equal(t, l[m.Lane], m.Number, "on lane %d in %s", m.Lane, place)
	l[m.Lane]++
	return true
}

func sendNote(s *session.Session, place string, lane int, number int32) {
	s.SendWith(game.MsgNote{Place: place, Lane: int32(lane), Number: number}.Encode(), lanes[lane])
}

// sights are the options of a server for tourists.
func (b *bed) sights() room.Options {
	return room.Options{
		Server: session.ServerOptions{Resume: session.Resume{Keep: 5 * time.Minute}},
		Kinds:  map[string]room.Kind{"hall": {Open: b.openSight, KeepOpen: true}},
	}
}

func (b *bed) openSight(r *room.Room) error {
	world, err := b.openHall(r)
	ledgers := map[*room.Player]*ledger{}
	r.OnJoin(func(p *room.Player) { ledgers[p] = new(ledger) })
	r.OnLeave(func(p *room.Player, _ error) {
		for lane := range lanes {
			sendNote(p.Session, r.Name(), lane, noise)
		}
	})
	room.Handle(r, func(p *room.Player, m game.MsgNote) {
		if ledgers[p].enter(b.T, r.Name(), m) {
			sendNote(p.Session, r.Name(), int(m.Lane), m.Number)
		}
	})
	game.CallBoost.Handle(r.Loop(), func(s *session.Session, boost game.Boost, reply *session.Reply[game.Position, struct{}]) {
		ship := shipOf(world, r, r.Player(s.ID()))
		ship.Edit().X += float32(boost.Distance)
		position := game.Position{X: ship.Get().X}
		time.AfterFunc(30*time.Millisecond, func() { reply.Return(position) })
	})
	return err
}

type tourist struct {
	*guest
	name  string
	notes int32    // on each lane, in each room
	ahead []string // the rooms that are left; "" is the lobby
	done  chan struct{}

	isMoving bool
	ledger   ledger
	replies  int
}

func (b *bed) startTour(name string, notes int32, rooms []string, links link.Options) *tourist {
	t := &tourist{guest: b.newGuest(), name: name, notes: notes, ahead: rooms, done: make(chan struct{})}
	t.OnEnter(t.arrive)
	t.OnRefused(func(_ room.Request, why *session.Refusal) { b.Error(why) })
	t.loop.OnLeave(func(_ *session.Session, err error) {
		if b.Context().Err() == nil { // the end of the test ends it too
			b.Error("the session ended:", err)
		}
	})
	session.Handle(t.loop, func(_ *session.Session, m game.MsgNote) {
		t.ledger.enter(b.T, t.Room().Name, m)
		t.goOnIfDone()
	})
	t.mirror.Ships.OnEnter = func(ship *replica.Remote[game.Ship]) {
		assert.Contains(b, ship.Get().Name, " in "+t.Room().Name, "a ship from another room")
		t.loop.Do(t.goOnIfDone)
	}
	t.mirror.Ships.OnChange = func(*replica.Remote[game.Ship], game.Ship) { t.loop.Do(t.goOnIfDone) }
	t.goOn()
	b.connect(t.guest, session.ClientOptions{Player: name, Link: links, Resume: session.Resume{Keep: 5 * time.Minute}})
	return t
}

func (t *tourist) arrive(e room.Entry) {
	assert.Equal(t.t, t.ahead[0], e.Name)
	assert.Zero(t.t, t.mirror.Ships.Len())
	t.ahead = t.ahead[1:]
	t.isMoving = false
	t.ledger = ledger{}
	t.replies = 0
	if e.Name == "" {
		t.goOn()
		return
	}
	for number := range t.notes {
		for lane := range reliableLanes {
			sendNote(t.Session(), e.Name, lane, number)
		}
	}
	game.CallBoost.Send(t.Session(), game.Boost{Distance: 1}, 5*time.Minute, func(at game.Position, err error) {
		assert.NoError(t.t, err)
		assert.EqualValues(t.t, 1, at.X)
		t.replies++
		t.goOnIfDone()
	})
}

func (t *tourist) goOnIfDone() {
	if t.isMoving || t.replies != 1 || t.ledger != (ledger{t.notes, t.notes, t.notes}) {
		return
	}
	for ship := range t.mirror.Ships.All() {
		if ship.Mine() && ship.Get().X == 1 {
			t.goOn()
		}
	}
}

func (t *tourist) goOn() {
	t.isMoving = true
	switch {
	case len(t.ahead) == 0:
		close(t.done)
		return
	case t.ahead[0] == "":
		t.Leave()
	default:
		t.Join(hall(t.ahead[0]))
	}
	if s := t.Session(); s != nil {
		for lane := range lanes {
			sendNote(s, t.Room().Name, lane, noise)
		}
	}
}

// requireToured waits for the tours, which all end in one room, and checks how they ended.
func (b *bed) requireToured(server *node, last string, tourists ...*tourist) {
	want := map[string]float32{}
	for _, t := range tourists {
		select {
		case <-t.done:
		case <-time.After(10 * time.Minute):
			t.do(func() {
				b.Errorf("%s is stuck in %+v, with %v notes and %d replies", t.name, t.Room(), t.ledger, t.replies)
			})
			b.FailNow()
		}
		want[t.name+" in "+last] = 1
	}
	for _, t := range tourists {
		require.Equal(b, want, t.ships())
		t.do(func() { assert.Equal(b, 1, t.replies) })
		requireFullTrust(b, server.sessionOf(t.name))
		require.Zero(b, t.session().Stats().Invalid)
	}
}

// A fuse breaks connections. Each gets the next of its lengths: so many bytes, up and down
// together, get through it. Once they are used up, connections hold.
type fuse struct {
	link.Network
	lengths []int64
	dialled atomic.Int32
	blown   atomic.Int32
}

func (f *fuse) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := f.Network.DialContext(ctx, network, address)
	if err != nil || int(f.dialled.Load()) == len(f.lengths) {
		return conn, err
	}
	c := &fusedConn{Conn: conn, fuse: f}
	c.left.Store(f.lengths[f.dialled.Add(1)-1])
	return c, nil
}

type fusedConn struct {
	net.Conn
	fuse *fuse
	left atomic.Int64
}

// burn returns how many of n bytes get through.
func (c *fusedConn) burn(n int) (int, error) {
	left := c.left.Add(-int64(n))
	if left >= 0 {
		return n, nil
	}
	through := int(left) + n
	if through >= 0 {
		c.fuse.blown.Add(1)
	}
	return max(through, 0), errCut
}

func (c *fusedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		return n, err
	}
	return c.burn(n)
}

func (c *fusedConn) Write(p []byte) (int, error) {
	n, err := c.burn(len(p))
	c.Conn.Write(p[:n])
	return n, err
}

// tourThrough makes a tour of two rooms through a fuse, and reports whether that blew each time.
func tourThrough(t *testing.T, lengths ...int64) (allBlown bool) {
	inBed(t, func(b *bed) {
		server := b.serve(b.sights())
		network := &fuse{Network: b.network, lengths: lengths}
		ada := b.startTour("ada", 1, []string{"a", "b"}, link.Options{Network: network})
		select {
		case <-ada.done:
		case <-time.After(time.Minute):
		}
		allBlown = int(network.blown.Load()) == len(lengths)
		time.Sleep(2 * time.Second)
		b.requireToured(server, "b", ada)
	})
	require.False(t, t.Failed(), "with cuts after %v bytes", lengths)
	return allBlown
}

// step is the distance between two cuts, in bytes.
func step() int64 {
	if testing.Short() {
		return 37
	}
	return 1
}

func TestACutAtEveryPointOfAJoinAMoveAndACall(t *testing.T) {
	var at int64
	for tourThrough(t, at) {
		at += step()
	}
	require.Greater(t, at, int64(1000), "the cuts should reach to the end of the tour")
}

func TestACutAtEveryPointOfAResume(t *testing.T) {
	const amidTheMove = 700
	var at int64
	for tourThrough(t, amidTheMove, at) {
		at += step()
	}
	require.Greater(t, at, int64(500), "the cuts should reach past what is sent again")
}

func TestSeededToursOnALossyNetwork(t *testing.T) {
	conditions := sim.Conditions{Lag: 30 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, Reorder: 0.2}
	for _, scheme := range []string{"tcp", "ws", "quic"} {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint(scheme, " ", seed), func(t *testing.T) {
				inBed(t, func(b *bed) {
					random := rand.New(rand.NewPCG(seed, 0))
					b.network = sim.New(seed, conditions)
					server := b.serveAt(scheme+"://127.0.0.1:7000", b.sights())
					var tourists []*tourist
					for _, name := range []string{"ada", "bob", "eve"} {
						rooms := []string{"a", "b", "", "c", "d"}
						random.Shuffle(len(rooms)-1, func(i, j int) { rooms[i+1], rooms[j+1] = rooms[j+1], rooms[i+1] })
						tourists = append(tourists, b.startTour(name, 4, append(rooms, "last"), b.links()))
					}

					for range 16 {
						time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
						victim := tourists[random.IntN(len(tourists))]
						ends := []*session.Session{victim.session(), server.sessionOf(victim.name)}
						if s := ends[random.IntN(2)]; s != nil {
							s.Link().Abort(errCut)
						}
					}
					time.Sleep(20 * time.Second) // longer than an end takes to find that the other has cut
					b.network.Set(brisk)
					b.requireToured(server, "last", tourists...)
					require.Positive(b, server.Totals().Resumes)
				})
			})
		}
	}
}
