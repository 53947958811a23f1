package replica

import (
	"math"
	"reflect"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// capture returns the state of x, which had been old. A number beyond its range
// gives the nearest in it, and any other bad value the old one. The error is
// about the first such.
func capture[T any](k *kind, x *T, owner Peer, old state) (state, error) {
	var room replication.DraftRoom
	draft := k.Put(k.NewDraft(&room), replication.OwnerField, replication.Value{N: uint64(owner)})
	c := capturer{kind: k, old: old}
	fields := reflect.ValueOf(x).Elem()
	for i := 1; i < len(k.Fields); i++ {
		f := &k.Fields[i]
		draft = c.part(draft, &f.Part, f.First, fields.Field(i-1))
	}
	if c.bad != nil {
		return state(draft), fail(dusk.ErrRange, "%s.%s is outside %v", k.Decl.Name, c.bad.Name, c.bad.Type)
	}
	return state(draft), nil
}

// A capturer turns the Go value of an entity into cells.
type capturer struct {
	kind *kind
	old  state
	bad  *replication.Cell // the first whose value the schema doesn't allow
}

func (c *capturer) noteBad(cell int) {
	if c.bad == nil {
		c.bad = &c.kind.Cells[cell]
	}
}

// part puts x into the cells of p, which start at this one.
func (c *capturer) part(draft replication.Draft, p *part, cell int, x reflect.Value) replication.Draft {
	k := c.kind
	end := cell + p.Size
	if p.Optional {
		if x.IsNil() {
			return k.Copy(draft, k.Defaults, cell, end)
		}
		draft = k.Put(draft, cell, replication.Value{N: 1})
		cell++
		x = reflect.Indirect(x)
	}
	switch {
	case p.IsCell():
		v, ok := captureCell(&k.Cells[cell], x, k.Get(c.old, cell))
		if !ok {
			c.noteBad(cell)
		}
		return k.Put(draft, cell, v)
	case p.Type.Kind != schema.KindRepeated:
		for i := range p.Parts {
			draft = c.part(draft, &p.Parts[i], cell, x.Field(i))
			cell += p.Parts[i].Size
		}
		return draft
	case x.Len() > p.Type.MaxLen:
		c.noteBad(cell)
		return k.Copy(draft, c.old, cell, end)
	}
	draft = k.Put(draft, cell, replication.Value{N: uint64(x.Len())})
	cell++
	element := &p.Parts[0]
	for i := range x.Len() {
		draft = c.part(draft, element, cell, x.Index(i))
		cell += element.Size
	}
	return k.Copy(draft, k.Defaults, cell, end)
}

// captureCell returns the value of x, or what stands in for it, and whether x is allowed.
func captureCell(c *replication.Cell, x reflect.Value, old replication.Value) (v replication.Value, ok bool) {
	switch {
	case x.CanFloat() && math.IsNaN(x.Float()):
		v, ok = c.FromFloat(x.Float())
	case x.CanFloat():
		return c.FromFloat(x.Float())
	case x.CanInt():
		return c.FromInt(x.Int())
	case x.CanUint():
		return c.FromInt(int64(x.Uint()))
	case x.Kind() == reflect.Bool:
		return replication.Value{N: wire.Bit(x.Bool())}, true
	case c.Form == replication.Time:
		var nanos int64
		nanos, ok = wire.Nanos(*timeIn(x))
		v, _ = c.FromInt(nanos)
	case c.Form == replication.Quat:
		component := func(i int) float32 { return float32(x.Field(i).Float()) }
		v, ok = replication.FromQuat(dusk.Quat{X: component(0), Y: component(1), Z: component(2), W: component(3)})
	case c.Form == replication.String:
		v.Text = x.String()
		ok = c.Holds(v.Text)
	default:
		v.Text = view.String(x.Bytes()) // Put copies it
		ok = c.Holds(v.Text)
	}
	if !ok {
		return old, false
	}
	return v, true
}
