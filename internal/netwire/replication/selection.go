package replication

import (
	"math/bits"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A selection says which cells the values after it are for. It is a mask of fields,
// and then a list of cells for each compound field in the mask.

// appendCells appends the cells that are sent for the fields of mask: the one of a
// simple field, and those of a compound field in which s differs from base.
func (k *Kind) appendCells(cells []int, mask Mask, base, s State) []int {
	for i := range Fields(mask) {
		f := &k.Fields[i]
		if k.compound>>i&1 == 0 {
			cells = append(cells, f.First)
			continue
		}
		for cell := f.First; cell < f.End; cell++ {
			if k.Get(base, cell) != k.Get(s, cell) {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

// composeSelection writes a selection of these fields, and of these cells in them.
func (k *Kind) composeSelection(c *packed.Composer, mask Mask, cells []int) {
	composeMask(c, mask)
	for i := range Fields(mask & k.compound) {
		f := &k.Fields[i]
		first, _ := slices.BinarySearch(cells, f.First)
		end, _ := slices.BinarySearch(cells, f.End)
		c.Small(uint64(end - first))
		next := f.First
		for _, cell := range cells[first:end] {
			c.Small(uint64(cell - next))
			next = cell + 1
		}
	}
}

// parseSelection returns a Patch that has its cells, and no values in them yet.
func (k *Kind) parseSelection(p *packed.Parser) Patch {
	patch := Patch{Kind: k, Mask: parseMask(p, k)}
	patch.Values = make([]CellValue, 0, bits.OnesCount64(patch.Mask))
	for i := range Fields(patch.Mask) {
		f := &k.Fields[i]
		if k.compound>>i&1 == 0 {
			patch.Values = append(patch.Values, CellValue{Cell: f.First})
			continue
		}
		next := f.First
		for range parseSmall(p, uint64(f.Part.Size), "cells") {
			cell := next + int(parseSmall(p, uint64(f.Part.Size), "cells"))
			if cell >= f.End {
				p.Fail(dusk.ErrRange, "a cell is past the end of "+f.Name)
			}
			if p.Err() != nil {
				return patch
			}
			patch.Values = append(patch.Values, CellValue{Cell: cell})
			next = cell + 1
		}
	}
	return patch
}

// composeMask writes m's length and the bits below its highest, so that fields
// added to a kind don't change the encoding of the others.
func composeMask(c *packed.Composer, m Mask) {
	n := bits.Len64(m)
	c.Small(uint64(n))
	if n > 0 {
		c.Bits(m&^(1<<(n-1)), n-1)
	}
}

func parseMask(p *packed.Parser, k *Kind) (m Mask) {
	n := int(parseSmall(p, uint64(len(k.Fields)), "fields"))
	if n == 0 {
		return 0
	}
	p.Bits(&m, n-1)
	return m | 1<<(n-1)
}
