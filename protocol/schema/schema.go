// Package schema reads the .dusk language, in which a team writes its protocol
// down once, and puts the result to use: it names messages and finds their
// secrets ([Scope]), checks them ([Schema.Validate]), and says whether a new
// version of the protocol breaks the old ([Compare]).
//
// A schema is optional. It changes nothing on the wire.
//
// A [Schema] comes from [Load] or [Parse], or from a generated package. It and
// all that it points to are read-only, and so safe to share between goroutines.
package schema

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Schema is a protocol: the declarations of one file and of those that it includes
// or imports.
type Schema struct {
	Name    string
	Version int // 0 if the file gives none
	Doc     string

	// Messages has two entries for a name whose container differs by direction.
	Messages []*Field
	Reserved []Span // names that no message may have
	Lists    []*List
	Enums    []*Enum
	Packed   []*Packed
	Kinds    []*EntityKind

	Calls     []*Call // each is two of Messages
	Constants []*Constant
	Aliases   []*Alias
	Imports   []*Import // the indirect too, each after those that it imports

	byName     [256][2]*Field // from the client, and from the server
	symbols    map[string]int64
	hasSession bool // it has read session.dusk, or is the printed form of a schema that does
}

// A Decl is what everything that a schema names has.
type Decl struct {
	Name string // as written
	Doc  string // the comment above it, and at the end of its line
	Pos  Position

	// Import is the file whose generated code has this declaration, or nil if it is the
	// schema's own. An extended type, and any that holds one, belongs to who extends it.
	Import *Import
}

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// A Span is the numbers from First to Last.
type Span struct{ First, Last int64 }

// A List is a list whose fields are told apart by their names.
type List struct {
	Decl
	Fields   []*Field
	Reserved []Span

	group string      // the middle of its FIELD_ constants, if not its own name
	index [256]uint16 // 1 + the index in Fields, or 0
	steps []step      // one for each of Fields

	inPlace bool // it was declared where it is used, and named after that place
	isReply bool // a call implies it
}

// Field returns the field that has this number, or nil.
func (l *List) Field(number dusk.Name) *Field {
	if i := l.index[number]; i > 0 {
		return l.Fields[i-1]
	}
	return nil
}

// An Enum names some values of an integer. It is open: other values are kept.
type Enum struct {
	Decl
	Base     Kind
	Values   []*EnumValue
	Reserved []Span

	byNumber map[int64]*EnumValue
}

// An EnumValue is one named value.
type EnumValue struct {
	Decl
	Number int64
	Symbol string // TEAM_RED
}

// Value returns the value that has this number, or nil.
func (e *Enum) Value(number int64) *EnumValue { return e.byNumber[number] }

// A Packed is a custom type whose fields are bits, in order and without tags.
type Packed struct {
	Decl
	Code   dusk.Type
	Fields []*Field

	extent extent
}

// An EntityKind declares entities that package replica keeps in step. Its fields
// are those of a packed type, known by their places.
type EntityKind struct {
	Decl
	Number uint8
	Fields []*Field
	Plural string // what generated code calls a collection of them, or "" for the regular plural

	// At is the fields that hold x, y and perhaps a layer. An entity of a kind
	// that has none is in range of every viewer.
	At []*Field
	// AtComponent says for each of At which component of a vector it is, or is 0.
	AtComponent []int

	Create, Destroy Access
	Priority        int // a waiting change of priority 2 moves up the send queue twice as fast as one of 1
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

// A Direction says who sends a message.
type Direction uint8

// The directions.
const (
	Either Direction = iota // a message goes both ways, or its sender isn't known
	FromClient
	FromServer
)

// String returns "client", "server" or "either".
func (d Direction) String() string {
	switch d {
	case FromClient:
		return "client"
	case FromServer:
		return "server"
	}
	return "either"
}

// includes reports whether d allows the sender at this index of Schema.byName.
func (d Direction) includes(side int) bool { return d == Either || int(d) == side+1 }

// Message returns the message that has this name when from sends it, or nil.
// For [Either] it prefers the client's. A schema with kinds has the three messages
// of package replica too, without declaring them.
func (s *Schema) Message(name dusk.Name, from Direction) *Field {
	for side, m := range s.byName[name] {
		if m != nil && from.includes(side) {
			return m
		}
	}
	return s.implied(func(m *Field) bool { return m.Number == name && s.byName[name] == [2]*Field{} })
}

// Lookup returns the value of a constant: MSG_CHAT, FIELD_PET_NAME or TEAM_RED.
// It knows the messages that a [Scope] names without their being declared: a
// relay's, and those of package replica. A nil Schema has none.
func (s *Schema) Lookup(symbol string) (value int64, ok bool) {
	if s == nil {
		return 0, false
	}
	if value, ok := s.symbols[symbol]; ok {
		return value, true
	}
	name, ok := s.netcodeName(symbol)
	return int64(name), ok
}
