package game

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
)

const (
	droneHue  = 345
	maxEvents = 128
)

// Frame takes the player's controls, and returns what it sees at this moment. It is
// safe to call from any goroutine.
func (g *Game) Frame(ctx context.Context, c screen.Controls) (f screen.Frame, err error) {
	err = g.loop.Call(ctx, func() {
		g.player.control(c)
		f = g.player.frame()
	})
	return f, err
}

func (p *player) frame() screen.Frame {
	f := screen.Frame{Winner: p.winner, Field: field(), Scores: p.scores(), Events: p.events}
	f.Status, f.Stalled = p.status()
	f.Contacts = p.contacts()
	f.Paused = p.paused != ""
	p.events = nil
	p.drawPredicted(&f)
	p.drawCues(&f)
	for e := range p.mirror.Ships.All() {
		if s := e.Smooth(); !e.Mine() {
			f.Ships = append(f.Ships, p.shipSprite(s))
		}
	}
	for e := range p.mirror.Drones.All() {
		d := e.Smooth()
		f.Drones = append(f.Drones, screen.Sprite{X: d.X, Y: d.Y, Angle: float32(e.ID() * 37 % 360), Hue: droneHue})
	}
	for e := range p.mirror.Bombs.All() {
		b := e.Smooth()
		f.Bombs = append(f.Bombs, screen.Sprite{X: b.X, Y: b.Y, Hue: p.pilot(b.Pilot).Hue, Level: float32(b.Fuse) / rules.Fuse})
	}
	return f
}

// drawPredicted adds what is predicted, as far along as the tick is.
func (p *player) drawPredicted(f *screen.Frame) {
	share := min(float64(time.Since(p.ticked))/float64(rules.Tick), 1)
	place := func(s screen.Sprite, way stride) screen.Sprite {
		at := way.from.Plus(way.to.Minus(way.from).Times(share))
		s.X, s.Y = float32(at.X), float32(at.Y)
		return s
	}
	if p.ship != 0 {
		f.You = new(place(p.shipSprite(p.ahead), p.drawn))
		f.Charge = float32(p.ahead.Charge) / rules.FullCharge
		f.You.Angle = p.controls.Aim
	}
	for _, b := range p.bolts {
		f.Bolts = append(f.Bolts, place(screen.Sprite{Angle: b.Angle, Hue: p.pilot(b.Pilot).Hue}, b.drawn))
	}
}

func (p *player) shipSprite(s protocol.Ship) screen.Sprite {
	pilot := p.pilot(s.Pilot)
	return screen.Sprite{X: s.X, Y: s.Y, Angle: s.Angle, Hue: pilot.Hue, Name: pilot.Name, Level: float32(s.Hull) / rules.FullHull, Shield: s.Shield > 0}
}

func field() screen.Field {
	f := screen.Field{Width: rules.Width, Height: rules.Height, Sight: rules.Sight, Blast: rules.BlastRadius, Goal: rules.Goal}
	for _, p := range rules.Pillars {
		f.Pillars = append(f.Pillars, screen.Circle{X: float32(p.At.X), Y: float32(p.At.Y), Radius: float32(p.Radius)})
	}
	return f
}

func (p *player) scores() (scores []screen.Score) {
	for e := range p.mirror.Pilots.All() {
		pilot := e.Get()
		scores = append(scores, screen.Score{Name: pilot.Name, Hue: pilot.Hue, Points: pilot.Score, Bot: pilot.Player == 0, You: e.Mine()})
	}
	slices.SortStableFunc(scores, func(a, b screen.Score) int { return cmp.Compare(b.Points, a.Points) })
	return scores
}

// show keeps an event for the next frame, unless no page is watching.
func (p *player) show(e screen.Event) {
	if time.Since(p.controlled) < 2*controlsTimeout && len(p.events) < maxEvents {
		p.events = append(p.events, e)
	}
}

func (p *player) newHost() {
	clear(p.cues[:])
	text := "The host has left. The game goes on."
	if p.hostWasVotedOut() {
		text = "The players have voted for a new host."
	}
	if p.mirror.Synced() {
		p.show(screen.Event{Effect: screen.Banner, Hue: 190, Text: text})
	}
	p.referee = referee{host: p.node.Host(), since: time.Now()}
}

func (p *player) showKill(m protocol.MsgKill) {
	if m.Victim == 0 {
		return
	}
	victim, killer := p.pilot(m.Victim), p.pilot(m.Killer)
	e := screen.Event{Effect: screen.News, Hue: killer.Hue, Text: killer.Name + " destroyed " + victim.Name}
	switch m.Killer {
	case 0:
		e.Hue = droneHue
		e.Text = "The drones got " + victim.Name
	case m.Victim:
		e.Text = victim.Name + " stayed too near the bomb"
	}
	p.show(e)
	if p.isOwn(m.Victim) {
		e.Effect = screen.Banner
		p.show(e)
	}
}

func (p *player) showBlast(m protocol.MsgBlast) {
	e := screen.Event{Effect: screen.Blast, X: m.At.X, Y: m.At.Y, Hue: p.pilot(m.Pilot).Hue}
	var points int32
	for _, death := range m.Deaths {
		points += death.Points
	}
	if points > 0 {
		e.Text = fmt.Sprint("+", points)
	}
	p.show(e)
}

func (p *player) showWin(m protocol.MsgWin) {
	winner := p.pilot(m.Value)
	p.winner = winner.Name
	p.show(screen.Event{Effect: screen.Banner, Hue: winner.Hue, Text: winner.Name + " wins the round"})
}
