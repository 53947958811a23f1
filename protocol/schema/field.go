package schema

import (
	"math"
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
	Call       *Call     // that it is the request or the reply of, if any

	Traffic // of a message
	Sharing // in a kind

	envelope bool // a relay's message, or a field of rooms, whose fields are top-level messages again
}

// MayBeMissing reports whether a packed payload may end just before f, as an older
// peer's does. That holds for the fields of the outermost type alone.
func (f *Field) MayBeMissing() bool {
	return f.Default != nil || f.Optional || f.Type.Kind == KindRepeated
}

// Traffic is how a session sends a message, and how often it takes one.
type Traffic struct {
	Channel  uint8
	Priority int8    // -1 for bulk, 0 for normal and 1 for urgent
	Rate     float64 // how many a second, or 0 for no limit of its own
	Burst    int     // how many at once; at least 1 if there is a Rate
}

const maxChannel = 7

var priorityWords = []string{"bulk", "normal", "urgent"}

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
	inCall
	inList
	inPacked
	inKind
)

// attribute reads one of the words that may follow the type of f. A new attribute is
// a member of Field, a case here, and a term in attributeText. One that limits a type's
// values may also stand inside brackets, and belongs in constraint.go.
func (p *parser) attribute(f *Field, where place) {
	isMessage := where == inMessage || where == inCall
	switch {
	case where != inCall && p.constraint(f.Type):
	case where == inKind && p.at("secret"):
		p.fail(p.peek().pos, `the field of a kind can't be secret; "read owner" keeps it from other players`)
	case p.accept("secret"):
		f.Secret = true
	case !isMessage && p.accept("default"):
		// It is kept for resolveDefault, once the type is known.
		switch {
		case p.atLineEnd():
			p.unexpected("a value")
		case p.at("-"):
			p.defaults[f] = p.value("a value")
		default:
			p.defaults[f] = p.next()
		}
	case isMessage && p.traffic(f):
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
		p.laterValue(f.Type, "the smallest change that matters", func(t token) { f.Threshold = p.positive(t, "a threshold") })
	case where == inKind:
		p.unexpectedWord("range", "step", "varint", "max", "default", "interpolate", "threshold", "read", "write", "the end of the line")
	case where == inMessage:
		p.unexpectedWord("range", "max", "secret", "from", "unreliable", "channel", "priority", "rate", "the end of the line")
	case where == inCall:
		p.unexpectedWord("fails", "secret", "channel", "priority", "rate", "the end of the line")
	case where == inPacked:
		p.unexpectedWord("range", "step", "varint", "max", "default", "secret", "the end of the line")
	default:
		p.unexpectedWord("range", "max", "default", "secret", "the end of the line")
	}
}

// traffic reads an attribute of the message m's [Traffic], if one is next.
func (p *parser) traffic(m *Field) bool {
	switch {
	case p.accept("channel"):
		p.laterValue(m.Type, "the channel", func(t token) { m.Channel = uint8(p.loader.integer(t, &Type{Max: maxChannel})) })
	case p.accept("priority"):
		if i := slices.Index(priorityWords, p.peek().text); i >= 0 {
			m.Priority = int8(i - 1)
			p.next()
		} else {
			p.unexpectedWord(priorityWords...)
		}
	case p.accept("rate"):
		p.laterValue(m.Type, "how many a second", func(t token) {
			m.Rate = p.positive(t, "a rate")
			m.Burst = int(min(math.Ceil(m.Rate), math.MaxInt32))
		})
		if p.accept("burst") {
			p.laterValue(m.Type, "how many at once", func(t token) { m.Burst = p.count(t) })
		}
	case p.at("burst"):
		p.fail(p.peek().pos, `a burst follows its rate, as in "rate 2 burst 10"`)
	default:
		return false
	}
	return true
}

// attributeText returns f's attributes as they follow its type.
func (f *Field) attributeText() string {
	return textIf(f.Default != nil, " default %s", f.defaultText()) +
		textIf(f.Secret, " secret") +
		textIf(f.From != Either, " from %v", f.From) +
		textIf(f.Unreliable, " unreliable") +
		textIf(f.Channel != 0, " channel %d", f.Channel) +
		textIf(f.Priority != 0, " priority %s", priorityWords[f.Priority+1]) +
		textIf(f.Rate != 0, " rate %v burst %d", f.Rate, f.Burst) +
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
