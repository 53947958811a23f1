package schema

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// parse reads a payload, and calls visit for each field that it has. It returns
// the number of bits that follow them.
func (p *Packed) parse(payload []byte, visit func(*Field, Value)) (rest int64, err error) {
	var parser packed.Parser
	parser.Reset(payload)
	for _, f := range p.Fields {
		if f.Default != nil && parser.AtEnd() {
			continue
		}
		packing, width := f.Type.Packing()
		v := f.Type.parsePacked(&parser, packing, width)
		if parser.Err() != nil {
			break
		}
		visit(f, v)
	}
	return parser.Len(), parser.Err()
}

func (p *Packed) open(payload []byte, show func(name, value string)) error {
	rest, err := p.parse(payload, func(f *Field, v Value) { show(f.Name, f.Type.show(v)) })
	if err == nil && rest > 0 {
		show("unknown", fmt.Sprintf("%d bits", rest))
	}
	return err
}

// parsePacked reads a t, given what [Type.Packing] says of it.
func (t *Type) parsePacked(p *packed.Parser, packing Packing, width int) (v Value) {
	switch {
	case packing == PackWhole:
		var bits uint64
		p.Bits(&bits, width)
		v = t.fromBits(bits)
	case packing == PackRanged:
		p.IntIn(&v.Int, t.intRange())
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
		p.Fail(dusk.ErrRange, fmt.Sprintf("a length of %d; the schema allows %d", len(v.Text), t.MaxLen))
	}
	return v
}

func (t *Type) composePacked(c *packed.Composer, v Value) {
	switch packing, width := t.Packing(); {
	case packing == PackRanged:
		c.IntIn(v.Int, t.intRange())
	case packing == PackStepped:
		c.FloatIn(v.Float, t.floatRange())
	case packing == PackFixed:
		c.Raw(make([]byte, t.MaxLen))
	case packing == PackCounted:
		c.String(v.Text)
	case t.Kind == KindFloat:
		c.Float32(float32(v.Float))
	case t.Kind == KindDouble:
		c.Float64(v.Float)
	default:
		c.Bits(uint64(v.Int)&(math.MaxUint64>>(64-width)), width)
	}
}
