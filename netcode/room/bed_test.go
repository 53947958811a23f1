package room_test

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	brisk = sim.Conditions{Lag: 10 * time.Millisecond}
)

const serverURL = "tcp://127.0.0.1:7000"

// A bed is a simulated network, in a bubble of fake time.
type bed struct {
	*testing.T
	network *sim.Network
	url     string // of the latest server
	events  journal
}

func inBed(t *testing.T, test func(*bed)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(5 * time.Minute) }) // for the links to end
		test(&bed{T: t, network: sim.New(1, brisk)})
	})
}

func (b *bed) links() link.Options {
	return link.Options{Network: b.network, Transports: []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})}}
}

// settle lets all that is under way come to its end.
func settle() {
	time.Sleep(time.Second)
	synctest.Wait()
}

// A journal is a list that any goroutine adds to.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

// take returns what has been added since it was last called, once things have settled.
func (j *journal) take() []string {
	settle()
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines
	j.lines = nil
	return lines
}

// accounts gives each name an id of its own, which is the same on every server.
func accounts(_ context.Context, login *session.Login) (session.Welcome, error) {
	id := int64(1)
	for _, letter := range []byte(login.Player) {
		id = id<<7 | int64(letter)
	}
	return session.Welcome{ID: id}, nil
}

// hall opens a room that gives each player a ship, keeps the bed's journal, and repeats what is said.
func (b *bed) hall(r *room.Room) error {
	_, err := b.openHall(r)
	return err
}

func (b *bed) openHall(r *room.Room) (*game.Authority, error) {
	world, err := room.Replicate(r, game.NewAuthority, replica.Options{})
	r.OnJoin(func(p *room.Player) {
		b.events.add(p.Player() + " joins " + r.Name())
		shipOf(world, r, p)
	})
	r.OnLeave(func(p *room.Player, _ error) {
		b.events.add(p.Player() + " leaves " + r.Name())
		shipOf(world, r, p).Destroy()
	})
	room.Handle(r, func(p *room.Player, m game.MsgThrust) { shipOf(world, r, p).Edit().X += float32(m.Value) })
	room.Handle(r, func(p *room.Player, m game.MsgSay) {
		b.events.add(p.Player() + " says " + m.Value + " in " + r.Name())
		session.SendAll(r.Sessions(), m.Encode(), link.Delivery{})
	})
	return world, err
}

// shipOf returns a player's ship, and makes it if the world has none.
func shipOf(world *game.Authority, r *room.Room, p *room.Player) *replica.Entity[game.Ship] {
	for ship := range world.Ships.All() {
		if ship.Owner() == p.ID() {
			return ship
		}
	}
	return must(world.Ships.Create(p.ID(), game.Ship{Name: p.Player() + " in " + r.Name()}))
}

// A node is a server, and its lobby.
type node struct {
	*room.Server
	lobby *session.Loop
	url   string
}

// serve starts a server. Unless the options say otherwise, it has accounts, and halls for two.
func (b *bed) serve(options room.Options) *node { return b.serveAt(serverURL, options) }

func (b *bed) serveAt(url string, options room.Options) *node {
	options.Server.Schema = game.Schema()
	options.Server.Logger = quiet
	if options.Server.Login == nil {
		options.Server.Login = accounts
	}
	if options.Kinds == nil {
		options.Kinds = map[string]room.Kind{"hall": {Open: b.hall, Capacity: 2}}
	}
	listener, err := link.Listen(url, b.links())
	require.NoError(b, err)
	b.url = listener.URL()
	n := &node{lobby: session.NewLoop(), url: b.url}
	n.Server = room.NewServer(n.lobby, options)
	go n.Serve(listener)
	running, stop := context.WithCancel(context.Background())
	go n.lobby.Run(running)
	b.Cleanup(func() {
		n.Shutdown(context.Background())
		settle()
		stop()
	})
	return n
}

func (n *node) sessionOf(player string) *session.Session {
	for s := range n.Sessions() {
		if s.Player() == player {
			return s
		}
	}
	return nil
}

// A guest is a client with a mirror. Its journal has what it is told.
type guest struct {
	*room.Client
	t       *testing.T
	loop    *session.Loop
	mirror  *game.Mirror
	told    journal
	onError func(error) // hears of an update that the mirror refuses
	ended   chan error  // has the result of Redial
}

func (b *bed) newGuest() *guest {
	g := &guest{t: b.T, loop: session.NewLoop(), mirror: must(game.NewMirror(replica.MirrorOptions{})), ended: make(chan error, 1)}
	g.onError = func(err error) { b.Error(err) }
	g.Client = room.NewClient(g.loop, room.ClientOptions{Mirror: g.mirror.Mirror, OnError: func(err error) { g.onError(err) }})
	g.OnEnter(func(e room.Entry) {
		if e.Name == "" {
			g.told.add("lobby: " + e.Reason)
		} else {
			g.told.add("room " + e.Name)
		}
	})
	g.OnRefused(func(_ room.Request, why *session.Refusal) {
		if why.RetryAfter > 0 {
			g.told.add("not now: " + why.Reason)
		} else {
			g.told.add("no: " + why.Reason)
		}
	})
	session.Handle(g.loop, func(_ *session.Session, m game.MsgSay) { g.told.add(m.Value) })
	return g
}

func (b *bed) connect(g *guest, options session.ClientOptions) {
	options.Schema = game.Schema()
	options.Logger = quiet
	options.MaxBackoff = 2 * time.Second
	if options.Link.Network == nil {
		options.Link = b.links()
	}
	go g.loop.Run(b.Context())
	url := b.url
	go func() { g.ended <- g.Redial(b.Context(), url, options) }()
}

// logIn returns a guest who is in the lobby.
func (b *bed) logIn(player string) *guest { return b.logInWith(session.ClientOptions{Player: player}) }

func (b *bed) logInWith(options session.ClientOptions) *guest {
	g := b.newGuest()
	b.connect(g, options)
	settle()
	return g
}

// logInFrom returns a guest on a machine of its own.
func (b *bed) logInFrom(address, player string) *guest {
	return b.logInWith(session.ClientOptions{Player: player, Link: link.Options{Network: b.network.Host(netip.MustParseAddr(address))}})
}

// seat returns a guest who is in a hall.
func (b *bed) seat(player, name string) *guest {
	g := b.logIn(player)
	require.Equal(b, "room "+name, g.ask(hall(name)))
	return g
}

func hall(name string) room.Request { return room.Request{Name: name, Kind: "hall"} }

func (g *guest) do(f func()) { require.NoError(g.t, g.loop.Call(g.t.Context(), f)) }

// ask returns the answer to a join.
func (g *guest) ask(request room.Request) string {
	g.t.Helper()
	g.do(func() { g.Join(request) })
	told := g.told.take()
	require.Len(g.t, told, 1)
	return told[0]
}

func (g *guest) session() (s *session.Session) {
	g.do(func() { s = g.Session() })
	return s
}

func (g *guest) entry() (e room.Entry) {
	g.do(func() { e = g.Room() })
	return e
}

func (g *guest) say(text string) {
	require.NoError(g.t, session.Send(g.session(), game.MsgSay{Value: text}))
}

// ships returns where the mirror has each ship, by its name.
func (g *guest) ships() map[string]float32 {
	settle()
	ships := map[string]float32{}
	g.do(func() {
		for ship := range g.mirror.Ships.All() {
			ships[ship.Get().Name] = ship.Get().X
		}
	})
	return ships
}

// outage loses every packet for a while.
func (b *bed) outage(d time.Duration) {
	b.network.Set(sim.Conditions{Loss: 1})
	time.Sleep(d)
	b.network.Set(brisk)
}

func requireFullTrust(t testing.TB, s *session.Session) {
	t.Helper()
	require.GreaterOrEqual(t, s.Trust(), 50.0)
	require.Zero(t, s.Stats().Invalid)
}
