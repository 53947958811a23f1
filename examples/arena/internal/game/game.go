// Package game joins the rules to a node. It is the same code offline, on a server and
// at a relay: the node says which part it has to play.
//
// What lasts (ships, bolts, scores) is replicated to those who can see it. What happens
// (a blast, a death, a win) is a call, which everyone hears exactly once.
package game

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// maxHeard is far more calls than are made between two checkpoints.
const maxHeard = 512

// Options configure a [Game].
type Options struct {
	// Bots is how many to add, if this node starts the game.
	Bots int
	// Seed decides where things appear.
	Seed uint64
	// Logger hears of players, and at the debug level of each blast and kill.
	Logger *slog.Logger
	// Mode makes a server's mode. Nil gives the usual game.
	Mode NewMode
}

// A Game is one program's part in a game. It belongs to the goroutine in [Game.Run], or to its room's.
type Game struct {
	loop    *session.Loop
	node    *rpc.Node
	options Options
	log     *slog.Logger
	room    *room.Room // nil unless the game is on a server

	host   *host   // nil unless the node is the authority
	player *player // idle on a server
	heard  []func(*rules.World)

	calls  rules.Calls
	win    *rpc.Call[protocol.MsgWin]
	cue    *rpc.Call[protocol.MsgCue]
	effect *rpc.Call[protocol.MsgEffect]
	update *rpc.Call[dusk.Message]
	report *rpc.Request[dusk.Message]
	plant  *rpc.Request[protocol.MsgPlant]

	whisper *rpc.Direct[protocol.MsgWhisper]
}

// New returns the game on a node whose loop has yet to run.
func New(loop *session.Loop, node *rpc.Node, options Options) *Game {
	mirror := must(protocol.NewMirror(replica.MirrorOptions{}))
	g := &Game{loop: loop, node: node, options: options, log: cmp.Or(options.Logger, slog.Default())}
	g.player = newPlayer(g, mirror)
	g.defineCalls()

	g.update = rpc.DefineName(node, replica.MSG_UPDATE, link.Unreliable, g.player.receive)
	g.report = rpc.AcceptName(node, replica.MSG_REPORT, link.Unreliable, func(from rpc.Peer, m dusk.Message) error {
		return g.host.receive(from, m)
	})
	g.plant = rpc.Accept(node, func(from rpc.Peer, m protocol.MsgPlant) error {
		g.host.plant(from, m)
		return nil
	})
	g.whisper = rpc.DefineDirect(node, g.player.receiveWhisper)

	node.OnLead(func(checkpoint []dusk.Message) {
		g.player.newHost()
		g.host = newHost(g, checkpoint)
	})
	node.OnFollow(func() {
		g.player.newHost()
		g.host = nil
	})
	node.OnJoin(func(p rpc.Player) { g.host.join(p) })
	node.OnLeave(func(p rpc.Player) { g.host.leave(p) })
	if options.Mode != nil {
		loop.OnJoin(func(s *session.Session) { g.host.agree(s) })
	}
	return g
}

// must is for errors that only a mistake in this program's options can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (g *Game) defineCalls() {
	kill := rpc.Define(g.node, func(m protocol.MsgKill) {
		g.log.Debug("kill", "unit", m.Unit)
		g.change(func(w *rules.World) { w.Kill(m) })
		g.player.showKill(m)
	})
	blast := rpc.Define(g.node, func(m protocol.MsgBlast) {
		g.log.Debug("blast", "deaths", len(m.Deaths))
		g.change(func(w *rules.World) { w.Blast(m) })
		g.player.showBlast(m)
		for _, death := range m.Deaths {
			kill.Run(protocol.MsgKill(death)) // inside a call, so it isn't sent again
		}
	})
	g.win = rpc.Define(g.node, func(m protocol.MsgWin) {
		g.heard = nil
		if g.host != nil {
			g.host.world.Win(m)
			g.host.save()
		}
		g.player.showWin(m)
	})
	g.calls = rules.Calls{Kill: kill.Run, Blast: blast.Run, Win: g.win.Run}
	g.cue = rpc.Define(g.node, g.player.keepCue)
	g.effect = rpc.Define(g.node, g.player.showEffect)
}

// change applies a call's effect to the world. A follower has no world, so it keeps the
// change, to replay it if it takes over from a checkpoint that is older than the call.
func (g *Game) change(f func(*rules.World)) {
	if g.host != nil {
		f(g.host.world)
		return
	}
	g.heard = append(g.heard, f)
	if len(g.heard) > maxHeard {
		g.heard = g.heard[1:]
	}
}

func (g *Game) check(err error) {
	if err != nil {
		g.log.Error(err.Error())
	}
}

// Run plays until ctx ends.
func (g *Game) Run(ctx context.Context) {
	ticker := time.NewTicker(rules.Tick)
	defer ticker.Stop()
	for {
		select {
		case <-g.loop.Ready():
			g.loop.Poll()
		case <-ticker.C:
			g.player.tick()
			if g.host != nil && g.node.Leads() {
				g.host.tick()
			}
		case <-ctx.Done():
			return
		}
	}
}
