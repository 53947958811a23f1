package game

import (
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

// cueSlots is the range of Cue.slot, in arena.dusk. Decoding refuses any other slot.
const cueSlots = 32

var effectStyles = map[protocol.Style]screen.Effect{
	protocol.STYLE_NEWS:   screen.News,
	protocol.STYLE_BANNER: screen.Banner,
	protocol.STYLE_SPARKS: screen.Wreck,
	protocol.STYLE_BURST:  screen.Blast,
}

func (p *player) keepCue(m protocol.MsgCue) { p.cues[m.Slot] = protocol.Cue(m) }

// showEffect skips a style that it doesn't know.
func (p *player) showEffect(m protocol.MsgEffect) {
	if style, ok := effectStyles[m.Style]; ok {
		p.show(screen.Event{Effect: style, X: m.At.X, Y: m.At.Y, Hue: m.Hue, Text: m.Text})
	}
}

// drawCues adds the cues to a frame that already has the player's own ship.
func (p *player) drawCues(f *screen.Frame) {
	for _, cue := range p.cues {
		switch {
		case cue.Line != nil && cue.Line.Heading:
			f.Heading = cue.Line.Text
		case cue.Line != nil:
			f.Lines = append(f.Lines, screen.Line{Text: cue.Line.Text, Hue: cue.Line.Hue})
		case cue.Timer != nil:
			f.Tallies = append(f.Tallies, screen.Tally{Value: cue.Timer.Seconds, Clock: true})
		case cue.Score != nil:
			f.Tallies = append(f.Tallies, screen.Tally{Label: cue.Score.Label, Hue: cue.Score.Hue, Value: cue.Score.Points})
		case cue.Marker != nil:
			m := cue.Marker
			f.Markers = append(f.Markers, screen.Marker{
				Point: p.locate(m.Place, f.You), Label: m.Label, Hue: m.Hue, Radius: m.Radius, Outline: m.Outline, Pointer: m.Pointer,
			})
		case cue.Camera != nil:
			f.Camera = new(p.locate(*cue.Camera, f.You))
		}
	}
}

// locate returns where a place is drawn in this frame.
func (p *player) locate(place protocol.Place, you *screen.Sprite) screen.Point {
	id := replica.ID(place.Entity)
	if you != nil && id == p.ship {
		return screen.Point{X: you.X, Y: you.Y}
	}
	if e := p.mirror.Ships.Get(id); e != nil {
		return screen.Point{X: e.Smooth().X, Y: e.Smooth().Y}
	}
	if e := p.mirror.Drones.Get(id); e != nil {
		return screen.Point{X: e.Smooth().X, Y: e.Smooth().Y}
	}
	if e := p.mirror.Bombs.Get(id); e != nil {
		return screen.Point{X: e.Smooth().X, Y: e.Smooth().Y}
	}
	return screen.Point{X: place.At.X, Y: place.At.Y}
}
