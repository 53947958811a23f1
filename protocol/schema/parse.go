package schema

import (
	"cmp"
	"math"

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
	s := p.schema
	switch {
	case p.accept("protocol"):
		p.protocol()
	case p.accept("import"):
		p.fileLine("import")
	case p.accept("include"):
		p.fileLine("include")
	case p.accept("const"):
		p.constant()
	case p.accept("type"):
		p.alias()
	case p.accept("extend"):
		p.extend()
	case p.accept("enum"):
		p.enum()
	case p.accept("list"):
		p.list()
	case p.accept("packed"):
		p.packed()
	case p.accept("kind"):
		p.entityKind()
	case p.accept("message"):
		p.message()
	case p.accept("call"):
		p.call()
	case p.accept("reserved"):
		p.reserve(&s.Reserved, KindLong, Span{0, math.MaxUint8})
	default:
		p.unexpectedDeclaration()
	}
}

func (p *parser) protocol() {
	d := p.decl("protocol")
	var version int64
	if p.accept("version") {
		version = p.integer("the version", 1, math.MaxInt32)
	}
	switch s := p.schema; {
	case p.owner != nil && p.owner.path == d.Pos.File:
		p.owner.Name = d.Name
	case len(p.chain) > 1: // the including file names the protocol
	case s.Name != "":
		p.fail(d.Pos, "the protocol has a name already; remove this line")
	default:
		s.Name = d.Name
		s.Doc = d.Doc
		s.Version = int(version)
	}
}

func (p *parser) message() {
	m := p.nameAndNumber("message")
	p.typeAndAttributes(m, inMessage, camelCase(m.Name))
	if p.failed {
		return
	}
	m.Symbol = symbolOf("msg", m.Name)
	p.schema.Messages = append(p.schema.Messages, m)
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
	p.enumBlock(e)
}

func (p *parser) enumBlock(e *Enum) {
	values := (&Type{Kind: e.Base, Min: kinds[e.Base].min, Max: kinds[e.Base].max}).values()
	p.block(func() {
		if p.keyword("reserved") {
			p.reserve(&e.Reserved, e.Base, values)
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
	p.listBlock(l)
}

func (p *parser) listBlock(l *List) {
	field := func(oneof string) {
		p.refuseProtobufField()
		f := p.nameAndNumber("field")
		p.typeAndAttributes(f, inList, l.Name+camelCase(f.Name))
		if !p.failed {
			f.Symbol = symbolOf("field", cmp.Or(l.group, l.Name), f.Name)
			f.Oneof = oneof
			f.Optional = f.Optional || oneof != ""
			l.Fields = append(l.Fields, f)
		}
	}
	oneofs := map[string]bool{}
	for _, f := range l.Fields {
		oneofs[f.Oneof] = true
	}
	p.block(func() {
		switch {
		case p.keyword("reserved"):
			p.reserve(&l.Reserved, KindLong, Span{0, math.MaxUint8})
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

// unnumberedFields reads the block of a packed type or a kind, where a line is NAME TYPE.
func (p *parser) unnumberedFields(owner string, where place) (fields []*Field) {
	p.block(func() {
		f := &Field{Decl: p.decl("field")}
		if p.at("=") {
			p.fail(p.peek().pos, "the fields of a %s have no numbers; write NAME TYPE", owner)
		}
		p.typeAndAttributes(f, where, "")
		if !p.failed {
			fields = append(fields, f)
		}
	})
	return fields
}

// nameAndNumber reads NAME = NUMBER, for a message, a call or the field of a list.
func (p *parser) nameAndNumber(what string) *Field {
	f := &Field{Decl: p.decl(what)}
	if what == "message" {
		p.refuseProtobufMessage(f.Name)
	}
	p.expect("=", " and a number")
	f.Number = dusk.Name(p.integer("the number", 0, math.MaxUint8))
	return f
}

// typeAndAttributes reads the rest of f's line. See [parser.typ] for listName.
func (p *parser) typeAndAttributes(f *Field, where place, listName string) {
	if p.at("optional") && where == inMessage {
		p.fail(p.peek().pos, "only a field can be optional")
	}
	f.Optional = p.accept("optional")
	f.Type = p.typ(0, listName)
	p.distinctWords(func() { p.attribute(f, where) })
	if p.at("[") && where == inList {
		p.fail(p.peek().pos, `attributes follow the type without brackets, as in "int range 0 10 default 5"`)
	}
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

// reserve reads a list such as 5, 6, 10 to 20, and adds it to spans.
func (p *parser) reserve(spans *[]Span, k Kind, allowed Span) {
	for more := true; more; more = p.accept(",") {
		first := p.integerOf(k, "a reserved number", allowed)
		last := first
		if p.accept("to") {
			last = p.integerOf(k, "the last reserved number", Span{first, allowed.Last})
		}
		if !p.failed {
			*spans = append(*spans, Span{first, last})
		}
	}
}
