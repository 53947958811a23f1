// Package describe writes a resolved schema as JSON, for tools in any language.
//
// The types here are that JSON's shape. What is empty or false is left out, and a 64-bit
// integer is a string, as in the JSON of generated structs.
package describe

import (
	"encoding/json"
	"io"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Write writes s to w.
func Write(w io.Writer, s *schema.Schema) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(protocol{
		Protocol:  s.Name,
		Version:   s.Version,
		Doc:       s.Doc,
		Imports:   each(s.Imports, newImport),
		Constants: each(s.Constants, newConstant),
		Aliases:   each(s.Aliases, newAlias),
		Enums:     each(s.Enums, newEnum),
		Lists:     each(s.Lists, newList),
		Packed:    each(s.Packed, newPacked),
		Kinds:     each(s.Kinds, newKind),
		Messages:  each(s.Messages, newMessage),
		Calls:     each(s.Calls, newCall),
		Reserved:  spans(schema.KindUbyte, s.Reserved),
	})
}

func each[From, To any](declarations []From, describe func(From) To) (described []To) {
	for _, d := range declarations {
		described = append(described, describe(d))
	}
	return described
}

type protocol struct {
	Protocol  string     `json:"protocol"`
	Version   int        `json:"version,omitzero"`
	Doc       string     `json:"doc,omitzero"`
	Imports   []imported `json:"imports,omitzero"`
	Constants []constant `json:"constants,omitzero"`
	Aliases   []alias    `json:"aliases,omitzero"`
	Enums     []enum     `json:"enums,omitzero"`
	Lists     []list     `json:"lists,omitzero"`
	Packed    []packed   `json:"packed,omitzero"`
	Kinds     []kind     `json:"kinds,omitzero"`
	Messages  []message  `json:"messages,omitzero"`
	Calls     []call     `json:"calls,omitzero"`
	Reserved  []span     `json:"reserved,omitzero"`
}

type declaration struct {
	Name   string `json:"name"`
	Doc    string `json:"doc,omitzero"`
	Place  string `json:"place"`
	Import string `json:"import,omitzero"` // the protocol whose generated code has it
}

func newDeclaration(d schema.Decl) declaration {
	described := declaration{Name: d.Name, Doc: d.Doc, Place: d.Pos.String()}
	if d.Import != nil {
		described.Import = d.Import.Name
	}
	return described
}

type imported struct {
	Protocol string `json:"protocol"`
	File     string `json:"file"`
	BuiltIn  bool   `json:"built_in,omitzero"`
}

func newImport(i *schema.Import) imported { return imported{i.Name, i.File, i.BuiltIn} }

type constant struct {
	declaration
	Symbol string `json:"symbol"`
	Kind   string `json:"kind"`
	Value  string `json:"value"` // as the language spells it
}

func newConstant(c *schema.Constant) constant {
	return constant{newDeclaration(c.Decl), c.Symbol, c.Kind.String(), c.Value}
}

type alias struct {
	declaration
	Type *typ `json:"type"`
}

func newAlias(a *schema.Alias) alias { return alias{newDeclaration(a.Decl), newType(a.Type)} }

type enum struct {
	declaration
	Kind     string      `json:"kind"`
	Values   []enumValue `json:"values,omitzero"`
	Reserved []span      `json:"reserved,omitzero"`
}

type enumValue struct {
	declaration
	Symbol string          `json:"symbol"`
	Number json.RawMessage `json:"number"`
}

func newEnum(e *schema.Enum) enum {
	values := each(e.Values, func(v *schema.EnumValue) enumValue {
		return enumValue{newDeclaration(v.Decl), v.Symbol, integer(e.Base, v.Number)}
	})
	return enum{newDeclaration(e.Decl), e.Base.String(), values, spans(e.Base, e.Reserved)}
}

type list struct {
	declaration
	Fields   []numberedField `json:"fields,omitzero"`
	Reserved []span          `json:"reserved,omitzero"`
}

func newList(l *schema.List) list {
	return list{newDeclaration(l.Decl), each(l.Fields, newNumberedField), spans(schema.KindUbyte, l.Reserved)}
}

type packed struct {
	declaration
	Code   int     `json:"code"`
	Fields []field `json:"fields,omitzero"`
}

func newPacked(p *schema.Packed) packed {
	return packed{newDeclaration(p.Decl), int(p.Code), each(p.Fields, newPackedField)}
}

type kind struct {
	declaration
	Number   int         `json:"number"`
	Plural   string      `json:"plural,omitzero"`
	At       []string    `json:"at,omitzero"`
	Create   string      `json:"create"`
	Destroy  string      `json:"destroy"`
	Priority int         `json:"priority"`
	Fields   []kindField `json:"fields,omitzero"`
}

func newKind(k *schema.EntityKind) kind {
	described := kind{
		declaration: newDeclaration(k.Decl),
		Number:      int(k.Number),
		Plural:      k.Plural,
		Create:      k.Create.String(),
		Destroy:     k.Destroy.String(),
		Priority:    k.Priority,
		Fields:      each(k.Fields, newKindField),
	}
	for i, f := range k.At {
		axis := f.Name
		if f.Type.Kind.Components() > 0 {
			axis += []string{".x", ".y", ".z"}[k.AtComponent[i]]
		}
		described.At = append(described.At, axis)
	}
	return described
}

// A call's request and reply are among the messages too.
type call struct {
	declaration
	Number  int  `json:"number"`
	Takes   *typ `json:"takes"`
	Returns *typ `json:"returns"`
	Fails   *typ `json:"fails,omitzero"`
}

func newCall(c *schema.Call) call {
	return call{newDeclaration(c.Decl), int(c.Request.Number), newType(c.Request.Type), newType(c.Returns), newType(c.Fails)}
}
