package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// What a schema declares starts with a capital, so it is no keyword. The generator's own
// functions and variables start with a small letter, and a variable that holds a field
// starts with an underscore. A $, which no schema can spell, marks the rest.

// A scope is the names taken in one namespace, and what took each.
type scope map[string]schema.Decl

// claim takes a name for d, and returns it.
func (g *printer) claim(s scope, name string, d schema.Decl) string {
	if first, taken := s[name]; taken {
		text := fmt.Sprintf("%s becomes %s in TypeScript, and so does %s at %v; rename one", d.Name, name, first.Name, first.Pos)
		g.errs = append(g.errs, &schema.Error{Pos: d.Pos, Text: text})
		return name
	}
	s[name] = d
	return name
}

// claimTypeNames comes before any printing, which needs to know the globals that they hide.
func (g *printer) claimTypeNames() {
	p := g.protocol
	for _, s := range slices.Concat(p.Lists, p.Packed, p.Kinds) {
		g.claim(g.types, typeName(s.Name), s.Decl)
	}
	for _, e := range p.Enums {
		g.claim(g.types, typeName(e.Name), e.Decl)
	}
	for _, a := range p.Aliases {
		g.claim(g.types, typeName(a.Name), a.Decl)
	}
}

// global returns how the module refers to a global such as Map, whose name a type may have taken.
func (g *printer) global(name string) string {
	_, hidden := g.types[name]
	return textIf(hidden, "globalThis.") + name
}

// typeName turns pet_shop into PetShop.
func typeName(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

// inherited is what every object has, or JSON.stringify would call. An optional field of
// such a name would never seem absent.
var inherited = []string{
	"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toJSON", "toLocaleString", "toString", "valueOf",
}

// propertyName turns player_id into playerId, HP into hp, and to_string into toString$.
func propertyName(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	camel := strings.ToLower(name[:1]) + typeName(name)[1:]
	return camel + textIf(slices.Contains(inherited, camel), "$")
}

// messageName returns MsgChat, or MsgAuthFromClient where the directions differ.
func messageName(m *model.Message) string {
	return "Msg" + typeName(m.Name) + textIf(m.Split, "From"+typeName(m.From.String()))
}
