package replication

import "github.com/duskmsg/duskmsg/dusk/packed"

// A Term is what a peer knows of one kind.
type Term struct {
	Kind   uint8
	Fields int // declared ones
	Sum    uint32
}

// Vocabulary returns a Term for each kind.
func (l *Layout) Vocabulary() []Term {
	terms := make([]Term, len(l.Kinds))
	for i, k := range l.Kinds {
		terms[i] = k.term(len(k.Decl.Fields))
	}
	return terms
}

// term describes the leading fields of k.
func (k *Kind) term(fields int) Term { return Term{k.Decl.Number, fields, k.sums[fields]} }

// Within returns l's vocabulary, less the kinds and the trailing fields that another lacks.
// The result is never nil.
func (l *Layout) Within(other []Term) []Term {
	terms := []Term{}
	for _, t := range other {
		if k := l.Kind(t.Kind); k != nil {
			terms = append(terms, k.term(min(t.Fields, len(k.Decl.Fields))))
		}
	}
	return terms
}

// Lacks reports whether t is of a kind that l doesn't have, or has with fewer fields.
func (l *Layout) Lacks(t Term) bool {
	k := l.Kind(t.Kind)
	return k == nil || t.Fields > len(k.Decl.Fields)
}

// Extends reports whether k begins with the fields that t describes.
func (k *Kind) Extends(t Term) bool { return t.Fields < len(k.sums) && k.sums[t.Fields] == t.Sum }

func composeVocabulary(c *packed.Composer, terms []Term) {
	c.Small(uint64(len(terms)))
	for _, t := range terms {
		c.Uint8(t.Kind).Bits(uint64(t.Fields), 6).Uint32(t.Sum)
	}
}

func parseVocabulary(p *packed.Parser) []Term {
	terms := make([]Term, parseSmall(p, 256, "kinds"))
	for i := range terms {
		var fields uint64
		p.Uint8(&terms[i].Kind).Bits(&fields, 6).Uint32(&terms[i].Sum)
		terms[i].Fields = int(fields)
	}
	return terms
}
