package replica

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	// violationCost is what package session takes for a message that breaks the schema.
	violationCost = 10

	// maxReportSize is DefaultBudget, and room for the largest vocabulary.
	maxReportSize = 3000
)

// An inbox is what a viewer has had from its mirror.
type inbox struct {
	received uint64  // the number of the last request
	created  uint64  // the count in the last id that the mirror made
	inputs   []input // those that the game has yet to take
}

type input struct {
	number  uint64
	message dusk.Message
}

// applied returns the number of the last request before any that has yet to take effect.
func (in *inbox) applied() uint64 {
	if len(in.inputs) > 0 {
		return in.inputs[0].number - 1
	}
	return in.received
}

// Inputs yields the messages given to [Mirror.Input], each once and in order. One
// that is yielded counts as applied in this tick. To hold a player to one input a
// tick, break out of the loop: the rest wait.
func (v *Viewer) Inputs() iter.Seq[dusk.Message] {
	return func(yield func(dusk.Message) bool) {
		for len(v.inputs) > 0 {
			m := v.inputs[0].message
			v.inputs[0] = input{}
			v.inputs = v.inputs[1:]
			if !yield(m) {
				return
			}
		}
	}
}

// Waiting returns how many inputs [Viewer.Inputs] has to yield.
func (v *Viewer) Waiting() int { return len(v.inputs) }

// Receive takes a report from the viewer's mirror. Writes, creations and
// destructions happen at once, and inputs wait for [Viewer.Inputs].
//
// [ErrSchema] says that the mirror's kinds can't be served: it gets nothing more,
// and the peer should be told to upgrade. Any other error is something that no
// honest mirror sends, and [ViewerOptions.Suspect] has heard of it. A bad request
// is skipped, and the others stand. One that merely comes too late, for an entity
// that is gone or has changed hands, is skipped with no error. So is a report that
// was still on its way from the player's last match.
func (v *Viewer) Receive(report dusk.Message) error {
	if v.left || v.refused != nil {
		return v.refused
	}
	size := len(report.Wire())
	if size > maxReportSize {
		return v.suspect(fail(dusk.ErrTooLarge, "a report of %d bytes", size))
	}
	var p packed.Parser
	r := v.authority.layout.ParseReport(p.ResetMessage(report, netwire.TypeReport))
	// The requests of another match may be about kinds that this one can't read.
	hasCounts := p.Err() == nil || r.First > 0
	stray := hasCounts && v.isStray(&r)
	v.sawStray = v.sawStray || stray
	switch {
	case p.Err() != nil && !stray:
		return v.suspect(fmt.Errorf("replica: bad report: %w", p.Err()))
	case r.Stream != v.stream:
		v.prompts++ // if the mirror has turned to the wrong stream, updates bring it back
		return nil
	case stray:
		return nil
	}
	if err := v.checkCounts(&r); err != nil {
		return v.suspect(err)
	}
	if r.Differs && v.base == 0 {
		agreed, err := v.learn(&r)
		v.refused = err
		if !agreed {
			return err
		}
	}
	if v.base == 0 && r.Latest > 0 {
		v.firstAnswer(&r)
	}
	v.acknowledge(&r, v.authority.tick)
	var first error
	for i, request := range r.Requests {
		if number := r.First + uint64(i); number > v.received && !v.left {
			v.received = number
			v.noteRequest(&request)
			first = cmp.Or(first, v.suspect(v.grant(request)))
		}
	}
	v.noteRoom(&r, size)
	return first
}

func (v *Viewer) suspect(err error) error {
	if err != nil && v.options.Suspect != nil {
		v.options.Suspect(violationCost, err.Error())
	}
	return err
}

// grant carries out a request, or returns why its sender should not have made it.
func (v *Viewer) grant(r replication.Request) error {
	switch {
	case r.Verb == replication.Input:
		return v.grantInput(r.Input)
	case r.Verb == replication.Create:
		return v.grantCreate(r)
	case r.Verb == replication.Change && r.Mask == 0: // no field's rule would stop it reaching Approve
		return fail(ErrForbidden, "a write has no fields")
	case r.Verb == replication.Destroy && r.Mask != 0:
		return fail(ErrForbidden, "a destruction has fields")
	}
	if err := permit(r, true); err != nil {
		return err
	}
	a := v.authority
	e := a.entities.get(ID(r.ID))
	switch {
	case e == nil && !a.mayHaveMade(r.ID):
		return v.unlessLeftover(fail(ErrForbidden, "there never was an entity %d", r.ID))
	case e == nil:
		return nil
	case e.kind != r.Kind:
		return v.unlessLeftover(fail(ErrForbidden, "entity %d is no %s", r.ID, r.Kind.Decl.Name))
	}
	if err := permit(r, e.owner == v.peer || e.mayHaveBelongedTo(v.peer)); err != nil {
		return v.unlessLeftover(err)
	}
	if p := v.pairs[e]; e.owner != v.peer && (p == nil || !p.inSight || permit(r, false) != nil) {
		return nil
	}
	if r.Verb == replication.Change {
		e.typed.write(v.peer, r.Over(e.state), r.Mask)
	} else if e.typed.allowDestroy(v.peer) {
		e.Destroy()
	}
	return nil
}

func (v *Viewer) grantInput(m dusk.Message) error {
	if size := len(m.Wire()); size > DefaultBudget {
		return fail(dusk.ErrTooLarge, "an input of %d bytes", size)
	}
	if err := checkInput(v.authority.schema, m); err != nil {
		return err
	}
	v.inputs = append(v.inputs, input{v.received, m})
	return nil
}

// checkInput refuses what a client may not send. It refuses a secret too, since a
// link or a dump can't see one among the bits of a report, to keep it safe.
func checkInput(s *schema.Schema, input dusk.Message) error {
	if _, err := s.Validate(input, schema.FromClient); err != nil {
		return fmt.Errorf("replica: bad input: %w", err)
	}
	if scoped.HasSecret(s.Scope(schema.FromClient), input) {
		return fail(ErrForbidden, "input %d holds a secret; send it as a message of its own", input.Name())
	}
	return nil
}

func (v *Viewer) grantCreate(r replication.Request) error {
	a := v.authority
	maker, count := replication.SplitID(r.ID)
	if maker != v.stream || count <= v.created {
		return fail(ErrForbidden, "id %d is not this mirror's to give", r.ID)
	}
	v.created = count
	if err := permit(r, true); err != nil {
		return err
	}
	if t := a.tables[r.Kind.Decl.Number]; t != nil && len(a.owned[v.peer]) < a.options.MaxOwned {
		t.propose(v.peer, ID(r.ID), r.Over(r.Kind.Defaults))
	}
	return nil
}

// mayHaveMade reports whether an id can have been given to an entity.
func (a *Authority) mayHaveMade(id int64) bool {
	maker, count := replication.SplitID(id)
	if epoch := uint64(a.options.Epoch); maker.Epoch != epoch {
		return maker.Epoch < epoch
	}
	return maker.Serial <= a.joined && (maker.Serial != 0 || count <= a.created)
}

// permit checks a request against the schema, for the entity's owner or for
// someone else. Both ends use it, so an honest mirror never sends what it refuses.
func permit(r replication.Request, owner bool) error {
	k := r.Kind.Decl
	needs := schema.ByAnyone
	if owner {
		needs = schema.ByOwner
	}
	switch {
	case r.Verb == replication.Create && k.Create < needs:
		return fail(ErrForbidden, "only the %v creates a %s", k.Create, k.Name)
	case r.Verb == replication.Destroy && k.Destroy < needs:
		return fail(ErrForbidden, "only the %v destroys a %s", k.Destroy, k.Name)
	}
	for i := range replication.Fields(r.Mask) {
		if f := &r.Kind.Fields[i]; f.Write < needs {
			return fail(ErrForbidden, "only the %v writes %s.%s", f.Write, k.Name, f.Name)
		}
	}
	return nil
}
