package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"expvar"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	roomKind     = "arena"
	roomCapacity = 32
	// openRoom is where those who name no room meet. It never has a password.
	openRoom = "arena"
)

type patienceFlags struct {
	Patience time.Duration `default:"4s" help:"How long the other end may be silent. A room stands still for as long, if that is its host."`
}

// limits splits the patience: a quarter before a ping, and the rest for its answer.
func (f patienceFlags) limits() session.Limits {
	return session.Limits{PingAfter: f.Patience / 4, PingTimeout: f.Patience * 3 / 4}
}

type listenFlags struct {
	patienceFlags
	clusterFlags
	Listen  string `default:"quic://127.0.0.1:7424" placeholder:"URL" help:"Where to listen, by quic, tcp, tls, ws or wss: ${default}."`
	Cert    string `placeholder:"FILE" help:"The certificate's PEM file, made if it is missing. By default, in your configuration folder."`
	Metrics string `placeholder:"ADDR" help:"Publish the totals at /debug/vars on this address, which must be on loopback."`
}

type serveCommand struct {
	listenFlags
	botFlags
	Mode string `placeholder:"NAME" help:"A game other than all against all: ${modes}. Players need nothing for it."`
	HTTP string `placeholder:"ADDR" help:"Also serve a page here, from which anyone can play with only a browser."`
}

func (c *serveCommand) Validate() error {
	if c.Mode != "" && modes[c.Mode] == nil {
		return fmt.Errorf("--mode %q is unknown: this program has %s", c.Mode, modeNames())
	}
	return c.botFlags.Validate()
}

func modeNames() string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(modes)), ", "), "none")
}

func (c *serveCommand) Run(p *program) error {
	options, disconnect, err := c.connect(p)
	if err != nil {
		return err
	}
	defer disconnect()
	var browsers *site
	if c.HTTP != "" {
		browsers, err = openSite(c.HTTP)
		if err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		defer browsers.close()
	}
	lobby := session.NewLoop()
	server := cluster.NewNode(lobby, c.roomOptions(p), options)
	lobby.OnJoin(func(s *session.Session) {
		if !s.Has(room.Feature) {
			seatInOpenRoom(server.Server, s)
		}
	})
	server.OnReturn(func(s *session.Session) {
		if !s.Has(room.Feature) {
			s.Quit("The room has closed.")
		}
	})
	return p.serve(c.listenFlags, browsers, lobby, server, func() any { return server.Totals() })
}

func (c *serveCommand) roomOptions(p *program) room.Options {
	open := func(r *room.Room) error {
		game.Open(r, game.Options{Bots: c.Bots, Seed: rand.Uint64(), Logger: p.log.With("room", r.Name()), Mode: modes[c.Mode]})
		return nil
	}
	return room.Options{
		Server: session.ServerOptions{
			Login: logIn, Schema: protocol.Schema(), MinVersion: 1, Features: []string{game.Cues}, Limits: c.limits(), Logger: p.log,
		},
		Kinds: map[string]room.Kind{roomKind: {Open: open, Capacity: roomCapacity, Tick: rules.Tick, Check: checkRequest}},
	}
}

// logIn lets anyone in. A player with a key has the same id in each login, on any server.
func logIn(_ context.Context, login *session.Login) (session.Welcome, error) {
	key, _ := login.Message.Get(protocol.FIELD_AUTH_KEY).Text()
	if key == "" {
		return session.Welcome{}, nil
	}
	const idBits = 53 // what a JavaScript number holds
	sum := sha256.Sum256([]byte(key))
	return session.Welcome{ID: int64(binary.BigEndian.Uint64(sum[:]) >> (64 - idBits))}, nil
}

func checkRequest(_ context.Context, _ *session.Session, request room.Request) error {
	if request.Name == openRoom && request.Password != "" {
		return session.Refuse("That room is open to all, and takes no password.")
	}
	return nil
}

// seatInOpenRoom is for a client that knows nothing of rooms.
func seatInOpenRoom(server *room.Server, s *session.Session) {
	server.Move(s, room.Request{Name: openRoom, Kind: roomKind}, func(why *session.Refusal) { s.Quit(why.Reason) })
}

type relayCommand struct{ listenFlags }

func (c *relayCommand) Run(p *program) error {
	clustering, disconnect, err := c.connect(p)
	if err != nil {
		return err
	}
	defer disconnect()
	loop := session.NewLoop()
	features := []string{rpc.FeatureVotes, rpc.FeatureDirect}
	options := rpc.RelayOptions{Server: session.ServerOptions{Features: features, Limits: c.limits(), Logger: p.log}}
	relay := cluster.NewRelay(loop, options, clustering)
	return p.serve(c.listenFlags, nil, loop, relay, func() any { return relay.Totals() })
}

// A service is a server of rooms, or a relay.
type service interface {
	Start(ctx context.Context, url string) error
	Serve(*link.Listener) error
	Shutdown(context.Context) error
}

// serve listens, and runs the server's loop until the program is stopped. The site may be nil.
func (p *program) serve(f listenFlags, browsers *site, loop *session.Loop, server service, totals expvar.Func) (err error) {
	if f.Metrics != "" {
		stopPublishing, err := p.publishTotals(f.Metrics, totals)
		if err != nil {
			return err
		}
		defer stopPublishing()
	}
	links := linkOptions()
	links.TLS, err = p.loadCertificate(f)
	if err != nil {
		return fmt.Errorf("--cert: %w", err)
	}
	listener, err := link.Listen(f.Listen, links)
	if err != nil {
		return err
	}
	url := cmp.Or(f.Advertise, listener.URL())
	if err := server.Start(p.ctx, url); err != nil {
		listener.Close()
		return err
	}
	ctx, stop := context.WithCancelCause(p.ctx)
	go func() { stop(server.Serve(listener)) }()
	invitation := fmt.Sprintf("To play: arena join '%s'\n", url)
	if browsers != nil {
		go func() { stop(server.Serve(browsers.players)) }()
		invitation += "Or open " + browsers.url + " in a browser.\n"
	}
	fmt.Fprint(p.out, invitation)
	loop.Run(ctx)

	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	server.Shutdown(grace)
	return context.Cause(ctx)
}
