// Package model resolves a schema into what a code generator needs to know.
//
// Each decision about the wire is made here, once: which container carries a field,
// in which [Encoding], within which [Bounds], what it is when absent, whether it is
// secret, and how many bits it takes in a packed type. The printer of a language
// reads the result, and decides only how that language spells it.
//
// A model has the imported declarations too. A printer writes code for each whose Import
// is nil, and refers to the others.
package model

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Protocol is a resolved schema.
type Protocol struct {
	Name    string
	Version int // 0 if the schema gives none
	Doc     string
	Text    string // the schema with its includes, in its own language

	Messages []*Message
	Lists    []*Struct
	Packed   []*Struct
	Kinds    []*Struct
	Enums    []*schema.Enum

	Calls     []*Call
	Constants []*schema.Constant
	Aliases   []*Alias
	Imports   []*schema.Import

	EntityKinds []*Kind     // Kinds again, with what replication needs, in order of number
	Fingerprint uint32      // of the kinds
	StandsAlone []dusk.Name // the messages that no batch may hold
}

// Symbols returns a field for each MSG_ constant, and then for each list's FIELD_ constants,
// in groups that aren't empty. The two directions of a message share a constant, as do the
// fields of lists in one group, and only the first of those is there.
func (p *Protocol) Symbols() (groups [][]*Field) {
	seen := map[string]bool{}
	add := func(fields []*Field) {
		var group []*Field
		for _, f := range fields {
			if !seen[f.Symbol] {
				group = append(group, f)
				seen[f.Symbol] = true
			}
		}
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	var messages []*Field
	for _, m := range p.Messages {
		messages = append(messages, &m.Field)
	}
	add(messages)
	for _, l := range p.Lists {
		add(l.Fields)
	}
	return groups
}

// An Alias is another name for a type.
type Alias struct {
	schema.Decl
	Type *Type
}

// A Call is a request that is answered. Both of its messages are among [Protocol.Messages].
type Call struct {
	schema.Decl
	Request, Reply *Message // entity variants, whose id pairs them
	Returns        *Type
	Fails          *Type // nil if it has no failure
}

// A Message is a top-level message, as one side or both send it.
type Message struct {
	Field
	From       schema.Direction
	Unreliable bool
	Traffic    schema.Traffic
	Call       *Call // that it is the request or the reply of, if any

	// Split says that the other side sends another type under the same name.
	Split bool
	// Example returns a small valid message of this type.
	Example func() dusk.Message
}

// SentBy reports whether one side may send m.
func (m *Message) SentBy(side schema.Direction) bool {
	return m.From == side || m.From == schema.Either
}

// Role returns what a session does with m: "plain", "batch", "request" or "reply".
func (m *Message) Role() string {
	switch {
	case m.Type.Encoding == Messages:
		return "batch"
	case m.Call == nil:
		return "plain"
	case m.Call.Request == m:
		return "request"
	}
	return "reply"
}

// A Struct is a list, a packed type or a kind: a row of fields that have names.
type Struct struct {
	schema.Decl
	Code   dusk.Type // of a packed type
	Plural string    // of a kind, if the schema gives one
	Fields []*Field

	// HasDefaults says that some field is other than zero when all are absent.
	HasDefaults bool
}

// A Field is a field of a [Struct], or what a [Message] has in common with one.
type Field struct {
	schema.Decl
	Number dusk.Name // 0 in a packed type or kind
	Symbol string    // MSG_CHAT or FIELD_PET_NAME; empty in a packed type or kind
	Type   *Type

	Optional bool
	Oneof    *Oneof
	Default  *schema.Value // nil if the schema gives none
	// MayBeMissing says that a packed type's payload may end before this field. Where that
	// type is nested in another, all its fields are there.
	MayBeMissing bool

	Secret      bool // the schema marks it
	HoldsSecret bool // it is marked, or something inside it is
}

// StartsNonZero reports whether f is anything but zero when it is absent.
func (f *Field) StartsNonZero() bool {
	if f.Default != nil {
		return *f.Default != schema.Value{}
	}
	return !f.Optional && f.Type.HasDefaults()
}

// A Oneof is optional fields of one list, of which a message has at most one.
type Oneof struct {
	Name   string
	Fields []*Field
}

// Resolve returns the model of s.
func Resolve(s *schema.Schema) *Protocol {
	r := resolver{
		messages: map[*schema.Field]*Message{},
		lists:    map[*schema.List]*Struct{},
		packed:   map[*schema.Packed]*Struct{},
	}
	p := &Protocol{Name: s.Name, Version: s.Version, Doc: s.Doc, Text: s.String(), Enums: s.Enums, Constants: s.Constants, Imports: s.Imports}

	// Types may refer to later ones, and lists in a circle, so all exist before any is filled.
	for _, l := range s.Lists {
		r.lists[l] = &Struct{Decl: l.Decl}
		p.Lists = append(p.Lists, r.lists[l])
	}
	for _, decl := range s.Packed {
		r.packed[decl] = &Struct{Decl: decl.Decl, Code: decl.Code}
		p.Packed = append(p.Packed, r.packed[decl])
	}
	for _, l := range s.Lists {
		r.lists[l].Fields = r.fields(l.Fields)
	}
	for _, decl := range s.Packed {
		r.packed[decl].Fields = r.packedFields(decl.Fields)
	}
	for _, k := range s.Kinds {
		p.Kinds = append(p.Kinds, &Struct{Decl: k.Decl, Plural: k.Plural, Fields: r.packedFields(k.Fields)})
	}
	for _, a := range s.Aliases {
		p.Aliases = append(p.Aliases, &Alias{a.Decl, r.resolveType(a.Type)})
	}
	for _, m := range s.Messages {
		r.messages[m] = r.message(s, m)
		p.Messages = append(p.Messages, r.messages[m])
	}
	for _, c := range s.Calls {
		p.Calls = append(p.Calls, r.call(c))
	}

	visited := map[*Struct]bool{}
	for _, each := range slices.Concat(p.Lists, p.Packed, p.Kinds) {
		findDefaults(each, visited)
	}
	p.resolveKinds(s)
	p.StandsAlone = namesThatStandAlone(s)
	return p
}

// A resolver knows what each message, list and packed type has become.
type resolver struct {
	messages map[*schema.Field]*Message
	lists    map[*schema.List]*Struct
	packed   map[*schema.Packed]*Struct
}

func (r resolver) message(s *schema.Schema, decl *schema.Field) *Message {
	client := s.Message(decl.Number, schema.FromClient)
	server := s.Message(decl.Number, schema.FromServer)
	m := &Message{
		Field:      *r.field(decl),
		From:       decl.From,
		Unreliable: decl.Unreliable,
		Traffic:    decl.Traffic,
		Split:      client != nil && server != nil && client != server,
		Example:    func() dusk.Message { return s.Example(decl) },
	}
	// Two messages of one name are told apart by their directions, which the code of a
	// file that has only one of them doesn't do. So a pair is imported whole, or not at all.
	if m.Split && client.Import != server.Import {
		m.Import = nil
	}
	return m
}

func (r resolver) call(decl *schema.Call) *Call {
	c := &Call{
		Decl:    decl.Decl,
		Request: r.messages[decl.Request],
		Reply:   r.messages[decl.Reply],
		Returns: r.resolveType(decl.Returns),
		Fails:   r.resolveType(decl.Fails),
	}
	c.Request.Call = c
	c.Reply.Call = c
	return c
}

func (r resolver) packedFields(decls []*schema.Field) []*Field {
	fields := r.fields(decls)
	for i, f := range fields {
		f.MayBeMissing = decls[i].MayBeMissing()
		f.Type.layOut(decls[i].Type)
	}
	return fields
}

func (r resolver) fields(decls []*schema.Field) (fields []*Field) {
	oneofs := map[string]*Oneof{}
	for _, decl := range decls {
		f := r.field(decl)
		fields = append(fields, f)
		if decl.Oneof == "" {
			continue
		}
		if oneofs[decl.Oneof] == nil {
			oneofs[decl.Oneof] = &Oneof{Name: decl.Oneof}
		}
		f.Oneof = oneofs[decl.Oneof]
		f.Oneof.Fields = append(f.Oneof.Fields, f)
	}
	return fields
}

func (r resolver) field(decl *schema.Field) *Field {
	return &Field{
		Decl:        decl.Decl,
		Number:      decl.Number,
		Symbol:      decl.Symbol,
		Type:        r.resolveType(decl.Type),
		Optional:    decl.Optional,
		Default:     decl.Default,
		Secret:      decl.Secret,
		HoldsSecret: decl.HoldsSecret(),
	}
}

// findDefaults sets HasDefaults, first in the structs that s always holds. Those
// form no circle: package schema refuses one.
func findDefaults(s *Struct, visited map[*Struct]bool) {
	if visited[s] {
		return
	}
	visited[s] = true
	for _, f := range s.Fields {
		if !f.Optional && f.Type.Struct != nil {
			findDefaults(f.Type.Struct, visited)
		}
	}
	s.HasDefaults = slices.ContainsFunc(s.Fields, (*Field).StartsNonZero)
}
