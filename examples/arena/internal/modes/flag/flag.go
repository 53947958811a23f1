// Package flag is capture the flag, a mode that exists only on the server.
//
// Two teams each have a base with a flag. A ship takes the other team's flag by touching
// it, and scores by bringing it to its own base while its own flag is there. A carrier
// that dies drops the flag, which goes home when its team touches it, or after a while.
package flag

import (
	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
)

const (
	capturesToWin = 3
	capturePoints = 25 // for the carrier, on the scoreboard

	baseRadius = 100
	reach      = 50 // from which a ship touches a flag

	// Times are in ticks.
	second     = 30
	roundTime  = 180 * second
	breakTime  = 6 * second
	returnTime = 15 * second
)

// A team's members are the pilots that have its hue.
type team struct {
	name     string
	hue      int16
	base     rules.Vector
	captures int32
	flag     flag
}

type flag struct {
	at          rules.Vector
	ship, pilot int64 // that carry it, or 0
	lying       int   // ticks since it was dropped
}

func (t *team) flagIsHome() bool { return t.flag == flag{at: t.base} }

func (t *team) returnFlag() { t.flag = flag{at: t.base} }

// A match is one game's rounds. All that it keeps outside the world is in its teams and its clock.
type match struct {
	world    *rules.World
	announce func(protocol.Effect)

	teams   [2]team
	left    int // ticks of the round, or of the break
	inBreak bool
}

// New returns the mode for one world. It is a [game.NewMode].
func New(w *rules.World, announce func(protocol.Effect)) game.Mode {
	m := &match{world: w, announce: announce, left: roundTime, teams: [2]team{
		{name: "Blue", hue: 200, base: rules.Vector{X: 200, Y: rules.Height / 2}},
		{name: "Orange", hue: 25, base: rules.Vector{X: rules.Width - 200, Y: rules.Height / 2}},
	}}
	m.returnFlags()
	return m
}

func (m *match) returnFlags() {
	m.teams[0].returnFlag()
	m.teams[1].returnFlag()
}

// sides returns a pilot's team, and the other.
func (m *match) sides(pilot int64) (own, enemy *team) {
	if p, _ := m.world.Pilots.Get(pilot); p.Hue == m.teams[0].hue {
		return &m.teams[0], &m.teams[1]
	}
	return &m.teams[1], &m.teams[0]
}

func (m *match) size(t *team) (pilots int) {
	for _, p := range m.world.Pilots.All() {
		if p.Hue == t.hue {
			pilots++
		}
	}
	return pilots
}

// Team puts a newcomer in the smaller team.
func (m *match) Team() int16 {
	if m.size(&m.teams[1]) < m.size(&m.teams[0]) {
		return m.teams[1].hue
	}
	return m.teams[0].hue
}

// Start is somewhere beside the pilot's base.
func (m *match) Start(pilot int64) rules.Vector {
	own, _ := m.sides(pilot)
	aside := 180 + 160*m.world.Rand.Float64()
	if m.world.Rand.IntN(2) == 0 {
		aside = -aside
	}
	return own.base.Plus(rules.Vector{Y: aside})
}

// Step moves the flags and the clock on by a tick.
func (m *match) Step() {
	m.left--
	if m.inBreak {
		if m.left == 0 {
			m.startRound()
		}
		return
	}
	m.moveFlag(&m.teams[0])
	m.moveFlag(&m.teams[1])
	for id, ship := range m.world.Ships.All() {
		m.touch(id, ship)
	}
	if m.left == 0 || max(m.teams[0].captures, m.teams[1].captures) == capturesToWin {
		m.endRound()
	}
}

// moveFlag keeps a flag with its carrier, drops it if that has gone, and in time returns it.
func (m *match) moveFlag(t *team) {
	ship, flying := m.world.Ships.Get(t.flag.ship)
	switch {
	case flying:
		t.flag.at = rules.At(ship.X, ship.Y)
	case t.flag.ship != 0:
		t.flag = flag{at: t.flag.at, lying: 1}
		m.tell(protocol.STYLE_NEWS, t, "The "+t.name+" flag was dropped")
	case t.flag.lying >= returnTime:
		t.returnFlag()
		m.tell(protocol.STYLE_NEWS, t, "The "+t.name+" flag is back at its base")
	case t.flag.lying > 0:
		t.flag.lying++
	}
}

// touch has a ship return, take or capture the flags that it can.
func (m *match) touch(id int64, ship protocol.Ship) {
	own, enemy := m.sides(ship.Pilot)
	pilot, _ := m.world.Pilots.Get(ship.Pilot)
	at := rules.At(ship.X, ship.Y)
	if own.flag.lying > 0 && at.Distance(own.flag.at) < reach {
		own.returnFlag()
		m.tell(protocol.STYLE_NEWS, own, pilot.Name+" returned the "+own.name+" flag")
	}
	if enemy.flag.ship == 0 && at.Distance(enemy.flag.at) < reach {
		enemy.flag = flag{at: at, ship: id, pilot: ship.Pilot}
		m.tell(protocol.STYLE_NEWS, own, pilot.Name+" took the "+enemy.name+" flag")
		m.announce(protocol.Effect{Style: protocol.STYLE_SPARKS, Hue: enemy.hue, At: spot(at)})
	}
	if enemy.flag.ship == id && own.flagIsHome() && at.Distance(own.base) < baseRadius {
		enemy.returnFlag()
		own.captures++
		pilot.Score = min(pilot.Score+capturePoints, rules.Goal)
		m.world.Pilots.Set(ship.Pilot, pilot)
		m.tell(protocol.STYLE_BANNER, own, pilot.Name+" scores for "+own.name)
		m.announce(protocol.Effect{Style: protocol.STYLE_BURST, Hue: own.hue, At: spot(own.base)})
	}
}

// leader returns the team with more captures, or nil.
func (m *match) leader() *team {
	switch {
	case m.teams[0].captures > m.teams[1].captures:
		return &m.teams[0]
	case m.teams[1].captures > m.teams[0].captures:
		return &m.teams[1]
	}
	return nil
}

func (m *match) endRound() {
	m.inBreak = true
	m.left = breakTime
	m.returnFlags()
	winner := m.leader()
	if winner == nil {
		m.announce(protocol.Effect{Style: protocol.STYLE_BANNER, Hue: neutralHue, Text: m.result()})
		return
	}
	m.tell(protocol.STYLE_BANNER, winner, m.result())
	m.world.Calls.Win(protocol.MsgWin{Value: m.bestPilot(winner)})
}

func (m *match) bestPilot(t *team) (best int64) {
	most := int32(-1)
	for id, p := range m.world.Pilots.All() {
		if p.Hue == t.hue && p.Score > most {
			best = id
			most = p.Score
		}
	}
	return best
}

// startRound clears the scores and the ships. The world gives each pilot a new one at its base.
func (m *match) startRound() {
	m.inBreak = false
	m.left = roundTime
	m.teams[0].captures = 0
	m.teams[1].captures = 0
	m.world.Win(protocol.MsgWin{})
	for id := range m.world.Ships.All() {
		m.world.Ships.Destroy(id)
	}
}
