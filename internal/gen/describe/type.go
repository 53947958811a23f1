package describe

import (
	"encoding/json"
	"strconv"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

type typ struct {
	Kind      string `json:"kind"`
	Name      string `json:"name,omitzero"` // of an enum, a list or a packed type
	Alias     string `json:"alias,omitzero"`
	Container string `json:"container,omitzero"` // outside a packed type or a kind
	Entity    bool   `json:"entity,omitzero"`
	Key       *typ   `json:"key,omitzero"`
	Element   *typ   `json:"element,omitzero"`

	Range  *span   `json:"range,omitzero"`
	Step   float64 `json:"step,omitzero"`
	Varint bool    `json:"varint,omitzero"`
	Max    int     `json:"max,omitzero"`
	Length int     `json:"length,omitzero"` // of bytes[N]

	// Inside a packed type or a kind: the width of a value, of each of a vector's
	// components, or of a repeated field's count.
	Bits int `json:"bits,omitzero"`
}

func newType(t *schema.Type) *typ {
	if t == nil {
		return nil
	}
	described := &typ{
		Kind:      t.Kind.String(),
		Container: t.Container().String(),
		Entity:    t.Entity,
		Key:       newType(t.Key),
		Element:   newType(t.Elem),
		Step:      t.Step,
		Varint:    t.Varint,
	}
	switch {
	case t.Enum != nil:
		described.Name = t.Enum.Name
	case t.List != nil:
		described.Name = t.List.Name
	case t.Packed != nil:
		described.Name = t.Packed.Name
	}
	if t.Alias != nil {
		described.Alias = t.Alias.Name
	}
	switch {
	case t.Ranged && t.Kind.IsInteger():
		described.Range = &span{integer(t.Kind, t.Min), integer(t.Kind, t.Max)}
	case t.Ranged:
		described.Range = &span{float(t.Low), float(t.High)}
	case t.Fixed:
		described.Length = t.MaxLen
	default:
		described.Max = t.MaxLen
	}
	return described
}

// newPackedType describes t as the type of a packed field.
func newPackedType(t *schema.Type) *typ {
	described := newType(t)
	described.Container = ""
	_, described.Bits = t.Packing()
	if t.Elem != nil {
		described.Element = newPackedType(t.Elem)
	}
	return described
}

// A span is the first and the last of some numbers.
type span [2]json.RawMessage

func spans(k schema.Kind, all []schema.Span) []span {
	return each(all, func(s schema.Span) span { return span{integer(k, s.First), integer(k, s.Last)} })
}

func value(k schema.Kind, v schema.Value) json.RawMessage {
	switch {
	case k == schema.KindBool:
		return strconv.AppendBool(nil, v.Int != 0)
	case k == schema.KindString:
		quoted, _ := json.Marshal(v.Text) // any string can be marshalled
		return quoted
	case k.IsFloat():
		return float(v.Float)
	}
	return integer(k, v.Int)
}

func integer(k schema.Kind, v int64) json.RawMessage {
	switch {
	case k == schema.KindUlong:
		return strconv.AppendQuote(nil, strconv.FormatUint(uint64(v), 10))
	case k.Bits() == 64:
		return strconv.AppendQuote(nil, strconv.FormatInt(v, 10))
	}
	return strconv.AppendInt(nil, v, 10)
}

// float writes a number of a schema, which is always finite.
func float(v float64) json.RawMessage { return strconv.AppendFloat(nil, v, 'g', -1, 64) }
