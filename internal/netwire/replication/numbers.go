package replication

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// parseSmall reads a Small of up to most, or fails and returns 0.
func parseSmall(p *packed.Parser, most uint64, unit string) (n uint64) {
	p.Small(&n)
	if n > most {
		p.Fail(dusk.ErrRange, "too many "+unit)
		return 0
	}
	return n
}

// parseCount reads a counter, such as a tick. It is at most maxCount, so adding to
// it never overflows.
func parseCount(p *packed.Parser) (n uint64) {
	p.Uvarint(&n)
	if n > maxCount {
		p.Fail(dusk.ErrRange, "a count is 2^53 or more")
		return 0
	}
	return n
}

func parseBool(p *packed.Parser) (set bool) {
	p.Bool(&set)
	return set
}
