package game

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/rpc"
)

const (
	saveEvery = 10 // ticks

	// A player may be this many inputs ahead of the authority, and makes them up at
	// maxSteps a tick. In the long run it gets one a tick, so a fast clock gains nothing.
	maxPending = 45
	maxSteps   = 3

	// A bomb's place may be this far from the trail, since its request can overtake the
	// inputs that led there. Further off it costs a little trust: lag can do even that.
	plantSlack = 150
	plantCost  = 1
)

// A host is the authority's side of a game.
type host struct {
	*Game
	entities *protocol.Authority
	world    *rules.World
	seats    map[rpc.Peer]*seat

	mode    Mode   // nil in the usual game
	encoded []byte // reused for each cue

	returnWait int // ticks until the pilots of a checkpoint stop waiting for their players
}

// A seat is what the authority keeps for a player, beside its entities.
type seat struct {
	viewer      *replica.Viewer
	pilot, ship int64
	trail       *rpc.Trail
	pace        *rate.Limiter

	takesCues   bool
	sent        []string // the last cue in each slot, encoded
	lookingAway bool     // a cue has its camera
}

func newHost(g *Game, checkpoint []dusk.Message) *host {
	epoch := min(max(g.node.Term(), 0), replica.MaxEpoch)
	if g.room != nil {
		epoch = g.room.Epoch()
		checkpoint = g.room.Restored()
	}
	a := must(protocol.NewAuthority(replica.Options{Interval: rules.Tick, Range: rules.Sight, Margin: 60, Epoch: epoch}))
	w := &rules.World{
		Pilots: table[protocol.Pilot]{a.Pilots},
		Ships:  table[protocol.Ship]{a.Ships},
		Drones: table[protocol.Drone]{a.Drones},
		Bolts:  table[protocol.Bolt]{a.Bolts},
		Bombs:  table[protocol.Bomb]{a.Bombs},
		Calls:  g.calls,
		Rand:   rand.New(rand.NewPCG(g.options.Seed, 0)),
	}
	h := &host{Game: g, entities: a, world: w, seats: map[rpc.Peer]*seat{}}
	if g.options.Mode != nil {
		h.startMode(g.options.Mode)
	}
	if len(checkpoint) == 0 {
		w.AddBots(g.options.Bots)
	} else if err := h.restore(checkpoint); err != nil {
		g.log.Warn("the checkpoint is no good, so the game starts afresh", "error", err)
		w.AddBots(g.options.Bots)
	}
	return h
}

func (h *host) restore(checkpoint []dusk.Message) error {
	if h.room != nil {
		return h.restoreRoom(checkpoint)
	}
	if err := h.entities.Restore(checkpoint[0]); err != nil {
		return err
	}
	for _, change := range h.heard {
		change(h.world)
	}
	h.removeAbsent()
	h.log.Info("took over as the host")
	return nil
}

// removeAbsent removes the pilots of a checkpoint whose players aren't here.
func (h *host) removeAbsent() {
	for id, pilot := range h.world.Pilots.All() {
		here := slices.ContainsFunc(h.node.Players(), func(p rpc.Player) bool { return p.ID == pilot.Player })
		if pilot.Player != 0 && !here {
			h.world.Exit(id)
		}
	}
}

func (h *host) save() {
	if limit := h.node.CheckpointLimit(); limit > 0 {
		state, err := h.entities.Save(limit)
		if err == nil {
			err = h.node.Checkpoint(state)
		}
		h.check(err)
	}
}

func (h *host) join(p rpc.Player) {
	s := &seat{trail: rpc.NewTrail(2 * maxPending), pace: rate.NewLimiter(1.01*rate.Every(rules.Tick), maxPending)}
	for id, pilot := range h.world.Pilots.All() {
		if pilot.Player == p.ID {
			s.pilot = id // from a checkpoint
		}
	}
	if s.pilot == 0 {
		s.pilot = h.world.Enter(p.ID, p.Name)
	}
	var err error
	if s.viewer, err = h.entities.Join(p.ID, replica.ViewerOptions{}); err != nil {
		h.check(err)
		h.world.Exit(s.pilot)
		h.node.Drop(p.ID, "The game has no place for you.")
		return
	}
	h.seats[p.ID] = s
	if s.pilot == 0 {
		h.node.Drop(p.ID, "Your name is too long.")
		return
	}
	h.log.Info("joined", "player", p.Name)
}

func (h *host) leave(p rpc.Player) {
	if s := h.seats[p.ID]; s != nil {
		s.viewer.Leave()
		h.world.Exit(s.pilot)
		delete(h.seats, p.ID)
		h.log.Info("left", "player", p.Name)
	}
}

// receive takes a player's acknowledgements and inputs. An error costs it trust.
func (h *host) receive(from rpc.Peer, report dusk.Message) error {
	s := h.seats[from]
	if s == nil {
		return nil
	}
	err := s.viewer.Receive(report)
	if errors.Is(err, replica.ErrSchema) {
		h.node.Drop(from, "Your version of the game doesn't fit this one.")
		return nil
	}
	return err
}

// plant puts a bomb where the player saw its ship, if the ship has really been there.
func (h *host) plant(from rpc.Peer, m protocol.MsgPlant) {
	s := h.seats[from]
	if s == nil || s.ship == 0 || s.ship != m.Ship {
		return // the ship died while the request was on its way
	}
	at, err := s.trail.Check(rpc.Position{X: float64(m.At.X), Y: float64(m.At.Y)}, plantSlack)
	if err != nil {
		h.node.Suspect(from, plantCost, err.Error())
		return
	}
	h.world.Plant(s.pilot, rules.Vector{X: at.X, Y: at.Y})
}

func (h *host) tick() {
	h.awaitReturns()
	for _, p := range h.node.Players() {
		if s := h.seats[p.ID]; s != nil {
			h.steer(s)
		}
	}
	h.world.Step()
	for _, s := range h.seats {
		h.track(s)
		if s.takesCues {
			h.sendScene(s)
		}
	}
	if h.entities.Now()%saveEvery == 0 {
		h.save()
	}
	h.check(h.entities.Tick(func(to replica.Peer, update dusk.Message) { h.update.RunOn(to, update) }))
}

func (h *host) steer(s *seat) {
	steps := min(s.viewer.Waiting(), int(s.pace.Tokens()), maxSteps)
	if steps < 1 {
		return
	}
	s.pace.AllowN(time.Now(), steps)
	for m := range s.viewer.Inputs() {
		var in protocol.MsgInput
		if m.Name() == protocol.MSG_INPUT && in.UnmarshalDusk(m) == nil {
			h.world.Steer(s.pilot, protocol.Input(in))
		}
		steps--
		if steps == 0 {
			break
		}
	}
}

// track keeps a seat's eyes and trail on its ship.
func (h *host) track(s *seat) {
	id, ship, flying := h.world.ShipOf(s.pilot)
	if id != s.ship {
		s.ship = id
		s.trail.Reset()
		s.viewer.Follow(replica.ID(id))
	}
	if flying {
		s.trail.Add(rpc.Position{X: float64(ship.X), Y: float64(ship.Y)})
	}
}
