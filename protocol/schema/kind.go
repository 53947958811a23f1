package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Limits that let an entity's changes be one 64-bit mask, and fit a message.
const (
	maxKindFields = 63
	maxKindLength = math.MaxUint16
)

// An EntityKind declares entities that package replica keeps in step. Its fields
// are those of a packed type, known by their places.
type EntityKind struct {
	Decl
	Number uint8
	Fields []*Field

	// At is the fields that hold x, y and perhaps a layer. An entity of a kind
	// that has none is in range of every viewer.
	At []*Field

	Create, Destroy Access
	Priority        int // how many times faster than 1 it nears the front of a queue
}

// An Access says who besides the authority may do something to an entity.
type Access uint8

// The levels of access, each wider than the last.
const (
	ByAuthority Access = iota
	ByOwner
	ByAnyone
)

// String returns "authority", "owner" or "anyone".
func (a Access) String() string { return [...]string{"authority", "owner", "anyone"}[min(a, ByAnyone)] }

// An Interpolation says what a mirror shows between two values of a field.
type Interpolation uint8

// The interpolations.
const (
	Stepped Interpolation = iota // the earlier value
	Linear                       // a value on the line between them
	Angular                      // likewise, the short way round a range whose ends meet
)

// Sharing is what only the field of an [EntityKind] has.
type Sharing struct {
	Write         Access
	Private       bool // only the owner reads it
	Interpolation Interpolation
	Threshold     float64 // a smaller change is not sent for its own sake
}

func (p *parser) entityKind() {
	k := &EntityKind{Decl: p.decl("kind"), Priority: 1}
	p.expect("=", " and a number")
	k.Number = uint8(p.integer("the number", 0, math.MaxUint8))
	var at []token
	for given := map[string]bool{}; !p.failed && p.peek().kind == word; {
		if t := p.peek(); given[t.text] {
			p.fail(t.pos, "%s is given twice; remove one", t.text)
		}
		switch given[p.peek().text] = true; {
		case p.accept("at"):
			at = append(at, p.take(word, "the field that holds x"))
			p.expect(",", " and the field that holds y")
			if at = append(at, p.take(word, "the field that holds y")); p.accept(",") {
				at = append(at, p.take(word, "the field that holds the layer"))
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
	}
	if !p.failed {
		p.schema.Kinds = append(p.schema.Kinds, k)
	}
	errs := len(p.errs)
	p.block(func() {
		f := &Field{Decl: p.decl("field")}
		if p.at("=") {
			p.fail(p.peek().pos, "the fields of a kind have no numbers; write NAME TYPE")
		}
		if p.typeAndAttributes(f, "kind"); !p.failed {
			k.Fields = append(k.Fields, f)
		}
	})
	for _, name := range at {
		i := slices.IndexFunc(k.Fields, func(f *Field) bool { return f.Name == name.text })
		if i >= 0 {
			k.At = append(k.At, k.Fields[i])
		} else if !p.failed && len(p.errs) == errs { // or else its line was wrong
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

// sharing reads an attribute of a kind's field, if one is next.
func (p *parser) sharing(s *Sharing) bool {
	switch {
	case p.at("secret"):
		p.fail(p.peek().pos, `the field of a kind can't be secret; "read owner" keeps it from other players`)
	case p.accept("write"):
		s.Write = p.access(ByOwner, ByAnyone)
	case p.accept("read"):
		if s.Private = !p.accept("anyone"); s.Private {
			p.expect("owner", ` or "anyone"`)
		}
	case p.accept("interpolate"):
		if s.Interpolation = Linear; p.accept("angle") {
			s.Interpolation = Angular
		}
	case p.accept("threshold"):
		if t := p.take(number, "the smallest change that matters"); !p.failed {
			if s.Threshold = p.float(t, KindDouble); s.Threshold <= 0 {
				p.fail(t.pos, "a threshold is above zero")
			}
		}
	default:
		return false
	}
	return true
}

// checkKinds refuses what a kind can't be, once types are resolved.
func (l *loader) checkKinds(types map[string]Type) {
	numbers, names := map[uint8]*EntityKind{}, map[string]Position{}
	for _, k := range l.schema.Kinds {
		if other := numbers[k.Number]; other != nil {
			l.taken(k.Decl, int64(k.Number), other.Decl)
		}
		if t, ok := types[k.Name]; ok {
			names[k.Name] = t.pos
		}
		if first, ok := names[k.Name]; ok {
			l.errorf(k.Pos, "%s is declared at %v too; rename one", k.Name, first)
		}
		numbers[k.Number], names[k.Name] = k, k.Pos
		if len(k.Fields) > maxKindFields {
			l.errorf(k.Fields[maxKindFields].Pos, "a kind has at most %d fields; split %s in two", maxKindFields, k.Name)
			continue
		}
		for i, f := range k.Fields {
			if slices.ContainsFunc(k.Fields[:i], func(other *Field) bool { return other.Name == f.Name }) {
				l.errorf(f.Pos, "%s has a field %s already; rename one", k.Name, f.Name)
			}
			if f.Type.Kind != unresolved {
				l.checkKindField(f, slices.Index(k.At, f))
				l.resolveDefault(f)
			}
		}
	}
}

// checkKindField checks f, which holds this axis of a position, or -1.
func (l *loader) checkKindField(f *Field, axis int) {
	t := f.Type
	quantity := t.Kind.Bits() > 0 && t.Enum == nil
	switch k := t.Kind; {
	case t.Entity || k.Bits() == 0 && k != KindBool && k != KindString && k != KindBytes:
		l.errorf(t.pos, "the field of a kind is a bool, number, enum, duration, string or bytes; make this one a kind of its own")
	case k.IsFloat() && t.Ranged != (t.Step != 0):
		l.errorf(t.pos, "a %v in a kind has both a range and a step, or neither", k)
	case (k == KindString || k == KindBytes) && (t.MaxLen == 0 || t.MaxLen > maxKindLength):
		l.errorf(t.pos, "an entity has to fit in an update; give %s a max of up to %d", f.Name, maxKindLength)
	case !quantity && (f.Interpolation != Stepped || f.Threshold != 0):
		l.errorf(t.pos, "only a number has interpolate or threshold; remove it")
	case f.Interpolation == Angular && !t.Ranged:
		l.errorf(t.pos, "an angle wraps around its range; give %s one", f.Name)
	case f.Private && f.Write == ByAnyone:
		l.errorf(t.pos, `only those who read a field may write it; change "write anyone" to "write owner"`)
	case axis == 2 && !k.IsInteger():
		l.errorf(t.pos, "%s is the layer of a position, so it is an integer or an enum", f.Name)
	case (axis == 0 || axis == 1) && !quantity:
		l.errorf(t.pos, "%s is part of a position, so it is a number", f.Name)
	default:
		l.checkPackedType(t)
	}
}

// format writes k in the .dusk language.
func (k *EntityKind) format(b *strings.Builder) {
	var at []string
	for _, f := range k.At {
		at = append(at, f.Name)
	}
	fmt.Fprintf(b, "kind %s = %d%s%s%s%s {\n", k.Name, k.Number, when(at != nil, " at %s", strings.Join(at, ", ")),
		when(k.Create != ByAuthority, " create %v", k.Create), when(k.Destroy != ByAuthority, " destroy %v", k.Destroy),
		when(k.Priority != 1, " priority %d", k.Priority))
	for _, f := range k.Fields {
		fmt.Fprintf(b, "  %s %s%s%s%s%s%s\n", f.Name, f.describe(),
			when(f.Interpolation != Stepped, " interpolate"), when(f.Interpolation == Angular, " angle"),
			when(f.Threshold != 0, " threshold %v", f.Threshold), when(f.Private, " read owner"),
			when(f.Write != ByAuthority, " write %v", f.Write))
	}
	b.WriteString("}\n")
}
