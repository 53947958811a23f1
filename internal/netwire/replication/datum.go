package replication

import "github.com/duskmsg/duskmsg/protocol/schema"

// datum returns a field of s, for a program that has no Go type for it.
func (k *Kind) datum(s State, field int) schema.Datum {
	f := &k.Fields[field]
	return k.datumAt(s, &f.Part, f.First)
}

// datumAt returns the part whose cells start at this one.
func (k *Kind) datumAt(s State, p *Part, cell int) (d schema.Datum) {
	if p.Optional {
		if s.N(cell) == 0 {
			return schema.Datum{Absent: true}
		}
		cell++
	}
	switch {
	case p.IsCell():
		return k.Cells[cell].datum(k.Get(s, cell))
	case p.Type.Kind == schema.KindRepeated:
		element := &p.Parts[0]
		for i := range int(s.N(cell)) {
			d.Parts = append(d.Parts, k.datumAt(s, element, cell+1+i*element.Size))
		}
	default:
		for i := range p.Parts {
			d.Parts = append(d.Parts, k.datumAt(s, &p.Parts[i], cell))
			cell += p.Parts[i].Size
		}
	}
	return d
}

func (c *Cell) datum(v Value) (d schema.Datum) {
	switch {
	case c.Form.IsText():
		d.Text = v.Text
	case c.Form == Quat:
		q := QuatOf(v)
		for _, component := range []float32{q.X, q.Y, q.Z, q.W} {
			d.Parts = append(d.Parts, schema.Datum{Value: schema.Value{Float: float64(component)}})
		}
	case c.Type.Kind.IsFloat():
		d.Float = c.Float(v)
	default:
		d.Int = c.Int(v)
	}
	return d
}
