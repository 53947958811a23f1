package named

import (
	"iter"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A replica is a message of replication: as much as was whole, and why not more.
type replica struct {
	replication.Opened
	err error
}

func isReplication(t *schema.Type) bool {
	return t.Kind == schema.KindPacked && netwire.TypeUpdate <= t.Packed.Code && t.Packed.Code <= netwire.TypeCheckpoint
}

// IsReplication reports whether m is an update, a report or a checkpoint.
func (m Message) IsReplication() bool {
	_, ok := m.replica()
	return ok
}

// Replication opens one payload of replication, for a caller that finds them by itself.
// The schema must have kinds.
func (o *Opener) Replication(container dusk.Type, payload []byte, conn int) (replication.Opened, error) {
	if o.tracker == nil {
		o.tracker = replication.NewTracker(o.Schema)
	}
	return o.tracker.Open(container, payload, o.seats.firstConn(conn))
}

// track fills in m.replicas.
func (m Message) track(conn int) {
	if m.IsCarrier() {
		for inner := range m.Inner() {
			inner.track(conn)
		}
		return
	}
	if _, seen := m.replica(); m.Type != nil && isReplication(m.Type) && !seen {
		opened, err := m.opener.Replication(m.Wire.Type(), payloadOf(m.Wire), conn)
		m.replicas[m.Wire.Wire()] = replica{opened, err}
	}
}

func (m Message) replica() (r replica, ok bool) {
	if m.Type != nil && isReplication(m.Type) {
		r, ok = m.replicas[m.Wire.Wire()]
	}
	return r, ok
}

// inputs yields the messages in a report, and returns false if yield did.
func (m Message) inputs(yield func(Message) bool) bool {
	r, _ := m.replica()
	for _, item := range r.Items {
		if item.Verb == replication.Input && !yield(m.opener.place(item.Input, schema.FromClient)) {
			return false
		}
	}
	return true
}

// An Entity is what a message of replication says of one entity.
type Entity struct{ replication.Item }

// Entities yields those of m itself, and none of the messages inside it.
func (m Message) Entities() iter.Seq[Entity] {
	r, _ := m.replica()
	return entities(r.Opened)
}

func entities(opened replication.Opened) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for _, item := range opened.Items {
			if item.Verb != replication.Input && !yield(Entity{item}) {
				return
			}
		}
	}
}

// Value returns what happened to e, its id, kind and owner, the names of the fields that
// have changed, and under "value" the struct of its kind.
func (e Entity) Value() Value {
	id := Value{Form: Unseen}
	if e.HasID {
		id = integer(longType, e.ID)
	}
	kind := Value{Form: Unseen}
	if e.Kind() != nil {
		kind = text(e.Kind().Name)
	}
	members := []member{{"action", text(e.Verb.String())}, {"id", id}, {"kind", kind}}
	if e.Verb != replication.Create && e.Verb != replication.Change {
		return wrapper(members...)
	}
	var fields []member
	var changed []string
	for _, r := range e.Readings() {
		if r.Changed {
			changed = append(changed, r.Field.Name)
		}
		if r.IsOwner {
			members = append(members, member{"owner", ofReading(r)})
		} else if !r.Value.Absent {
			fields = append(fields, member{r.Field.Name, ofReading(r)})
		}
	}
	return wrapper(append(members, member{"changed", texts(changed)}, member{"value", object(fields...)})...)
}

func ofReading(r replication.Reading) Value {
	if !r.Known {
		return Value{Form: Unseen}
	}
	return ofDatum(r.Field.Type, r.Value, r.Field.Optional)
}

func (m Message) replicaValue(opened replication.Opened) Value {
	all := slices.Collect(entities(opened))
	members := append(head(opened), member{"entities", array(len(all), func(i int) Value { return all[i].Value() })})
	if opened.Report != nil {
		members = append(members, member{"inputs", m.innerValues()})
	}
	return object(members...)
}

// head returns what a message of replication says apart from its entities and inputs.
func head(opened replication.Opened) (members []member) {
	var seeds []replication.Seed
	if h := opened.Update; h != nil {
		members = []member{
			{"epoch", count(h.Stream.Epoch)}, {"viewer", count(h.Stream.Serial)}, {"number", count(h.Number)}, {"base", count(h.Base)},
			{"tick", count(h.Tick)}, {"applied", count(h.Applied)}, {"lag", count(h.Lag)}, {"synced", boolean(h.Synced)}, {"partial", boolean(h.Partial)},
		}
		if h.Base == 0 {
			members = append(members, member{"peer", integer(longType, int64(h.Peer))}, member{"interval", integer(durationType, int64(h.Interval))})
		}
		seeds = h.Seeds
	}
	if r := opened.Report; r != nil {
		members = []member{{"epoch", count(r.Stream.Epoch)}, {"viewer", count(r.Stream.Serial)}, {"latest", count(r.Latest)}, {"first", count(r.First)}}
	}
	if k := opened.Checkpoint; k != nil {
		members = []member{{"epoch", count(k.Epoch)}, {"tick", count(k.Tick)}}
		seeds = k.Seeds
	}
	if len(seeds) > 0 {
		members = append(members, member{"seeds", array(len(seeds), func(i int) Value {
			return object(member{"from", count(seeds[i].From)}, member{"seed", integer(ulongType, int64(seeds[i].Value))})
		})})
	}
	return members
}
