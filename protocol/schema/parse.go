package schema

import (
	"cmp"
	"math"
	"strconv"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

func (p *parser) file() {
	for p.lines(p.declaration); p.peek().kind != endOfFile; p.lines(p.declaration) {
		p.errorf(p.next().pos, `this "}" closes nothing; remove it`)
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
		if m := p.field("message"); !p.failed {
			m.Symbol = symbolOf("msg", m.Name)
			s.Messages = append(s.Messages, m)
		}
	case p.accept("reserved"):
		s.Reserved = append(s.Reserved, p.spans(0, math.MaxUint8)...)
	default:
		p.unexpected("protocol, include, enum, list, packed, kind, message or reserved")
	}
}

func (p *parser) protocol() {
	d, version := p.decl("protocol"), int64(0)
	if p.accept("version") {
		version = p.integer("the version", 1, math.MaxInt32)
	}
	switch s := &p.schema; {
	case len(p.chain) > 1: // the including file names the protocol
	case s.Name != "":
		p.fail(d.Pos, "the protocol has a name already; remove this line")
	default:
		s.Name, s.Doc, s.Version = d.Name, d.Doc, int(version)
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
	if p.next(); p.at(".") {
		p.fail(t.pos, "leave out the extension, or put the file's name in quotes")
		return
	}
	p.include(t.pos, name)
}

func (p *parser) enum() {
	e := &Enum{Decl: p.decl("enum"), Base: KindInt}
	if p.accept(":") {
		t := p.take(word, "an integer type")
		if base, ok := builtIn(t.text); ok && base.IsInteger() && base != KindUlong {
			e.Base = base
		} else {
			p.fail(t.pos, "an enum is a byte, short, int, long, ubyte, ushort or uint")
		}
	}
	p.schema.Enums = append(p.schema.Enums, e)
	lo, hi := kinds[e.Base].min, kinds[e.Base].max
	p.block(func() {
		if p.keyword("reserved") {
			e.Reserved = append(e.Reserved, p.spans(lo, hi)...)
			return
		}
		v := &EnumValue{Decl: p.decl("value")}
		p.expect("=", " and a number")
		if v.Number = p.integer("the value", lo, hi); !p.failed {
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
		if f := p.field("field"); !p.failed {
			f.Symbol = symbolOf("field", cmp.Or(l.group, l.Name), f.Name)
			f.Oneof, f.Optional = oneof, f.Optional || oneof != ""
			l.Fields = append(l.Fields, f)
		}
	}
	oneofs := map[string]bool{}
	p.block(func() {
		switch {
		case p.keyword("reserved"):
			l.Reserved = append(l.Reserved, p.spans(0, math.MaxUint8)...)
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
	p.block(func() {
		f := &Field{Decl: p.decl("field")}
		if p.at("=") {
			p.fail(p.peek().pos, "the fields of a packed type have no numbers; write NAME TYPE")
		}
		if p.typeAndAttributes(f, "packed"); !p.failed {
			t.Fields = append(t.Fields, f)
		}
	})
}

// field reads NAME = NUMBER TYPE and what follows, for a message or a field.
func (p *parser) field(what string) *Field {
	f := &Field{Decl: p.decl(what)}
	p.expect("=", " and a number")
	f.Number = dusk.Name(p.integer("the number", 0, math.MaxUint8))
	p.typeAndAttributes(f, what)
	return f
}

func (p *parser) typeAndAttributes(f *Field, what string) {
	if p.at("optional") && what != "field" {
		p.fail(p.peek().pos, "only the field of a list can be optional")
	}
	f.Optional = p.accept("optional")
	f.Type = p.typ(0)
	for given := map[string]bool{}; !p.failed && p.peek().kind == word; {
		t := p.peek()
		if given[t.text] {
			p.fail(t.pos, "%s is given twice; remove one", t.text)
		}
		given[t.text] = true
		switch {
		case p.constraint(f.Type):
		case what == "kind" && p.sharing(&f.Sharing):
		case p.accept("secret"):
			f.Secret = true
		case what != "message" && p.accept("default"):
			if p.atLineEnd() {
				p.unexpected("a value")
			} else {
				p.defaults[f] = p.next()
			}
		case what == "message" && p.accept("unreliable"):
			f.Unreliable = true
		case what == "message" && p.accept("from"):
			if f.From = FromClient; !p.accept("client") {
				f.From = FromServer
				p.expect("server", ` or "client"`)
			}
		case what == "kind":
			p.unexpected("range, step, max, default, interpolate, threshold, read, write or the end of the line")
		case what == "message":
			p.unexpected("range, max, secret, from, unreliable or the end of the line")
		default:
			p.unexpected("range, step, max, default, secret or the end of the line")
		}
	}
}

// spans reads a list such as 5, 6, 10 to 20.
func (p *parser) spans(lo, hi int64) (spans []Span) {
	for more := true; more; more = p.accept(",") {
		first := p.integer("a reserved number", lo, hi)
		last := first
		if p.accept("to") {
			last = p.integer("the last reserved number", first, hi)
		}
		if !p.failed {
			spans = append(spans, Span{first, last})
		}
	}
	return spans
}
