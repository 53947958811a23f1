package schema

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A Datum is the value of a packed field, for programs that have its schema and no
// generated code.
type Datum struct {
	Value       // of a bool, number, time, string or bytes
	Absent bool // it is optional, and isn't there

	// Parts are the fields of a nested type, the elements of a repeated one, or the
	// components of a vector or quaternion.
	Parts []Datum
}

// Parse reads a payload. It returns the leading fields that the payload has, and the bits
// that follow them, which a newer peer added. With an error it returns the fields before it.
func (p *Packed) Parse(payload []byte) (fields []Datum, unknown packed.Tail, err error) {
	var parser packed.Parser
	parser.Reset(payload)
	missing := false
	for _, f := range p.Fields {
		if f.MayBeMissing() && parser.AtEnd() {
			missing = true
			continue
		}
		d := f.parsePacked(&parser)
		if parser.Err() != nil {
			break
		}
		if !missing {
			fields = append(fields, d)
		}
	}
	return fields, parser.Rest(), parser.Err()
}

// Compose returns the payload that [Packed.Parse] reads as these fields and unknown bits.
func (p *Packed) Compose(fields []Datum, unknown packed.Tail) ([]byte, error) {
	var c packed.Composer
	if len(fields) > len(p.Fields) {
		c.Fail(dusk.ErrCount, fmt.Sprintf("%s has %d fields", p.Name, len(p.Fields)))
	}
	for i, f := range p.Fields {
		switch {
		case i < len(fields):
			f.ComposePacked(&c, fields[i])
		case unknown.Len() > 0 || !f.MayBeMissing() && f.extent().minBits > 0:
			c.Fail(dusk.ErrCount, f.Name+" is missing")
		}
	}
	return c.Tail(unknown).AppendPayload(nil)
}

// parsePacked reads the field of a packed type or a kind. An error stays in p.
func (f *Field) parsePacked(p *packed.Parser) Datum {
	if !f.parsePresence(p) {
		return Datum{Absent: true}
	}
	return f.Type.parsePacked(p)
}

func (f *Field) parsePresence(p *packed.Parser) bool {
	present := !f.Optional
	if f.Optional {
		p.Bool(&present)
	}
	return present
}

func (t *Type) parsePacked(p *packed.Parser) (d Datum) {
	switch packing, width := t.Packing(); packing {
	case PackNested:
		for _, f := range t.Packed.Fields {
			d.Parts = append(d.Parts, f.parsePacked(p))
		}
	case PackRepeated:
		for count := t.parseCount(p, width); len(d.Parts) < count && p.Err() == nil; {
			d.Parts = append(d.Parts, t.Elem.parsePacked(p))
		}
	case PackVector:
		component := t.component()
		for range t.Kind.Components() {
			d.Parts = append(d.Parts, component.parsePacked(p))
		}
	case PackQuat:
		var q dusk.Quat
		p.Quat(&q)
		for _, v := range []float32{q.X, q.Y, q.Z, q.W} {
			d.Parts = append(d.Parts, Datum{Value: Value{Float: float64(v)}})
		}
	default:
		d.Value = t.parseValue(p, packing, width)
	}
	return d
}

// parseCount reads how many elements a repeated t has.
func (t *Type) parseCount(p *packed.Parser, width int) int {
	var count uint64
	p.Bits(&count, width)
	if count > uint64(t.MaxLen) {
		p.Fail(dusk.ErrRange, t.tooLong(int(count)))
		return 0
	}
	return int(count)
}

func (t *Type) tooLong(length int) string {
	return fmt.Sprintf("a length of %d; the schema allows %d", length, t.MaxLen)
}

// parseValue reads a t that has no parts, given what [Type.Packing] says of it.
func (t *Type) parseValue(p *packed.Parser, packing Packing, width int) (v Value) {
	switch {
	case packing == PackWhole:
		var bits uint64
		p.Bits(&bits, width)
		v = t.fromBits(bits)
	case packing == PackRanged:
		p.IntIn(&v.Int, t.intRange())
	case packing == PackVarint:
		v.Int = t.parseVarint(p)
	case packing == PackStepped && t.Kind == KindFloat:
		var f float32
		p.Float32In(&f, t.floatRange())
		v.Float = float64(f)
	case packing == PackStepped:
		p.FloatIn(&v.Float, t.floatRange())
	case packing == PackFixed:
		content := make([]byte, t.MaxLen)
		p.Raw(content)
		v.Text = string(content)
	case t.Kind == KindString:
		p.String(&v.Text)
	default:
		var content []byte
		p.Bytes(&content)
		v.Text = string(content)
	}
	if t.MaxLen > 0 && len(v.Text) > t.MaxLen {
		p.Fail(dusk.ErrRange, t.tooLong(len(v.Text)))
	}
	return v
}

func (t *Type) parseVarint(p *packed.Parser) (v int64) {
	if t.Kind.isSigned() {
		p.Varint(&v)
	} else {
		var unsigned uint64
		p.Uvarint(&unsigned)
		v = int64(unsigned)
	}
	if p.Err() == nil && !t.values().holds(v) {
		p.Fail(dusk.ErrRange, "want "+t.rangeText())
	}
	return v
}

// ComposePacked writes the field of a packed type or a kind. If d doesn't fit f, the
// error stays in c.
func (f *Field) ComposePacked(c *packed.Composer, d Datum) {
	f.composePresence(c, !d.Absent)
	if !d.Absent {
		f.Type.composePacked(c, d)
	}
}

func (f *Field) composePresence(c *packed.Composer, present bool) {
	switch {
	case f.Optional:
		c.Bool(present)
	case !present:
		c.Fail(dusk.ErrCount, f.Name+" is not optional")
	}
}

func (t *Type) composePacked(c *packed.Composer, d Datum) {
	parts := t.Kind.Components()
	if t.Kind == KindPacked {
		parts = len(t.Packed.Fields)
	}
	switch packing, width := t.Packing(); {
	case packing == PackRepeated && len(d.Parts) > t.MaxLen:
		c.Fail(dusk.ErrRange, t.tooLong(len(d.Parts)))
	case packing == PackRepeated:
		c.Bits(uint64(len(d.Parts)), width)
		for _, element := range d.Parts {
			t.Elem.composePacked(c, element)
		}
	case len(d.Parts) != parts:
		c.Fail(dusk.ErrCount, fmt.Sprintf("%v has %d parts", t, parts))
	case packing == PackNested:
		for i, f := range t.Packed.Fields {
			f.ComposePacked(c, d.Parts[i])
		}
	case packing == PackVector:
		component := t.component()
		for _, part := range d.Parts {
			component.composePacked(c, part)
		}
	case packing == PackQuat:
		part := func(i int) float32 { return float32(d.Parts[i].Float) }
		c.Quat(dusk.Quat{X: part(0), Y: part(1), Z: part(2), W: part(3)})
	default:
		t.composeValue(c, d.Value)
	}
}

// composeValue writes a t that has no parts.
func (t *Type) composeValue(c *packed.Composer, v Value) {
	switch packing, width := t.Packing(); {
	case t.Kind.takesAnyInteger() && !t.values().holds(v.Int):
		c.Fail(dusk.ErrRange, "want "+t.rangeText())
	case t.Kind.Bits() == 0 && !t.allowsLength(len(v.Text)):
		c.Fail(dusk.ErrRange, t.tooLong(len(v.Text)))
	case packing == PackRanged:
		c.IntIn(v.Int, t.intRange())
	case packing == PackVarint && t.Kind.isSigned():
		c.Varint(v.Int)
	case packing == PackVarint:
		c.Uvarint(uint64(v.Int))
	case packing == PackStepped && t.Kind == KindFloat:
		c.Float32In(float32(v.Float), t.floatRange())
	case packing == PackStepped:
		c.FloatIn(v.Float, t.floatRange())
	case packing == PackFixed:
		c.Raw([]byte(v.Text))
	case t.Kind == KindString:
		c.String(v.Text)
	case t.Kind == KindBytes:
		c.Bytes([]byte(v.Text))
	case t.Kind == KindFloat:
		c.Float32(float32(v.Float))
	case t.Kind == KindDouble:
		c.Float64(v.Float)
	default:
		c.Bits(uint64(v.Int)&(math.MaxUint64>>(64-width)), width)
	}
}
