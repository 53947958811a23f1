package replication

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Opened is a message as a [Tracker] reads it. One of its three heads is set, or none
// if the message is broken from its start.
type Opened struct {
	Update     *Header
	Report     *Report
	Checkpoint *Checkpoint

	OtherKinds bool // the update's greeting shows that its sender has another schema
	Items      []Item
}

// An Item is an operation of an update, a request of a report, or an entity of a
// checkpoint, which counts as a Create.
type Item struct {
	Verb  Verb
	Slot  int // in an update
	Input dusk.Message
	Bits  int // on the wire
	entity

	sent    Patch
	changed Mask
	partial bool // it says nothing of the fields that aren't known
}

// Kind returns the entity's kind, or nil if that is not known.
func (item *Item) Kind() *schema.EntityKind {
	if item.kind == nil {
		return nil
	}
	return item.kind.Decl
}

// A Reading is one field of an entity, after an [Item].
type Reading struct {
	Field   *schema.Field
	IsOwner bool // it is the field that no kind declares
	Value   schema.Datum
	Known   bool // false if the Value depends on something that the Tracker hasn't seen
	Changed bool // since the entity's last Item, or in a Create from its default
	Bits    int  // on the wire, or 0 if it wasn't sent
}

// Readings returns all the entity's fields, or of a request those that it sets. A
// removal has none.
func (item *Item) Readings() (readings []Reading) {
	if item.Verb != Create && item.Verb != Change {
		return nil
	}
	sizes := item.sentBits()
	for i := range item.kind.Fields {
		f := &item.kind.Fields[i]
		r := Reading{Field: f.Field, IsOwner: i == OwnerField, Known: item.known>>i&1 != 0, Changed: item.changed>>i&1 != 0, Bits: sizes[i]}
		if r.Known {
			r.Value = item.kind.datum(item.state, i)
		}
		if r.Known || !item.partial {
			readings = append(readings, r)
		}
	}
	return readings
}

// sentBits returns the size of each field's values on the wire.
func (item *Item) sentBits() (sizes [maxFields]int) {
	for _, v := range item.sent.Values {
		sizes[item.kind.Cells[v.Cell].Field] += v.Bits
	}
	return sizes
}
