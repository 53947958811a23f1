package replication

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A Patch is values for some fields of a kind.
type Patch struct {
	Kind *Kind
	Mask Mask
	// Values are in rising order of cell. A compound field of the mask may have
	// values for only some of its cells.
	Values []CellValue
}

// A CellValue is what a Patch has for one cell.
type CellValue struct {
	Cell int
	Value
	Bits int // how many it took, if it was parsed
}

// NewPatch returns the fields of s that differ from those of base, for [Patch.Over].
func NewPatch(k *Kind, base, s State) Patch {
	p := Patch{Kind: k, Mask: k.Differing(base, s)}
	for _, cell := range k.appendCells(nil, p.Mask, k.Defaults, s) {
		p.Values = append(p.Values, CellValue{Cell: cell, Value: k.Get(s, cell)})
	}
	return p
}

// Over returns s with p's fields. They replace those of s whole: where p has no
// value for one of their cells, it takes its default.
func (p Patch) Over(s State) State { return p.onto(p.Kind.Without(s, p.Mask&p.Kind.compound)) }

// Change returns what p, the change in an update, makes of its baseline. It turns
// the differences in p into the values that they lead to.
func (p Patch) Change(baseline State) (State, error) {
	for i, v := range p.Values {
		c := &p.Kind.Cells[v.Cell]
		if !c.Relative {
			continue
		}
		sum, ok := c.Add(p.Kind.Get(baseline, v.Cell), v.Value)
		if !ok {
			return "", fmt.Errorf("%s is outside %v", c.Name, c.Type)
		}
		p.Values[i].Value = sum
	}
	return p.onto(baseline), nil
}

// onto returns s with p's values in their cells.
func (p Patch) onto(s State) State {
	rest := p.Values
	return p.Kind.Build(func(cell int) Value {
		if len(rest) == 0 || rest[0].Cell != cell {
			return p.Kind.Get(s, cell)
		}
		v := rest[0].Value
		rest = rest[1:]
		return v
	})
}

// Only returns p with none but the fields of mask.
func (p Patch) Only(mask Mask) Patch {
	p.Mask &= mask
	p.Values = slices.DeleteFunc(slices.Clone(p.Values), func(v CellValue) bool {
		return mask>>p.Kind.Cells[v.Cell].Field&1 == 0
	})
	return p
}

// compose writes p with its kind and selection, and with no table or differences.
func (p Patch) compose(c *packed.Composer) {
	cells := make([]int, 0, maxFields)
	for _, v := range p.Values {
		cells = append(cells, v.Cell)
	}
	p.Kind.composeSelection(c.Small(uint64(p.Kind.Decl.Number)), p.Mask, cells)
	for _, v := range p.Values {
		p.Kind.Cells[v.Cell].compose(c, v.Value, nil)
	}
}

func (l *Layout) parsePatch(p *packed.Parser, learned TextReader) (patch Patch) {
	if k := l.parseKind(p); k != nil {
		patch = k.parseSelection(p)
		patch.parseValues(p, learned, false)
	}
	return patch
}

// parseValues reads a value for each cell that p selects.
func (p *Patch) parseValues(parser *packed.Parser, learned TextReader, differences bool) {
	for i := range p.Values {
		v := &p.Values[i]
		before := parser.Len()
		if c := &p.Kind.Cells[v.Cell]; differences && c.Relative {
			v.Value = parseDifference(parser)
		} else {
			v.Value = c.parse(parser, learned)
		}
		v.Bits = int(before - parser.Len())
	}
}

// parseKind returns nil after an error.
func (l *Layout) parseKind(p *packed.Parser) *Kind {
	number := uint8(parseSmall(p, 255, "kinds"))
	if l.Kind(number) == nil {
		p.Fail(dusk.ErrUnknownType, fmt.Sprintf("the schema has no kind %d", number))
	}
	if p.Err() != nil {
		return nil
	}
	return l.Kind(number)
}
