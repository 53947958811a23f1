package model

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Warnings returns what is allowed in p, but is seldom what its author wants.
func (p *Protocol) Warnings() (warnings []error) {
	warn := func(f *Field, format string) {
		warnings = append(warnings, &schema.Error{Pos: f.Pos, Text: "warning: " + fmt.Sprintf(format, f.Name)})
	}
	for _, l := range p.Lists {
		for _, f := range l.Fields {
			if !f.Optional && f.Default == nil && f.Type.excludesZero() {
				warn(f, "a peer that leaves %s out makes it 0, which is outside its range; give it a default, or make it optional")
			}
		}
	}
	for _, packed := range p.Packed {
		for _, f := range packed.Fields {
			if f.Packing == schema.PackStepped && f.Type.Kind == schema.KindFloat && f.Type.stepsBlurInFloat32() {
				warn(f, "a float can't tell the steps of %s apart, so it may change when forwarded; make it a double")
			}
		}
	}
	return warnings
}

func (t *Type) excludesZero() bool {
	if t.Encoding == Ulong {
		return t.Min != 0
	}
	return t.Min > 0 || t.Max < 0 || t.Low > 0 || t.High < 0
}

func (b Bounds) stepsBlurInFloat32() bool {
	edge := float32(max(-b.Low, b.High))
	return b.Step <= 2*float64(math.Nextafter32(edge, math.MaxFloat32)-edge)
}
