package fuzz

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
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
	return d.typed(m.Number, m.Type)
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

func (d *dice) packed(name dusk.Name, p *schema.Packed) dusk.Message {
	var c packed.Composer
	for _, f := range p.Fields {
		switch t := f.Type; {
		case t.Kind == schema.KindBool:
			c.Bool(d.RandBool())
		case t.Kind == schema.KindString:
			c.String(d.text(t.MaxLen))
		case t.Fixed:
			c.Raw(d.blob(t))
		case t.Kind == schema.KindBytes:
			c.Bytes(d.blob(t))
		case t.Ranged && t.Kind.IsFloat():
			c.FloatIn(d.within(t), packed.NewFloatRange(t.Low, t.High, t.Step))
		case t.Ranged && t.Kind == schema.KindUlong:
			c.IntIn(int64(d.bits(t)), packed.NewUintRange(uint64(t.Min), uint64(t.Max)))
		case t.Ranged:
			c.IntIn(int64(d.bits(t)), packed.NewIntRange(t.Min, t.Max))
		default:
			c.Bits(d.bits(t)&(math.MaxUint64>>(64-t.Kind.Bits())), t.Kind.Bits())
		}
	}
	return c.Message(name, p.Code)
}
