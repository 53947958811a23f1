package model

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Warnings returns what is allowed in p, but is seldom what its author wants. An
// imported file has had its own.
func (p *Protocol) Warnings() (warnings []error) {
	warn := func(f *Field, format string, args ...any) {
		warnings = append(warnings, &schema.Error{Pos: f.Pos, Text: "warning: " + fmt.Sprintf(format, args...)})
	}
	sizes := sizer{}
	checkMax := func(f *Field) {
		if t, size := sizes.beyondLink(f.Type); t != nil {
			warn(f, "at its max of %d, %s takes at least %.0f bytes, and by default a link refuses a message of more than %d; "+
				"lower the max, or raise Limits.MaxSize at both ends", t.MaxLen, f.Name, size, LinkMaxSize)
		}
	}
	for _, m := range p.Messages {
		if m.Import != nil {
			continue
		}
		if m.From == schema.FromServer && m.Traffic.Rate != 0 {
			warn(&m.Field, "a rate limits only what clients send, so it does nothing for %s; remove it", m.Name)
		}
		checkMax(&m.Field)
	}
	for _, f := range ownFields(p.Lists) {
		if !f.Optional && f.Default == nil && f.Type.excludesZero() {
			warn(f, "a peer that leaves %s out makes it 0, which is outside its range; give it a default, or make it optional", f.Name)
		}
		checkMax(f)
	}
	for _, f := range ownFields(p.Packed) {
		if t := f.Type.Innermost(); t.Packing == schema.PackStepped && t.Kind == schema.KindFloat && t.stepsBlurInFloat32() {
			warn(f, "a float can't tell the steps of %s apart, so it may change when forwarded; make it a double", f.Name)
		}
		checkMax(f)
	}
	return warnings
}

func ownFields(structs []*Struct) (fields []*Field) {
	for _, s := range structs {
		if s.Import == nil {
			fields = append(fields, s.Fields...)
		}
	}
	return fields
}

func (t *Type) excludesZero() bool {
	switch t.Encoding {
	case Ulong:
		return t.Min != 0
	case Vector:
		return t.Elem.excludesZero()
	}
	return t.Min > 0 || t.Max < 0 || t.Low > 0 || t.High < 0
}

func (b Bounds) stepsBlurInFloat32() bool {
	edge := float32(max(-b.Low, b.High))
	return b.Step <= 2*float64(math.Nextafter32(edge, math.MaxFloat32)-edge)
}
