package fuzz

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// declared returns one of the schema's messages.
func (d *dice) declared(s *schema.Schema, from schema.Direction) dusk.Message {
	allowed := slices.DeleteFunc(slices.Clone(s.Messages), func(m *schema.Field) bool {
		return from != schema.Either && m.From != schema.Either && m.From != from
	})
	if len(allowed) == 0 {
		return dusk.Message{}
	}
	m := pick(d, allowed...)
	if m.Type.Kind == schema.KindMessages {
		return d.batch(s, m, cmp.Or(from, m.From))
	}
	return d.typed(m.Number, m.Type)
}

// batch returns a list of other messages. The schema says which of them may be inside one.
func (d *dice) batch(s *schema.Schema, batch *schema.Field, from schema.Direction) dusk.Message {
	members := several(d, maxCount(batch.Type, scan.MaxItems), func() dusk.Message { return d.declared(s, from) })
	members = slices.DeleteFunc(members, func(m dusk.Message) bool {
		_, err := s.Validate(dusk.List(batch.Number, m), from)
		return err != nil
	})
	return dusk.List(batch.Number, members...)
}

// typed returns a message that t allows.
func (d *dice) typed(name dusk.Name, t *schema.Type) dusk.Message {
	if t.Entity {
		return d.plain(name, t).For(d.integer(64))
	}
	return d.plain(name, t)
}

func (d *dice) plain(name dusk.Name, t *schema.Type) dusk.Message {
	switch t.Kind {
	case schema.KindNotify, schema.KindTileMap, schema.KindEntityUpdate:
		return d.leaf(name, t.Container())
	case schema.KindFloat:
		return dusk.Float(name, math.Float32frombits(uint32(d.bits(t))))
	case schema.KindDouble:
		return dusk.Double(name, math.Float64frombits(d.bits(t)))
	case schema.KindString:
		return dusk.String(name, d.text(t.MaxLen))
	case schema.KindBytes:
		return dusk.Bytes(name, d.blob(t))
	case schema.KindVec2, schema.KindVec3, schema.KindQuat:
		var floats []byte
		for _, v := range d.components(t) {
			floats = binary.BigEndian.AppendUint32(floats, math.Float32bits(v))
		}
		return dusk.Bytes(name, floats)
	case schema.KindTransaction:
		return dusk.Transaction(name, several(d, maxCount(t, scan.MaxItems), d.item)...)
	case schema.KindList:
		return dusk.List(name, d.record(t.List)...)
	case schema.KindPacked:
		return d.packed(name, t.Packed)
	case schema.KindRepeated:
		return d.repeated(name, t)
	case schema.KindIndexed:
		next := d.name()
		return dusk.List(name, several(d, maxCount(t, 256), func() dusk.Message { next++; return d.typed(next, t.Elem) })...)
	case schema.KindKeyValue:
		return dusk.List(name, d.pairs(t)...)
	}
	return d.integerMessage(name, t, int64(d.bits(t)))
}

func maxCount(t *schema.Type, ceiling int) int { return min(cmp.Or(t.MaxLen, ceiling), ceiling) }

// integerMessage puts v in t's own container, or now and then in a long, as a newer peer may.
func (d *dice) integerMessage(name dusk.Name, t *schema.Type, v int64) dusk.Message {
	switch container := t.Container(); {
	case container == dusk.TypeLong || d.oneIn(8):
		return dusk.Long(name, v)
	case container == dusk.TypeInt:
		return dusk.Int(name, int32(v))
	case container == dusk.TypeShort:
		return dusk.Short(name, int16(v))
	}
	return dusk.Byte(name, int8(v))
}

// bits returns a number that t allows. A float is its bits, so that a NaN keeps its payload.
func (d *dice) bits(t *schema.Type) uint64 {
	switch {
	case t.Kind == schema.KindFloat && t.Ranged:
		return uint64(math.Float32bits(float32(d.within(t))))
	case t.Kind == schema.KindFloat:
		return uint64(math.Float32bits(d.float32()))
	case t.Kind == schema.KindDouble && t.Ranged:
		return math.Float64bits(d.within(t))
	case t.Kind == schema.KindDouble:
		return math.Float64bits(d.float64())
	case t.Enum != nil && len(t.Enum.Values) > 0 && d.RandBool():
		v := pick(d, t.Enum.Values...).Number
		if _, inRange := t.Meaning(v); inRange {
			return uint64(v)
		}
	}
	switch {
	case t.Kind == schema.KindUlong && !t.Ranged:
		return uint64(d.integer(64))
	case t.Kind == schema.KindUlong && t.Max < 0: // above the highest long
		return uint64(d.between(t.Min^math.MinInt64, t.Max^math.MinInt64) ^ math.MinInt64)
	}
	return uint64(d.between(t.Min, t.Max))
}

func (d *dice) within(t *schema.Type) float64 {
	share := pick(d, 0, 1, d.Float64())
	return min(max(t.Low*(1-share)+t.High*share, t.Low), t.High)
}

// components returns the floats of a vector, or of a quaternion whose length is 1.
func (d *dice) components(t *schema.Type) []float32 {
	if t.Kind == schema.KindQuat {
		return d.rotation()
	}
	floats := make([]float32, t.Kind.Components())
	for i := range floats {
		if t.Ranged {
			floats[i] = float32(d.within(t))
		} else {
			floats[i] = d.float32()
		}
	}
	return floats
}

// rotation favours half and quarter turns, where components are zero or equal.
func (d *dice) rotation() []float32 {
	var parts [4]float64
	for i := range parts {
		parts[i] = pick(d, 0, 0, 1, -1, 2*d.Float64()-1)
	}
	length := math.Hypot(math.Hypot(parts[0], parts[1]), math.Hypot(parts[2], parts[3]))
	if length == 0 {
		return []float32{0, 0, 0, 1}
	}
	unit := make([]float32, len(parts))
	for i, part := range parts {
		unit[i] = float32(part / length)
	}
	return unit
}

func (d *dice) blob(t *schema.Type) []byte {
	if t.Fixed {
		return d.exactly(t.MaxLen)
	}
	return d.bytes(t.MaxLen)
}

// record returns some of a list's fields, with at most one of each oneof.
func (d *dice) record(l *schema.List) (fields []dusk.Message) {
	order := d.Perm(len(l.Fields))
	order = order[:d.take(pick(d, len(order), d.Intn(len(order)+1)))]
	if !d.oneIn(4) {
		slices.Sort(order)
	}
	taken := map[string]bool{}
	d.depth++
	for _, i := range order {
		if f := l.Fields[i]; f.Oneof == "" || !taken[f.Oneof] {
			taken[f.Oneof] = true
			fields = append(fields, d.typed(f.Number, f.Type))
		}
	}
	d.depth--
	return fields
}

func (d *dice) repeated(name dusk.Name, t *schema.Type) dusk.Message {
	switch t.Container() {
	case dusk.TypeStrings:
		return dusk.Strings(name, several(d, maxCount(t, scan.MaxStrings), func() string { return d.text(t.Elem.MaxLen) })...)
	case dusk.TypeBytes:
		return dusk.Bytes(name, slices.Concat(several(d, maxCount(t, scan.MaxItems), func() []byte {
			return binary.BigEndian.AppendUint64(nil, d.bits(t.Elem))[8-t.Elem.Kind.Bits()/8:]
		})...))
	}
	return dusk.List(name, several(d, maxCount(t, scan.MaxItems), func() dusk.Message { return d.typed(0, t.Elem) })...)
}

// pairs returns a map's keys and values by turns, in ascending order.
func (d *dice) pairs(t *schema.Type) (fields []dusk.Message) {
	byKey := map[string][]dusk.Message{}
	several(d, maxCount(t, scan.MaxItems/2), func() bool {
		key := d.typed(0, t.Key)
		rank, _ := key.Text()
		if content, err := key.Bytes(); err == nil {
			rank = string(content)
		}
		if v, err := key.Long(); err == nil {
			if t.Key.Kind != schema.KindUlong {
				v ^= math.MinInt64
			}
			rank = string(binary.BigEndian.AppendUint64(nil, uint64(v)))
		}
		byKey[rank] = []dusk.Message{key, d.typed(1, t.Elem)}
		return true
	})
	for _, rank := range slices.Sorted(maps.Keys(byKey)) {
		fields = append(fields, byKey[rank]...)
	}
	return fields
}
