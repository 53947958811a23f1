package replication

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// small reads a Small of up to most, or fails and returns 0.
func small(p *packed.Parser, most uint64, unit string) (n uint64) {
	if p.Small(&n); n > most {
		p.Fail(dusk.ErrRange, "too many "+unit)
		return 0
	}
	return n
}

// count reads a Uvarint that only ever rises, and is too far from the top to wrap.
func count(p *packed.Parser) (n uint64) {
	if p.Uvarint(&n); n > maxCount {
		p.Fail(dusk.ErrRange, "a count is 2^53 or more")
		return 0
	}
	return n
}

func flag(p *packed.Parser) (set bool) {
	p.Bool(&set)
	return set
}
