package schema

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

func (p *parser) file() {
	p.lines(p.declaration)
	for p.peek().kind != endOfFile {
		brace := p.next()
		p.errorf(brace.pos, `this "}" closes nothing; remove it`)
		p.lines(p.declaration)
	}
	if len(p.chain) == 1 && p.schema.Name == "" && len(p.errs) == 0 {
		p.errorf(Position{p.chain[0], 1, 1}, `start the file with "protocol NAME version 1"`)
	}
}

func (p *parser) declaration() {
	s := &p.schema
	switch {
	case p.accept("protocol"):
		p.protocol()
	case p.accept("include"):
		p.includeLine()
	case p.accept("enum"):
		p.enum()
	case p.accept("list"):
		p.list()
	case p.accept("packed"):
		p.packed()
	case p.accept("kind"):
		p.entityKind()
	case p.accept("message"):
		m := p.numberedField("message", inMessage)
		if !p.failed {
			m.Symbol = symbolOf("msg", m.Name)
			s.Messages = append(s.Messages, m)
		}
	case p.accept("reserved"):
		s.Reserved = append(s.Reserved, p.spans(KindLong, Span{0, math.MaxUint8})...)
	default:
		p.unexpected("protocol, include, enum, list, packed, kind, message or reserved")
	}
}

func (p *parser) protocol() {
	d := p.decl("protocol")
	var version int64
	if p.accept("version") {
		version = p.integer("the version", 1, math.MaxInt32)
	}
	switch s := &p.schema; {
	case len(p.chain) > 1: // the including file names the protocol
	case s.Name != "":
		p.fail(d.Pos, "the protocol has a name already; remove this line")
	default:
		s.Name = d.Name
		s.Doc = d.Doc
		s.Version = int(version)
	}
}

func (p *parser) includeLine() {
	t := p.peek()
	name, err := strconv.Unquote(t.text)
	if t.kind == word {
		name = t.text
	} else if t.kind != quoted || err != nil {
		p.unexpected(`a name, or a file in quotes`)
		return
	}
	p.next()
	if p.at(".") {
		p.fail(t.pos, "leave out the extension, or put the file's name in quotes")
		return
	}
	p.include(t.pos, name)
}

func (p *parser) enum() {
	e := &Enum{Decl: p.decl("enum"), Base: KindInt}
	if p.accept(":") {
		t := p.take(word, "an integer type")
		if base, ok := builtIn(t.text); ok && base.IsInteger() {
			e.Base = base
		} else {
			p.fail(t.pos, "an enum is a byte, short, int, long, ubyte, ushort, uint or ulong")
		}
	}
	p.schema.Enums = append(p.schema.Enums, e)
	values := (&Type{Kind: e.Base, Min: kinds[e.Base].min, Max: kinds[e.Base].max}).values()
	p.block(func() {
		if p.keyword("reserved") {
			e.Reserved = append(e.Reserved, p.spans(e.Base, values)...)
			return
		}
		v := &EnumValue{Decl: p.decl("value")}
		p.expect("=", " and a number")
		v.Number = p.integerOf(e.Base, "the value", values)
		if !p.failed {
			v.Symbol = symbolOf(e.Name, v.Name)
			e.Values = append(e.Values, v)
		}
	})
}

func (p *parser) list() {
	l := &List{Decl: p.decl("list")}
	if p.accept("in") {
		l.group = p.decl("group").Name
	}
	p.schema.Lists = append(p.schema.Lists, l)
	field := func(oneof string) {
		f := p.numberedField("field", inList)
		if !p.failed {
			f.Symbol = symbolOf("field", cmp.Or(l.group, l.Name), f.Name)
			f.Oneof = oneof
			f.Optional = f.Optional || oneof != ""
			l.Fields = append(l.Fields, f)
		}
	}
	oneofs := map[string]bool{}
	p.block(func() {
		switch {
		case p.keyword("reserved"):
			l.Reserved = append(l.Reserved, p.spans(KindLong, Span{0, math.MaxUint8})...)
		case p.keyword("oneof"):
			d := p.decl("oneof")
			if oneofs[d.Name] {
				p.fail(d.Pos, "%s has a oneof %s already; rename one", l.Name, d.Name)
			}
			oneofs[d.Name] = true
			p.block(func() { field(d.Name) })
		default:
			field("")
		}
	})
}

func (p *parser) packed() {
	t := &Packed{Decl: p.decl("packed type")}
	p.expect("=", " and a type code")
	t.Code = dusk.Type(p.integer("the type code", scan.FirstCustom, scan.LastCustom))
	p.schema.Packed = append(p.schema.Packed, t)
	t.Fields = p.unnumberedFields("packed type", inPacked)
}

func (p *parser) entityKind() {
	k := &EntityKind{Decl: p.decl("kind"), Priority: 1}
	p.expect("=", " and a number")
	k.Number = uint8(p.integer("the number", 0, math.MaxUint8))
	var position []token
	p.distinctWords(func() {
		switch {
		case p.accept("at"):
			position = append(position, p.take(word, "the field that holds x"))
			p.expect(",", " and the field that holds y")
			position = append(position, p.take(word, "the field that holds y"))
			if p.accept(",") {
				position = append(position, p.take(word, "the field that holds the layer"))
			}
		case p.accept("create"):
			k.Create = p.access(ByAnyone)
		case p.accept("destroy"):
			k.Destroy = p.access(ByOwner, ByAnyone)
		case p.accept("priority"):
			k.Priority = int(p.integer("the priority", 1, 1000))
		default:
			p.unexpected(`at, create, destroy, priority or "{"`)
		}
	})
	if !p.failed {
		p.schema.Kinds = append(p.schema.Kinds, k)
	}
	errsBefore := len(p.errs)
	k.Fields = p.unnumberedFields("kind", inKind)
	for _, name := range position {
		if i := indexOfField(k.Fields, name.text); i >= 0 {
			k.At = append(k.At, k.Fields[i])
		} else if !p.failed && len(p.errs) == errsBefore { // otherwise the field's own line may be what is wrong
			p.fail(name.pos, "%s has no field %s; declare it", k.Name, name.text)
		}
	}
}

// access reads "authority" or one of others.
func (p *parser) access(others ...Access) Access {
	var words []string
	for _, a := range append(others, ByAuthority) {
		if p.accept(a.String()) {
			return a
		}
		words = append(words, a.String())
	}
	p.unexpected(strings.Join(words, " or "))
	return ByAuthority
}

// unnumberedFields reads the block of a packed type or a kind, where a line is NAME TYPE.
func (p *parser) unnumberedFields(owner string, where place) (fields []*Field) {
	p.block(func() {
		f := &Field{Decl: p.decl("field")}
		if p.at("=") {
			p.fail(p.peek().pos, "the fields of a %s have no numbers; write NAME TYPE", owner)
		}
		p.typeAndAttributes(f, where)
		if !p.failed {
			fields = append(fields, f)
		}
	})
	return fields
}

// numberedField reads NAME = NUMBER TYPE and what follows, for a message or a list.
func (p *parser) numberedField(what string, where place) *Field {
	f := &Field{Decl: p.decl(what)}
	p.expect("=", " and a number")
	f.Number = dusk.Name(p.integer("the number", 0, math.MaxUint8))
	p.typeAndAttributes(f, where)
	return f
}

func (p *parser) typeAndAttributes(f *Field, where place) {
	if p.at("optional") && where != inList {
		p.fail(p.peek().pos, "only the field of a list can be optional")
	}
	f.Optional = p.accept("optional")
	f.Type = p.typ(0)
	p.distinctWords(func() { p.attribute(f, where) })
}

// distinctWords calls read for as long as a word is next, and refuses a word that comes twice.
func (p *parser) distinctWords(read func()) {
	given := map[string]bool{}
	for !p.failed && p.peek().kind == word {
		t := p.peek()
		if given[t.text] {
			p.fail(t.pos, "%s is given twice; remove one", t.text)
		}
		given[t.text] = true
		read()
	}
}

// spans reads a list such as 5, 6, 10 to 20.
func (p *parser) spans(k Kind, allowed Span) (spans []Span) {
	for more := true; more; more = p.accept(",") {
		first := p.integerOf(k, "a reserved number", allowed)
		last := first
		if p.accept("to") {
			last = p.integerOf(k, "the last reserved number", Span{first, allowed.Last})
		}
		if !p.failed {
			spans = append(spans, Span{first, last})
		}
	}
	return spans
}
