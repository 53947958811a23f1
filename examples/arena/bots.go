package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const maxBots = 10_000

type botsCommand struct {
	patienceFlags
	Players int           `default:"12" help:"How many players there are in all."`
	Rooms   int           `default:"3" help:"How many rooms they share: bots-1, bots-2 and so on."`
	For     time.Duration `default:"10s" help:"How long they play."`
	URLs    []string      `arg:"" name:"url" help:"What the servers printed. Players start at each in turn, and fall back on the others."`
}

func (c *botsCommand) Validate() error {
	switch {
	case c.Players < 1 || c.Players > maxBots:
		return fmt.Errorf("--players is from 1 to %d", maxBots)
	case c.Rooms < 1 || c.Rooms > c.Players:
		return fmt.Errorf("--rooms is from 1 to the number of players, %d", c.Players)
	case c.Players > c.Rooms*roomCapacity:
		return fmt.Errorf("--rooms is too few for %d players: a room holds %d", c.Players, roomCapacity)
	case c.For <= 0:
		return errors.New("--for must be above 0")
	}
	return nil
}

// A botsReport is the command's last line.
type botsReport struct {
	Players int `json:"players"`
	Rooms   int `json:"rooms"`   // that they played in
	Nodes   int `json:"nodes"`   // that they played on
	Resumed int `json:"resumed"` // players who got their seat back after a break
	Lost    int `json:"lost"`    // players who weren't playing at the end
}

func (c *botsCommand) Run(p *program) error {
	ctx, cancel := context.WithTimeout(p.ctx, c.For)
	defer cancel()
	bots := make([]*bot, c.Players)
	var playing sync.WaitGroup
	for i := range bots {
		// The first player of each room starts at another server, and so opens the room there.
		first := (i%c.Rooms + i/c.Rooms) % len(c.URLs)
		urls := slices.Concat(c.URLs[first:], c.URLs[:first])
		bots[i] = c.newBot(p, fmt.Sprint("Player ", i+1), fmt.Sprint("bots-", i%c.Rooms+1), urls[1:])
		playing.Go(func() { bots[i].play(ctx, urls[0]) })
	}
	playing.Wait()

	report, firstLoss := tally(bots)
	if err := json.NewEncoder(p.out).Encode(report); err != nil {
		return err
	}
	if report.Lost > 0 {
		return reportedError{fmt.Errorf("%d of %d players were lost. %w", report.Lost, report.Players, firstLoss)}
	}
	return nil
}

func tally(bots []*bot) (report botsReport, firstLoss error) {
	rooms := map[string]bool{}
	nodes := map[string]bool{}
	for _, b := range bots {
		for _, node := range b.nodes {
			nodes[node] = true
			rooms[b.room] = true
		}
		if b.resumed {
			report.Resumed++
		}
		if b.loss != nil {
			report.Lost++
		}
		if firstLoss == nil {
			firstLoss = b.loss
		}
	}
	report.Players = len(bots)
	report.Rooms = len(rooms)
	report.Nodes = len(nodes)
	return report, firstLoss
}

// A bot is a whole client, with random controls in place of a page.
type bot struct {
	*client

	room    string   // empty on a server that has one game
	nodes   []string // the addresses of the servers that it has played on
	resumed bool
	loss    error // why it wasn't playing at the end
}

func (c *botsCommand) newBot(p *program, name, roomName string, fallbacks []string) *bot {
	limits := c.limits()
	// The bot outlasts Ctrl-C for a moment, to see whether it was still playing.
	quiet := &program{ctx: context.WithoutCancel(p.ctx), log: slog.New(slog.DiscardHandler)}
	if p.log.Enabled(p.ctx, slog.LevelDebug) {
		quiet.log = p.log.With("bot", name)
	}
	b := &bot{client: quiet.newClient(botFlags{}, room.Request{Name: roomName}, session.ClientOptions{
		Player: name, Fallbacks: fallbacks, Link: linkOptions(), Logger: quiet.log,
		PingAfter: limits.PingAfter, PingTimeout: limits.PingTimeout,
	})}
	b.loop.OnBack(func(*session.Session) { b.resumed = true })
	b.rooms.OnEnter(func(e room.Entry) { b.resumed = b.resumed || e.Returning })
	return b
}

// play flies until ctx ends, or there is no way back into the game.
func (b *bot) play(ctx context.Context, url string) {
	disconnect := b.connect(url)
	defer disconnect()
	var running sync.WaitGroup
	running.Go(func() { b.game.Run(b.ctx) })
	defer running.Wait()
	defer b.stop(nil)

	const turnEvery = 6 * rules.Tick
	turns := time.NewTicker(turnEvery)
	defer turns.Stop()
	var state error
	for ctx.Err() == nil && b.ctx.Err() == nil {
		select {
		case <-turns.C:
		case <-ctx.Done():
		case <-b.ctx.Done():
		}
		b.loop.Call(b.ctx, func() { state = b.turn() })
	}
	if b.ctx.Err() != nil {
		state = context.Cause(b.ctx)
	}
	if state != nil {
		b.loss = fmt.Errorf("%s: %w", b.options.Player, state)
	}
}

// turn runs on the loop. It sets the controls and notes where the bot is, or says why it isn't playing.
func (b *bot) turn() error {
	b.game.Control(screen.Controls{
		X: int8(rand.IntN(3) - 1), Y: int8(rand.IntN(3) - 1), Aim: 360 * rand.Float32(),
		Fire: rand.IntN(2) == 0, Bomb: rand.IntN(30) == 0,
	})
	if b.rooms.Session() == nil && len(b.nodes) == 0 {
		return errors.New("no server has let it in")
	}
	if err := b.game.Trouble(); err != nil {
		return err
	}
	b.room = b.rooms.Room().Name
	node := b.rooms.Session().Link().RemoteAddr().String()
	if !slices.Contains(b.nodes, node) {
		b.nodes = append(b.nodes, node)
	}
	return nil
}
