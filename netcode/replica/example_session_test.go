package replica_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var unreliable = link.Delivery{Mode: link.Unreliable}

// serve gives each player a ship, and runs the game until ctx ends. A player may be back
// before its old socket is known to be dead, so only its latest session counts. Package
// room does all this for a game.
func serve(ctx context.Context, loop *session.Loop, world *game.Authority) {
	sessions := map[replica.Peer]*session.Session{}
	ships := map[replica.Peer]*replica.Entity[game.Ship]{}
	loop.OnJoin(func(s *session.Session) {
		if former := sessions[s.ID()]; former != nil {
			former.Quit("You have logged in again.")
		} else {
			ships[s.ID()] = must(world.Ships.Create(s.ID(), game.NewShip()))
		}
		sessions[s.ID()] = s
		viewer := must(world.Join(s.ID(), replica.ViewerOptions{Suspect: s.Suspect}))
		viewer.Follow(ships[s.ID()].ID())
	})
	loop.OnLeave(func(s *session.Session, _ error) {
		if sessions[s.ID()] != s {
			return
		}
		world.Viewer(s.ID()).Leave()
		ships[s.ID()].Destroy()
		delete(ships, s.ID())
		delete(sessions, s.ID())
	})
	loop.HandleName(replica.MSG_REPORT, func(s *session.Session, m dusk.Message) {
		if err := world.Viewer(s.ID()).Receive(m); errors.Is(err, replica.ErrSchema) {
			s.Quit("This version of the game can't play here.")
		}
	})
	for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
		loop.Poll()
		world.Tick(func(to replica.Peer, update dusk.Message) { sessions[to].SendWith(update, unreliable) })
	}
}

// Over package session, a client names its own ship.
func Example_session() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	var players atomic.Int64
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{
		Schema: game.Schema(),
		Login: func(context.Context, *session.Login) (session.Welcome, error) {
			return session.Welcome{ID: players.Add(1)}, nil
		},
	})
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	go server.Serve(listener)
	go serve(ctx, loop, must(game.NewAuthority(replica.Options{Range: 50})))
	defer server.Shutdown(context.Background())

	mirror, screen := must(game.NewMirror(replica.MirrorOptions{})), session.NewLoop()
	mirror.Ships.OnEnter = func(e *replica.Remote[game.Ship]) {
		mirror.Ships.Write(e.ID(), func(ship *game.Ship) { ship.Name = "Beagle" })
	}
	mirror.Ships.OnChange = func(e *replica.Remote[game.Ship], _ game.Ship) {
		fmt.Println(e.Get().Name, "is mine:", e.Mine())
		stop()
	}
	screen.HandleName(replica.MSG_UPDATE, func(s *session.Session, m dusk.Message) {
		mirror.Receive(m)
		if report, ok := mirror.Flush(); ok {
			s.SendWith(report, unreliable)
		}
	})
	client := must(session.Dial(ctx, listener.URL(), screen, session.ClientOptions{Player: "ada", Schema: game.Schema()}))
	defer client.Close()
	screen.Run(ctx)

	// Output: Beagle is mine: true
}
