package schema

import (
	"cmp"
	"slices"

	"github.com/duskmsg/duskmsg/internal/netwire"
)

// An extension is a block of fields or values for a list or an enum, which may be
// declared later or in another file. So the block is read last.
type extension struct {
	name   token
	parser parser // stopped before the block
}

// extend reads the name of what is extended, and skips the block.
func (p *parser) extend() {
	name := p.take(word, "the list or enum to extend")
	if p.failed {
		return
	}
	p.extensions = append(p.extensions, extension{name, *p})
	p.skipBlock()
}

// read adds the block to its list or enum.
func (e extension) read() {
	p := &e.parser
	s := p.schema
	list := slices.IndexFunc(s.Lists, func(l *List) bool { return l.Name == e.name.text })
	enum := slices.IndexFunc(s.Enums, func(enum *Enum) bool { return enum.Name == e.name.text })
	switch {
	case list >= 0 && s.Lists[list].isReply:
		p.errorf(e.name.pos, "%s is the reply of a call, which can't be extended; extend its result or its failure", e.name.text)
	case list >= 0:
		p.checkVisible(e.name, s.Lists[list].Pos)
		p.extendList(s.Lists[list])
	case enum >= 0:
		extended := s.Enums[enum]
		p.checkVisible(e.name, extended.Pos)
		extended.Import = ownerOfBoth(extended.Import, p.owner)
		p.enumBlock(extended)
	default:
		var names []string
		for _, l := range s.Lists {
			names = append(names, l.Name)
		}
		for _, enum := range s.Enums {
			names = append(names, enum.Name)
		}
		advice := cmp.Or(didYouMean(e.name.text, names), "import the file that declares it")
		p.errorf(e.name.pos, "there is no list or enum %s to extend; %s", e.name.text, advice)
	}
}

func (p *parser) extendList(l *List) {
	l.Import = ownerOfBoth(l.Import, p.owner)
	declared := len(l.Fields)
	p.listBlock(l)
	for _, f := range l.Fields[declared:] {
		if l.Pos.File == sessionFile && f.Number < netwire.FirstGameField {
			p.errorf(f.Pos, "in %s the numbers below %d are netcode's; give %s another", l.Name, netwire.FirstGameField, f.Name)
		}
	}
}
