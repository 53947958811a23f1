package fuzz

import (
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// packed returns a message of a packed type, with all of its fields.
func (d *dice) packed(name dusk.Name, p *schema.Packed) dusk.Message {
	payload, err := p.Compose(d.packedFields(p), packed.Tail{})
	if err != nil {
		return dusk.Invalid(err)
	}
	return dusk.Custom(name, p.Code, payload)
}

func (d *dice) packedFields(p *schema.Packed) []schema.Datum {
	fields := make([]schema.Datum, len(p.Fields))
	for i, f := range p.Fields {
		if f.Optional && d.oneIn(3) {
			fields[i].Absent = true
		} else {
			fields[i] = d.datum(f.Type)
		}
	}
	return fields
}

// datum returns a value that t allows inside a packed type.
func (d *dice) datum(t *schema.Type) (datum schema.Datum) {
	switch t.Kind {
	case schema.KindPacked:
		datum.Parts = d.packedFields(t.Packed)
	case schema.KindRepeated:
		datum.Parts = several(d, t.MaxLen, func() schema.Datum { return d.datum(t.Elem) })
	case schema.KindVec2, schema.KindVec3, schema.KindQuat:
		for _, v := range d.components(t) {
			datum.Parts = append(datum.Parts, schema.Datum{Value: schema.Value{Float: float64(v)}})
		}
	case schema.KindString:
		datum.Text = d.text(t.MaxLen)
	case schema.KindBytes:
		datum.Text = string(d.blob(t))
	case schema.KindFloat:
		datum.Float = float64(math.Float32frombits(uint32(d.bits(t))))
	case schema.KindDouble:
		datum.Float = math.Float64frombits(d.bits(t))
	default:
		datum.Int = int64(d.bits(t))
	}
	return datum
}
