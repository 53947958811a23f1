package game

import (
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

const (
	// After this long with no word from the page, its keys count as released.
	controlsTimeout = 500 * time.Millisecond

	// The least time between bomb requests: the charge looks full until the authority has had one.
	plantCooldown = time.Second

	// What is left, a tick later, of a correction that the screen has yet to show.
	easing = 0.75
)

// A player is the side of a game that has a screen. Its own ship and all bolts are predicted,
// so the controls answer at once. All else is a few ticks old, and interpolated.
type player struct {
	*Game
	mirror *protocol.Mirror
	events []screen.Event
	winner string // of the last round
	cues   [cueSlots]protocol.Cue

	connection *connection // nil offline
	lastUpdate time.Time
	referee    referee
	paused     string // why the player is out of the game, if it is

	controls   screen.Controls
	controlled time.Time
	fire, bomb bool // since the last tick
	planted    time.Time

	ticked time.Time
	ship   replica.ID    // 0 while there is none
	ahead  protocol.Ship // as it will be once the authority has every input
	miss   rules.Vector  // how far from there it is drawn
	drawn  stride
	bolts  []bolt
}

// A stride is where something is drawn at the start of a tick, and at its end.
type stride struct{ from, to rules.Vector }

func newPlayer(g *Game, mirror *protocol.Mirror) *player {
	p := &player{Game: g, mirror: mirror}
	mirror.Bolts.OnEnter, mirror.Bolts.OnLeave = p.addBolt, p.removeBolt
	mirror.Drones.OnLeave = func(e *replica.Remote[protocol.Drone], destroyed bool) {
		if d := e.Smooth(); destroyed {
			p.show(screen.Event{Effect: screen.Wreck, X: d.X, Y: d.Y, Hue: droneHue})
		}
	}
	mirror.Ships.OnLeave = func(e *replica.Remote[protocol.Ship], destroyed bool) {
		if s := e.Smooth(); destroyed {
			if e.ID() == p.ship {
				s = p.ahead
			}
			p.show(screen.Event{Effect: screen.Wreck, X: s.X, Y: s.Y, Hue: p.pilot(s.Pilot).Hue})
		}
	}
	return p
}

func (p *player) receive(update dusk.Message) {
	p.lastUpdate = time.Now()
	p.check(p.mirror.Receive(update))
}

// Reset forgets the game that the player was in, so that it can come to another.
func (g *Game) Reset() {
	p := g.player
	p.mirror.Reset()
	clear(p.cues[:])
	p.winner = ""
	p.bolts = nil
	p.ship = 0
	g.heard = nil
}

// Control sets the player's controls, which hold for half a second.
func (g *Game) Control(c screen.Controls) { g.player.control(c) }

func (p *player) control(c screen.Controls) {
	p.controls = c
	p.controlled = time.Now()
	p.fire, p.bomb = p.fire || c.Fire, p.bomb || c.Bomb
	if c.Whisper != nil {
		p.sendWhisper(*c.Whisper)
	}
}

// input returns the controls for one tick.
func (p *player) input() (in protocol.Input, bomb bool) {
	c := p.controls
	if time.Since(p.controlled) > controlsTimeout {
		c = screen.Controls{Aim: c.Aim}
	}
	in = protocol.Input{X: min(max(c.X, -1), 1), Y: min(max(c.Y, -1), 1), Angle: rules.Angle(float64(c.Aim)), Fire: c.Fire || p.fire}
	bomb = p.bomb
	p.fire, p.bomb = false, false
	return in, bomb
}

func (p *player) tick() {
	p.ticked = time.Now()
	if p.connection != nil {
		p.connection.tick()
	}
	p.checkHost()
	in, bomb := p.input()
	flying := p.fly(in)
	p.moveBolts()
	if report, ok := p.mirror.Flush(); ok {
		p.report.Send(report)
	}
	if flying && bomb && p.ahead.Charge == rules.FullCharge && time.Since(p.planted) > plantCooldown {
		p.planted = time.Now()
		p.plant.Send(protocol.MsgPlant{Ship: int64(p.ship), At: protocol.Spot{X: p.ahead.X, Y: p.ahead.Y}})
	}
}

// fly sends an input and predicts its result, and reports whether there is a ship for it.
func (p *player) fly(in protocol.Input) bool {
	id, ship, pending := p.predict()
	at := rules.At(ship.X, ship.Y)
	if id == p.ship {
		// Had the last prediction been right, it would be just where this one starts.
		p.miss = p.drawn.to.Minus(at).Times(easing)
	} else {
		p.ship = id
		p.miss = rules.Vector{}
		p.drawn.to = at
	}
	if id != 0 && pending < maxPending {
		var fired bool
		if ship, fired = rules.Fly(ship, in); fired {
			p.bolts = append(p.bolts, bolt{Bolt: rules.Shoot(ship)})
		}
		p.check(p.mirror.Input(protocol.MsgInput(in).Encode()))
	}
	p.ahead = ship
	p.drawn = stride{p.drawn.to, rules.At(ship.X, ship.Y).Plus(p.miss)}
	return id != 0
}

// predict returns the player's ship as the authority last gave it, flown on by the inputs
// that it hadn't had by then.
func (p *player) predict() (id replica.ID, ship protocol.Ship, pending int) {
	for e := range p.mirror.Ships.All() {
		if e.Mine() {
			id, ship = e.ID(), e.Get()
		}
	}
	for m := range p.mirror.Pending() {
		var in protocol.MsgInput
		p.check(in.UnmarshalDusk(m))
		ship, _ = rules.Fly(ship, protocol.Input(in))
		pending++
	}
	return id, ship, pending
}

// pilot returns a pilot that may have left, or not yet have been heard of.
func (p *player) pilot(id int64) protocol.Pilot {
	if e := p.mirror.Pilots.Get(replica.ID(id)); e != nil {
		return e.Get()
	}
	return protocol.Pilot{Name: "Someone"}
}

func (p *player) isOwn(pilot int64) bool {
	e := p.mirror.Pilots.Get(replica.ID(pilot))
	return e != nil && e.Mine()
}
