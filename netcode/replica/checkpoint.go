package replica

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// Save returns a checkpoint: the tick, the seeds, and every entity with its id and
// owner, and with its values rounded to their steps. It holds the fields that only
// owners read, too. One of more than maxSize bytes is [dusk.ErrTooLarge].
func (a *Authority) Save(maxSize int) (dusk.Message, error) {
	a.commit()
	saved := replication.Checkpoint{Epoch: uint64(a.options.Epoch), Tick: a.tick, Seeds: a.seeds}
	for e := range a.entities.all() {
		patch := replication.NewPatch(e.kind, e.kind.Defaults, e.state)
		saved.Entities = append(saved.Entities, replication.Saved{ID: int64(e.id), Always: e.always, Patch: patch})
	}
	m := saved.Message(a.layout)
	if size := len(m.Wire()); size > maxSize {
		err := fail(dusk.ErrTooLarge, "a checkpoint of %d entities takes %d bytes, and the limit is %d", len(saved.Entities), size, maxSize)
		return dusk.Invalid(err), err
	}
	return m, m.Err()
}

// Restore gives a new Authority the contents of a checkpoint, which was saved in
// an earlier [Options.Epoch]. Viewers then join as usual. Their mirrors keep the
// entities that they have, and are told what differs.
//
// After an error the Authority is as it was.
func (a *Authority) Restore(checkpoint dusk.Message) error {
	if a.tick != 0 || a.joined != 0 || a.entities.arrivals != 0 {
		return fail(ErrForbidden, "only a new authority can be restored")
	}
	var p packed.Parser
	saved := a.layout.ParseCheckpoint(p.ResetMessage(checkpoint, netwire.TypeCheckpoint))
	if err := p.Err(); err != nil {
		return fmt.Errorf("replica: bad checkpoint: %w", err)
	}
	if saved.Epoch >= uint64(a.options.Epoch) {
		return fail(dusk.ErrRange, "the checkpoint is of epoch %d, so Options.Epoch must be higher than that", saved.Epoch)
	}
	seen := make(map[int64]bool, len(saved.Entities))
	for _, e := range saved.Entities {
		if maker, _ := replication.SplitID(e.ID); seen[e.ID] || maker.Epoch > saved.Epoch {
			return fail(dusk.ErrSyntax, "the checkpoint has entity %d twice, or from a later epoch", e.ID)
		}
		seen[e.ID] = true
		if a.tables[e.Kind.Decl.Number] == nil {
			return fail(ErrSchema, "kind %s has no table", e.Kind.Decl.Name)
		}
	}
	a.tick = saved.Tick
	a.seeds = saved.Seeds
	a.seedChanges++
	for _, e := range saved.Entities {
		a.tables[e.Kind.Decl.Number].restore(ID(e.ID), e.Over(e.Kind.Defaults)).SetAlways(e.Always)
	}
	return nil
}
