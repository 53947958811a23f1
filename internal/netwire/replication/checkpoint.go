package replication

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// A Seed is a shared random seed, and the tick from which it holds.
type Seed struct{ From, Value uint64 }

func composeSeeds(c *packed.Composer, seeds []Seed) {
	c.Small(uint64(len(seeds)))
	for _, s := range seeds {
		c.Uvarint(s.From).Uint64(s.Value)
	}
}

func parseSeeds(p *packed.Parser) (seeds []Seed) {
	for i := range parseSmall(p, MaxSeeds, "seeds") {
		s := Seed{From: parseCount(p)}
		p.Uint64(&s.Value)
		if i > 0 && s.From <= seeds[i-1].From {
			p.Fail(dusk.ErrSyntax, "the seeds are out of order")
		}
		seeds = append(seeds, s)
	}
	return seeds
}

// A Checkpoint is an authority's entities, saved.
type Checkpoint struct {
	Epoch, Tick uint64
	Seeds       []Seed
	Entities    []Saved
}

// A Saved is one entity of a checkpoint.
type Saved struct {
	ID     int64
	Always bool // it is in range of every viewer
	Patch       // the fields that differ from their defaults
}

// Message returns k, for a reader whose kinds extend l's.
func (k *Checkpoint) Message(l *Layout) dusk.Message {
	var c packed.Composer
	c.Small(k.Epoch).Uvarint(k.Tick)
	composeSeeds(&c, k.Seeds)
	composeVocabulary(&c, l.Vocabulary())
	for _, e := range k.Entities {
		composeID(&c, e.ID)
		c.Bool(e.Always)
		e.Patch.compose(&c)
	}
	return c.Message(netwire.MsgCheckpoint, netwire.TypeCheckpoint)
}

// ParseCheckpoint reads a checkpoint. After an error, which is left in p, it
// returns the entities that were whole.
func (l *Layout) ParseCheckpoint(p *packed.Parser) (k Checkpoint) {
	k.Epoch = parseSmall(p, MaxEpoch, "epochs")
	k.Tick = parseCount(p)
	k.Seeds = parseSeeds(p)
	for _, term := range parseVocabulary(p) {
		if kind := l.Kind(term.Kind); kind != nil && !kind.Extends(term) {
			p.Fail(dusk.ErrType, "it was saved with other fields in kind "+kind.Decl.Name)
		}
	}
	for !p.AtEnd() {
		e := Saved{ID: parseID(p), Always: parseBool(p), Patch: l.parsePatch(p, nil)}
		if p.Err() == nil {
			k.Entities = append(k.Entities, e)
		}
	}
	return k
}
