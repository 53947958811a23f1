package game

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Cues is the feature, agreed at login, under which a server sends cues and effects.
const Cues = "cues"

// A Mode is a game that only the server knows. Clients show what it tells them to.
type Mode interface {
	rules.Mode
	// Scene returns all that a pilot's screen should show now, in 32 cues at most. It is
	// called at each tick, and only the cues that have changed are sent. A cue's slot is
	// its index, so it pays to keep the order.
	Scene(pilot int64) []protocol.Cue
	// Save returns all that the mode keeps outside the world, for a room's checkpoint.
	Save() dusk.Message
	// Restore goes on from that, in a world that has been restored too.
	Restore(dusk.Message) error
}

// A NewMode makes the mode of one game. That calls announce to show everyone an effect.
type NewMode func(w *rules.World, announce func(protocol.Effect)) Mode

func (h *host) startMode(newMode NewMode) {
	h.mode = newMode(h.world, h.announce)
	h.world.Mode = h.mode
	h.world.Calls.Win = h.endRound
}

// agree notes whether a player who has just been seated takes cues.
func (h *host) agree(player *session.Session) {
	if s := h.seats[player.ID()]; s != nil {
		s.takesCues = player.Has(Cues)
	}
}

func (h *host) announce(effect protocol.Effect) {
	for peer, s := range h.seats {
		if s.takesCues {
			h.effect.RunOn(peer, protocol.MsgEffect(effect))
		}
	}
}

// endRound names the winner to the players whom the mode can't tell in its own words.
func (h *host) endRound(m protocol.MsgWin) {
	h.world.Win(m)
	for peer, s := range h.seats {
		if !s.takesCues {
			h.win.RunOn(peer, m)
		}
	}
}

// sendScene sends a player the cues that differ from those it has. A newcomer has none,
// and so gets them all.
func (h *host) sendScene(s *seat) {
	scene := h.mode.Scene(s.pilot)
	for len(scene) < len(s.sent) {
		scene = append(scene, protocol.Cue{})
	}
	var camera *protocol.Place
	for slot, cue := range scene[:min(len(scene), cueSlots)] {
		if cue.Camera != nil {
			camera = cue.Camera
		}
		cue.Slot = int8(slot)
		encoded, err := (*protocol.MsgCue)(&cue).AppendBinary(h.encoded[:0])
		if err != nil {
			h.check(err)
			continue
		}
		h.encoded = encoded
		if slot >= len(s.sent) {
			s.sent = append(s.sent, make([]string, slot+1-len(s.sent))...)
		}
		if s.sent[slot] != string(encoded) {
			s.sent[slot] = string(encoded)
			h.cue.RunOn(s.viewer.Peer(), protocol.MsgCue(cue))
		}
	}
	s.look(camera)
}

// look has a player sent what is around its camera or, with none, around its ship.
func (s *seat) look(camera *protocol.Place) {
	switch {
	case camera == nil && s.lookingAway:
		s.viewer.Follow(replica.ID(s.ship))
	case camera != nil && !s.viewer.Follow(replica.ID(camera.Entity)):
		s.viewer.MoveTo(relevance.Point{X: float64(camera.At.X), Y: float64(camera.At.Y)})
	}
	s.lookingAway = camera != nil
}
