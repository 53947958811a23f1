package schema

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Field is a message of the protocol, or a field of a list, packed type or kind.
type Field struct {
	Decl
	Number dusk.Name // 0 in a packed type or kind
	Symbol string    // MSG_CHAT or FIELD_PET_NAME; empty in a packed type or kind
	Type   *Type
	Secret bool

	Optional bool   // absent differs from zero; true for each member of a oneof
	Oneof    string // the name of the oneof that it belongs to, if any
	Default  *Value // nil if there is none

	From       Direction // of a message
	Unreliable bool      // a message that may be lost

	Sharing // in a kind

	envelope bool // a relay's message whose fields are top-level messages again
}

// A Value is a default. Its field's type says which part counts: Int for
// integers, enums, bools (0 or 1) and durations, and so on.
type Value struct {
	Int   int64
	Float float64
	Text  string
}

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

// A place is where a [Field] is declared, which decides the attributes that it takes.
type place uint8

const (
	inMessage place = iota
	inList
	inPacked
	inKind
)

// attribute reads one of the words that may follow the type of f. A new attribute is
// a member of Field, a case here, and a term in attributeText. One that limits a type's
// values may also stand inside brackets, and belongs in constraint.go.
func (p *parser) attribute(f *Field, where place) {
	switch {
	case p.constraint(f.Type):
	case where == inKind && p.at("secret"):
		p.fail(p.peek().pos, `the field of a kind can't be secret; "read owner" keeps it from other players`)
	case p.accept("secret"):
		f.Secret = true
	case where != inMessage && p.accept("default"):
		if p.atLineEnd() {
			p.unexpected("a value")
		} else {
			p.defaults[f] = p.next() // for resolveDefault, once the type is known
		}
	case where == inMessage && p.accept("unreliable"):
		f.Unreliable = true
	case where == inMessage && p.accept("from"):
		f.From = FromClient
		if !p.accept("client") {
			p.expect("server", ` or "client"`)
			f.From = FromServer
		}
	case where == inKind && p.accept("write"):
		f.Write = p.access(ByOwner, ByAnyone)
	case where == inKind && p.accept("read"):
		if !p.accept("anyone") {
			p.expect("owner", ` or "anyone"`)
			f.Private = true
		}
	case where == inKind && p.accept("interpolate"):
		f.Interpolation = Linear
		if p.accept("angle") {
			f.Interpolation = Angular
		}
	case where == inKind && p.accept("threshold"):
		t := p.take(number, "the smallest change that matters")
		if p.failed {
			return
		}
		f.Threshold = p.float(t, KindDouble)
		if f.Threshold <= 0 {
			p.fail(t.pos, "a threshold is above zero")
		}
	case where == inKind:
		p.unexpected("range, step, max, default, interpolate, threshold, read, write or the end of the line")
	case where == inMessage:
		p.unexpected("range, max, secret, from, unreliable or the end of the line")
	default:
		p.unexpected("range, step, max, default, secret or the end of the line")
	}
}

// attributeText returns f's attributes as they follow its type.
func (f *Field) attributeText() string {
	return textIf(f.Default != nil, " default %s", f.defaultText()) +
		textIf(f.Secret, " secret") +
		textIf(f.From != Either, " from %v", f.From) +
		textIf(f.Unreliable, " unreliable") +
		textIf(f.Interpolation != Stepped, " interpolate") +
		textIf(f.Interpolation == Angular, " angle") +
		textIf(f.Threshold != 0, " threshold %v", f.Threshold) +
		textIf(f.Private, " read owner") +
		textIf(f.Write != ByAuthority, " write %v", f.Write)
}

// indexOfField returns the index of the first field that has this name, or -1.
func indexOfField(fields []*Field, name string) int {
	return slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name })
}
