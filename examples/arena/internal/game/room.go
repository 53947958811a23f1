package game

import (
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/room"
)

const (
	// returnTicks is how long a game that was restored keeps the pilots of those who aren't back.
	returnTicks = int(30 * time.Second / rules.Tick)

	maxCheckpoint = 1 << 20
)

// Open starts a game in one of a server's rooms, which ticks it. The room's checkpoint has
// every entity, and so the scores, and then the mode's own state.
//
// The game does without [room.Replicate], since it has to make its world in the same way
// offline and at a relay.
func Open(r *room.Room, options Options) {
	g := New(r.Loop(), r.Node(), options)
	g.room = r
	r.OnTick(func() { g.host.tick() })
	r.OnSave(func() []dusk.Message { return g.host.roomState() })
}

func (h *host) roomState() []dusk.Message {
	entities, err := h.entities.Save(maxCheckpoint)
	if err != nil {
		return []dusk.Message{dusk.Invalid(err)} // which fails the checkpoint
	}
	if h.mode == nil {
		return []dusk.Message{entities}
	}
	return []dusk.Message{entities, h.mode.Save()}
}

// restoreRoom goes on from what roomState returned.
func (h *host) restoreRoom(state []dusk.Message) error {
	if err := h.entities.Restore(state[0]); err != nil {
		return err
	}
	if h.mode != nil && len(state) > 1 {
		h.check(h.mode.Restore(state[1]))
	}
	h.returnWait = returnTicks
	h.log.Info("went on from a checkpoint")
	return nil
}

// awaitReturns runs at each tick.
func (h *host) awaitReturns() {
	if h.returnWait == 0 {
		return
	}
	h.returnWait--
	if h.returnWait == 0 {
		h.removeAbsent()
	}
}
