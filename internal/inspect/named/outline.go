package named

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Outline returns a Value with every member that a message of type t can have, so that a
// path into it can be checked before any message comes. An Array or a Map has one member,
// which stands for all, and a Map has its Type.
func (o *Opener) Outline(name dusk.Name, t *schema.Type) Value {
	switch {
	case isReplication(t):
		return replicaOutline(t.Packed.Code)
	case carries(name, t) && t.Entity:
		return about(0, Value{Form: Nested})
	case carries(name, t):
		return Value{Form: Nested}
	}
	declared := o.Schema.Message(name, schema.Either)
	secret := declared != nil && declared.Secret
	return messageStruct(t, o.outline(t, secret))
}

// KindOutline is [Opener.Outline] for the Value of an [Entity].
func (o *Opener) KindOutline(kind *schema.EntityKind) Value {
	return entityOutline(o.fieldsOutline(kind.Fields))
}

func entityOutline(fields Value) Value {
	return wrapper(member{"action", text("")}, member{"id", integer(longType, 0)}, member{"kind", text("")},
		member{"owner", integer(ulongType, 0)}, member{"changed", texts([]string{""})}, member{"value", fields})
}

func (o *Opener) outline(t *schema.Type, secret bool) Value {
	if t.Packed != nil && (&schema.Field{Type: t}).HoldsSecret() {
		secret = true // one field can't be cut out of a payload
	}
	v := Value{Form: Hidden}
	if !secret || o.Reveal {
		v = o.contentOutline(t)
	}
	if t.Entity {
		return about(0, v)
	}
	return v
}

func (o *Opener) contentOutline(t *schema.Type) Value {
	if isByteSlice(t) {
		return scalar(bytesType, schema.Value{})
	}
	switch t.Kind {
	case schema.KindList:
		return o.fieldsOutline(t.List.Fields)
	case schema.KindPacked:
		return o.fieldsOutline(t.Packed.Fields)
	case schema.KindTileMap:
		return tileMap(dusk.TileMap{Tiles: []int16{0}})
	case schema.KindEntityUpdate:
		return entityUpdate(dusk.Entity{ID2: new(int64)})
	case schema.KindTransaction:
		return transaction([]dusk.Item{{}})
	case schema.KindRepeated, schema.KindIndexed, schema.KindKeyValue:
		v := array(1, func(int) Value { return o.outline(t.Elem, false) })
		if t.Kind != schema.KindRepeated {
			v.Form = Map
			v.Type = t
		}
		return v
	}
	return zero(t)
}

func (o *Opener) fieldsOutline(fields []*schema.Field) Value {
	return Value{Form: Object, Members: func(yield func(string, Value) bool) {
		for _, f := range fields {
			if !yield(f.Name, o.outline(f.Type, f.Secret)) {
				return
			}
		}
	}}
}

func replicaOutline(container dusk.Type) Value {
	var opened replication.Opened
	seeds := []replication.Seed{{}}
	switch container {
	case netwire.TypeUpdate:
		opened.Update = &replication.Header{Seeds: seeds}
	case netwire.TypeReport:
		opened.Report = new(replication.Report)
	default:
		opened.Checkpoint = &replication.Checkpoint{Seeds: seeds}
	}
	entities := array(1, func(int) Value { return entityOutline(object()) })
	return object(append(head(opened), member{"entities", entities})...)
}
