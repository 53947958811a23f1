package flag

import (
	"errors"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
)

// A savedMatch is a match in a room's checkpoint. Ships and pilots keep their ids there.
type savedMatch struct {
	Teams   [2]savedTeam `dusk:"0"`
	Left    int          `dusk:"1"`
	InBreak bool         `dusk:"2"`
}

type savedTeam struct {
	Captures int32 `dusk:"0"`

	// The rest are its flag's.
	X     float64 `dusk:"1"`
	Y     float64 `dusk:"2"`
	Ship  int64   `dusk:"3"`
	Pilot int64   `dusk:"4"`
	Lying int     `dusk:"5"`
}

// savedName is no message of arena.dusk, so that a dump of a checkpoint doesn't take it for one.
const savedName dusk.Name = 200

// Save returns the captures, the flags and the clock.
func (m *match) Save() dusk.Message {
	saved := savedMatch{Left: m.left, InBreak: m.inBreak}
	for i, t := range m.teams {
		f := t.flag
		saved.Teams[i] = savedTeam{Captures: t.captures, X: f.at.X, Y: f.at.Y, Ship: f.ship, Pilot: f.pilot, Lying: f.lying}
	}
	state, _ := dusk.Marshal(savedName, saved) // the message holds any error
	return state
}

// Restore goes on from what Save returned.
func (m *match) Restore(state dusk.Message) error {
	var saved savedMatch
	if err := dusk.Unmarshal(state, &saved); err != nil {
		return err
	}
	if state.Name() != savedName || saved.Left < 1 || saved.Left > roundTime {
		return errors.New("the checkpoint is not one of capture the flag")
	}
	m.left = saved.Left
	m.inBreak = saved.InBreak
	for i, t := range saved.Teams {
		m.teams[i].captures = t.Captures
		m.teams[i].flag = flag{at: rules.Vector{X: t.X, Y: t.Y}, ship: t.Ship, pilot: t.Pilot, lying: t.Lying}
	}
	return nil
}
