package typescript

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// What a schema declares starts with a capital, so it is no keyword. The generator's own
// functions and variables start with a small letter, and a variable that holds a field
// starts with an underscore. A $, which no schema can spell, marks the rest.

// claimTypeNames comes before any printing, which needs to know the globals that they hide.
func (g *printer) claimTypeNames() {
	p := g.protocol
	for _, s := range slices.Concat(p.Lists, p.Packed, p.Kinds) {
		g.Claim(g.types, typeName(s.Name), s.Decl)
	}
	for _, e := range p.Enums {
		g.Claim(g.types, typeName(e.Name), e.Decl)
	}
	for _, a := range p.Aliases {
		g.Claim(g.types, typeName(a.Name), a.Decl)
	}
}

// global returns how the module refers to a global such as Map, whose name a type may have taken.
func (g *printer) global(name string) string {
	_, hidden := g.types[name]
	return textIf(hidden, "globalThis.") + name
}

// inherited is what every object has, or JSON.stringify would call. An optional field of
// such a name would never seem absent.
var inherited = []string{
	"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toJSON", "toLocaleString", "toString", "valueOf",
}

// acronym matches a name whose first word is in capitals.
var acronym = regexp.MustCompile(`^([A-Z]+)(_|[A-Z][a-z])`)

// propertyName turns player_id into playerId, HP into hp, URLPath into urlPath, and to_string into toString$.
func propertyName(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	start := name[:1]
	if match := acronym.FindStringSubmatch(name); match != nil {
		start = match[1]
	}
	camel := strings.ToLower(start) + typeName(name)[len(start):]
	return camel + textIf(slices.Contains(inherited, camel), "$")
}

// messageName returns MsgChat, or MsgAuthFromClient where the directions differ.
func messageName(m *model.Message) string {
	return "Msg" + typeName(m.Name) + textIf(m.Split, "From"+typeName(m.From.String()))
}
