package room

import (
	"errors"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
)

// A checkpoint is what a room starts from. It is zero for a new one.
type checkpoint struct {
	epoch int // the room's own: one more than was saved
	world dusk.Message
	state []dusk.Message
}

// OnSave sets the function that gives [Room.Checkpoint] the state that isn't replicated.
func (r *Room) OnSave(f func() []dusk.Message) { r.onSave = f }

// Restored returns what OnSave's function gave the checkpoint that this room started from.
func (r *Room) Restored() []dusk.Message { return r.restored.state }

// Epoch counts the times that this room has gone on from a checkpoint. It is the
// [replica.Options.Epoch] of a game that does without [Replicate].
func (r *Room) Epoch() int { return r.restored.epoch }

// Checkpoint returns what it takes to open this room again, as [Request.Checkpoint]: its
// world, the game's own state, its lock, a hash of its password, and who may come back.
// One of more than maxSize bytes is [dusk.ErrTooLarge].
func (r *Room) Checkpoint(maxSize int) (dusk.Message, error) {
	fields := slices.Collect(r.saveSeating().Fields())
	if r.world != nil {
		world, err := r.world.Save(maxSize)
		if err != nil {
			return world, err
		}
		fields = append(fields, dusk.List(control.FIELD_SAVED_WORLD, world))
	}
	if r.onSave != nil {
		fields = append(fields, dusk.List(control.FIELD_SAVED_STATE, r.onSave()...))
	}
	m := dusk.List(control.MSG_ROOM, dusk.Int(control.FIELD_NOTICE_VISIT, 0), dusk.List(control.FIELD_NOTICE_SAVED, fields...))
	if size := len(m.Wire()); size > maxSize {
		err := fmt.Errorf("room: %w: a checkpoint of %d bytes, and the limit is %d", dusk.ErrTooLarge, size, maxSize)
		return dusk.Invalid(err), err
	}
	return m, m.Err()
}

func (r *Room) saveSeating() dusk.Message {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	saved := control.Saved{Epoch: int32(r.Epoch()), Key: r.key, Locked: r.locked}
	// With no Login the ids are 1, 2, …, which are strangers' on the next server.
	if r.server.options.Server.Login != nil {
		saved.Players = slices.Clone(r.missed)
		for _, p := range r.seats {
			saved.Players = append(saved.Players, p.ID())
		}
	}
	return control.MsgRoomFromServer{Saved: &saved}.Encode().Get(control.FIELD_NOTICE_SAVED)
}

// load reads a checkpoint into a room that has yet to run.
func (r *Room) load(m dusk.Message) error {
	var notice control.MsgRoomFromServer
	if err := notice.UnmarshalDusk(m); err != nil {
		return fmt.Errorf("room: bad checkpoint: %w", err)
	}
	saved := notice.Saved
	switch {
	case saved == nil:
		return errors.New("room: the message is no checkpoint of a room")
	case saved.Epoch == replica.MaxEpoch:
		return fmt.Errorf("room: %w: the room has been restored %d times", dusk.ErrCount, saved.Epoch)
	}
	r.key = nil
	if len(saved.Key) > 0 {
		r.key = saved.Key
	}
	r.locked = saved.Locked
	r.missed = saved.Players

	fields := m.Get(control.FIELD_NOTICE_SAVED)
	r.restored.epoch = int(saved.Epoch) + 1
	r.restored.world = fields.Get(control.FIELD_SAVED_WORLD).Get(netwire.MsgCheckpoint)
	for state := range fields.Get(control.FIELD_SAVED_STATE).Fields() {
		r.restored.state = append(r.restored.state, state.Clone())
	}
	return nil
}
