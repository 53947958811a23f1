package game

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var roomFeatures = []string{rpc.FeatureVotes, rpc.FeatureDirect}

// A member is a player in a room that has votes and whispers.
type member struct {
	*peer
	stopTicking func() // its loop and its session go on
}

// inRoom plays with three members on a bad network. The first is the host, and the other
// two consent to a direct link.
func inRoom(t *testing.T, test func(b *bed, host, ada, bob member)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bed{T: t, network: sim.New(1, good)}
		loop := session.NewLoop()
		go loop.Run(t.Context())
		b.listen(rpc.NewRelay(loop, rpc.RelayOptions{Server: session.ServerOptions{Features: roomFeatures, Logger: quiet}, VotingAge: time.Second}))
		host := b.joinRoom("host", false)
		ada := b.joinRoom("ada", true)
		bob := b.joinRoom("bob", true)
		b.authority = host.peer
		time.Sleep(time.Second / 2)
		b.clear()
		b.network.Set(bad)
		test(b, host, ada, bob)
	})
}

func (b *bed) joinRoom(name string, direct bool) member {
	p := &peer{t: b.T}
	loop := session.NewLoop()
	node := rpc.Follow(loop, rpc.Options{Schema: protocol.Schema(), OnError: func(err error) { b.Error(err) }})
	p.Game = New(loop, node, Options{Seed: 1, Logger: slog.New(p)})
	if direct {
		p.ShareAddress()
	}
	var err error
	p.session, err = session.Dial(b.Context(), b.url, loop, session.ClientOptions{
		Player: name, Fields: []dusk.Message{rpc.Room("hall")}, Features: roomFeatures, Schema: protocol.Schema(), Logger: quiet, PingAfter: time.Second,
		Link: link.Options{Network: b.network, Transports: []link.Transport{quic.Transport(quic.Options{Meet: direct})}},
	})
	require.NoError(b, err)
	b.Cleanup(func() { p.session.Link().Abort(nil) })
	p.Watch(p.session, time.Second)
	ticking, stop := context.WithCancel(b.Context())
	go func() {
		p.Run(ticking)
		loop.Run(b.Context())
	}()
	b.peers = append(b.peers, p)
	return member{p, stop}
}

func (m member) leads() (leads bool) {
	m.do(func() { leads = m.node.Leads() })
	return leads
}

func (m member) trustIn(other member) (score float64) {
	m.do(func() { score = m.node.Trust(other.session.ID()) })
	return score
}

// gather puts all ships in an open place, in sight of each other.
func (b *bed) gather() {
	b.authority.do(func() {
		ships := b.authority.host.world.Ships
		for id, ship := range ships.All() {
			ship.X, ship.Y = 900, 100
			ships.Set(id, ship)
		}
	})
	time.Sleep(10 * time.Second) // for the doubts that this jump has raised to pass
}

// patrol flies the host to and fro, with some extra steps in each tick for as long as it is the host.
func patrol(host member, extraSteps int, d time.Duration) {
	for tick := range int(d / rules.Tick) {
		thrust := int8(1 - tick/25%2*2)
		host.frame(screen.Controls{X: thrust})
		host.do(func() {
			for range extraSteps {
				if h := host.host; h != nil {
					h.world.Steer(h.seats[h.node.Self()].pilot, protocol.Input{X: thrust})
				}
			}
		})
		time.Sleep(rules.Tick)
	}
}

// requireFlies checks that the game goes on for a player: the host moves its ship as it steers.
func requireFlies(t *testing.T, host, player member) {
	y := func() (y float32) {
		host.do(func() {
			_, ship, _ := host.host.world.ShipOf(host.host.seats[player.session.ID()].pilot)
			y = ship.Y
		})
		return y
	}
	before := y()
	player.hold(screen.Controls{Y: 1}, time.Second)
	require.Greater(t, y(), before+50)
}

func TestAHostWhoseShipIsTooFastIsReplaced(t *testing.T) {
	inRoom(t, func(b *bed, host, ada, bob member) {
		b.gather()
		patrol(host, 1, 10*time.Second)
		require.False(t, host.leads())
		require.True(t, ada.leads())
		requireFlies(t, ada, bob)
		requireFlies(t, ada, host)
	})
}

func TestAnHonestHostAtFullSpeedIsTrusted(t *testing.T) {
	inRoom(t, func(b *bed, host, ada, bob member) {
		b.gather()
		patrol(host, 0, 20*time.Second)
		require.True(t, host.leads())
		require.Equal(t, 100.0, ada.trustIn(host))
		require.Equal(t, 100.0, bob.trustIn(host))
	})
}

func TestAHostThatStopsTickingIsReplaced(t *testing.T) {
	inRoom(t, func(b *bed, host, ada, bob member) {
		host.stopTicking()
		var shown string
		for _, f := range bob.hold(screen.Controls{}, 10*time.Second) {
			shown += fmt.Sprint(f.Events)
		}
		require.Contains(t, shown, "The players have voted for a new host.")
		require.NoError(t, host.session.Err())
		require.True(t, ada.leads())
		requireFlies(t, ada, bob)
	})
}

func TestAnOutageOfTheWholeRoomCostsTheHostNothing(t *testing.T) {
	inRoom(t, func(b *bed, host, ada, bob member) {
		b.network.Set(sim.Conditions{Loss: 1})
		time.Sleep(4 * time.Second)
		require.Equal(t, 100.0, ada.trustIn(host))
		b.network.Set(good)
		time.Sleep(10 * time.Second)
		require.True(t, host.leads())
		requireFlies(t, host, bob)
	})
}

func TestWhispersGoDirectlyOnlyBetweenTwoWhoConsent(t *testing.T) {
	inRoom(t, func(b *bed, host, ada, bob member) {
		require.Equal(t, []screen.Contact{{ID: 1, Name: "host"}, {ID: 3, Name: "bob", Direct: true}}, ada.frame(screen.Controls{}).Contacts)

		shown := map[*peer][]string{}
		look := func(p *peer, c screen.Controls) {
			for _, e := range p.frame(c).Events {
				shown[p] = append(shown[p], e.Text)
			}
		}
		look(host.peer, screen.Controls{})
		look(bob.peer, screen.Controls{})
		look(ada.peer, screen.Controls{Whisper: &screen.Whisper{To: 3, Text: "psst"}})
		look(ada.peer, screen.Controls{Whisper: &screen.Whisper{To: 1, Text: "hello"}})
		look(ada.peer, screen.Controls{Whisper: &screen.Whisper{To: 9, Text: "anyone?"}})
		for range 50 {
			time.Sleep(100 * time.Millisecond)
			look(host.peer, screen.Controls{})
			look(bob.peer, screen.Controls{})
		}
		require.Equal(t, []string{"To bob: psst", "To host: hello", "That player has left."}, shown[ada.peer])
		require.Equal(t, []string{"ada whispers: psst"}, shown[bob.peer])
		require.Equal(t, []string{"ada whispers: hello"}, shown[host.peer])
	})
}

func TestMembersWithOneNameAreToldApart(t *testing.T) {
	inRoom(t, func(b *bed, host, _, _ member) {
		b.network.Set(good)
		b.joinRoom("ada", false)
		time.Sleep(2 * time.Second)
		require.Equal(t, []screen.Contact{{ID: 2, Name: "ada"}, {ID: 3, Name: "bob"}, {ID: 4, Name: "ada #4"}}, host.frame(screen.Controls{}).Contacts)
	})
}
