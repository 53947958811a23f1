package gen

import (
	"fmt"
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// survey finds the lists that have defaults, and those that hold secrets, in
// their own fields or in the lists inside them.
func (g *generator) survey() {
	g.defaulted, g.secretive = map[*schema.List]bool{}, map[*schema.List]bool{}
	for changed := true; changed; {
		changed = false
		for _, l := range g.schema.Lists {
			defaulted, secretive := slices.ContainsFunc(l.Fields, g.startsNonZero), slices.ContainsFunc(l.Fields, g.holdsSecret)
			changed = changed || defaulted != g.defaulted[l] || secretive != g.secretive[l]
			g.defaulted[l], g.secretive[l] = defaulted, secretive
		}
	}
}

// startsNonZero reports whether an absent f is anything but Go's zero value.
func (g *generator) startsNonZero(f *schema.Field) bool {
	return f.Default != nil && *f.Default != schema.Value{} || !f.Optional && g.hasDefaults(f.Type)
}

func (g *generator) hasDefaults(t *schema.Type) bool {
	return g.defaulted[t.List] || t.Packed != nil && slices.ContainsFunc(t.Packed.Fields, g.startsNonZero)
}

func (g *generator) holdsSecret(f *schema.Field) bool {
	t := f.Type
	for t.Elem != nil {
		t = t.Elem
	}
	return f.Secret || g.secretive[t.List] || t.Packed != nil && slices.ContainsFunc(t.Packed.Fields, g.holdsSecret)
}

// Warnings returns what is allowed in s, but is seldom what its author wants.
func Warnings(s *schema.Schema) (warnings []error) {
	for _, l := range s.Lists {
		for _, f := range l.Fields {
			if t := f.Type; t.Ranged && !f.Optional && f.Default == nil && (t.Min > 0 || t.Max < 0 || t.Low > 0 || t.High < 0) {
				warnings = append(warnings, &schema.Error{Pos: f.Pos, Text: fmt.Sprintf(
					"warning: a peer that leaves %s out makes it 0, which is outside its range; give it a default, or make it optional", f.Name)})
			}
		}
	}
	for _, p := range s.Packed {
		for _, f := range p.Fields {
			edge := float32(max(-f.Type.Low, f.Type.High))
			if f.Type.Kind == schema.KindFloat && f.Type.Ranged && f.Type.Step <= 2*float64(math.Nextafter32(edge, math.MaxFloat32)-edge) {
				warnings = append(warnings, &schema.Error{Pos: f.Pos, Text: fmt.Sprintf(
					"warning: a float can't tell the steps of %s apart, so it may change when forwarded; make it a double", f.Name)})
			}
		}
	}
	return warnings
}
