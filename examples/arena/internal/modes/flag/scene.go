package flag

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
)

const neutralHue = 50

// flagOutline is a pole with a swallow-tailed cloth. A client only knows it as a polygon.
var flagOutline = []int8{0, 12, 0, -62, 46, -62, 34, -47, 46, -32, 0, -32}

// Scene returns what a pilot sees of the match.
func (m *match) Scene(pilot int64) []protocol.Cue {
	own, enemy := m.sides(pilot)
	scene := []protocol.Cue{
		{Line: &protocol.Line{Text: "Capture the flag", Heading: true}},
		{Score: m.teams[0].score()},
		{Timer: &protocol.Timer{Seconds: int32((m.left + second - 1) / second)}},
		{Score: m.teams[1].score()},
		{Line: m.advice(pilot)},
		{Marker: own.baseMarker("Your base", enemy.flag.pilot == pilot)},
		{Marker: enemy.baseMarker(enemy.name+" base", false)},
		{Marker: own.flagMarker("Your flag", !own.flagIsHome())},
		{Marker: enemy.flagMarker(enemy.name+" flag", !m.inBreak)},
	}
	if winner := m.leader(); m.inBreak && winner != nil {
		scene = append(scene, protocol.Cue{Camera: &protocol.Place{At: spot(winner.base)}})
	}
	return scene
}

// advice tells a pilot what to do next.
func (m *match) advice(pilot int64) *protocol.Line {
	own, enemy := m.sides(pilot)
	carrying := enemy.flag.pilot == pilot
	switch {
	case m.inBreak:
		return &protocol.Line{Hue: neutralHue, Text: m.result() + ". The next starts soon."}
	case carrying && own.flagIsHome():
		return &protocol.Line{Hue: neutralHue, Text: "You have their flag! Bring it to your base."}
	case carrying:
		return &protocol.Line{Hue: neutralHue, Text: "You have their flag, but can't score until yours is home."}
	case own.flag.ship != 0:
		return &protocol.Line{Hue: enemy.hue, Text: "They have your flag! Shoot down its carrier."}
	case !own.flagIsHome():
		return &protocol.Line{Hue: own.hue, Text: "Your flag is down. Touch it to send it home."}
	case enemy.flag.ship != 0:
		return &protocol.Line{Hue: own.hue, Text: "Your team has their flag. Cover its carrier."}
	}
	text := fmt.Sprintf("You are %s. Bring the %s flag to your base. First to %d wins.", own.name, enemy.name, capturesToWin)
	return &protocol.Line{Hue: own.hue, Text: text}
}

func (m *match) result() string {
	if winner := m.leader(); winner != nil {
		return winner.name + " wins the round"
	}
	return "The round is a draw"
}

// tell shows everyone some text, in a team's colour.
func (m *match) tell(style protocol.Style, t *team, text string) {
	m.announce(protocol.Effect{Style: style, Hue: t.hue, Text: text})
}

func (t *team) score() *protocol.Score {
	return &protocol.Score{Label: t.name, Hue: t.hue, Points: t.captures}
}

func (t *team) baseMarker(label string, pointer bool) *protocol.Marker {
	return &protocol.Marker{Place: protocol.Place{At: spot(t.base)}, Label: label, Hue: t.hue, Radius: baseRadius, Pointer: pointer}
}

func (t *team) flagMarker(label string, pointer bool) *protocol.Marker {
	at := t.flag.at
	if t.flag.ship != 0 {
		// Whoever sees the carrier draws the flag on it. For the others a rough place will
		// do, and that seldom has to be sent again.
		const grid = 100
		at = rules.Vector{X: math.Round(at.X/grid) * grid, Y: math.Round(at.Y/grid) * grid}
	}
	place := protocol.Place{Entity: t.flag.ship, At: spot(at)}
	return &protocol.Marker{Place: place, Label: label, Hue: t.hue, Outline: flagOutline, Pointer: pointer}
}

func spot(v rules.Vector) protocol.Spot { return protocol.Spot{X: float32(v.X), Y: float32(v.Y)} }
