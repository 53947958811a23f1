package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A scope is the Go names taken in one namespace, and what took each. One that
// the generator keeps for itself has the zero Decl.
type scope map[string]schema.Decl

// keep takes names for the generator itself.
func (s scope) keep(names ...string) {
	for _, name := range names {
		s[name] = schema.Decl{}
	}
}

// claim takes a name for d, and returns it.
func (g *printer) claim(s scope, name string, d schema.Decl) string {
	first, taken := s[name]
	switch {
	case !taken:
		s[name] = d
	case first.Name == "":
		g.errorf(d, "%s becomes %s in Go, which generated code needs for itself; rename it", d.Name, name)
	default:
		g.errorf(d, "%s becomes %s in Go, and so does %s at %v; rename one", d.Name, name, first.Name, first.Pos)
	}
	return name
}

// errorf reports an error, unless the last was for the same place.
func (g *printer) errorf(d schema.Decl, format string, args ...any) {
	if n := len(g.errs); n == 0 || !strings.HasPrefix(g.errs[n-1].Error(), d.Pos.String()+":") {
		g.errs = append(g.errs, &schema.Error{Pos: d.Pos, Text: fmt.Sprintf(format, args...)})
	}
}

var initialisms = []string{"api", "hp", "http", "id", "ip", "json", "mp", "npc", "tls", "ttl", "url", "uuid", "xp"}

// goName turns player_id into PlayerID. The result is exported, so it is never a keyword.
func goName(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		if slices.Contains(initialisms, word) {
			b.WriteString(strings.ToUpper(word))
		} else {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return b.String()
}

// typeName returns how the code refers to a declared type: Item, or common.Item.
func typeName(d schema.Decl) string { return qualified(d, goName(d.Name)) }

// messageName returns MsgChat, or MsgAuthFromClient where the directions differ. That of
// an imported message has its package in front.
func messageName(m *model.Message) string {
	name := "Msg" + goName(m.Name)
	if m.Split {
		name += "From" + goName(m.From.String())
	}
	return qualified(m.Decl, name)
}

// directions has the constant for each sender.
var directions = [...]string{schema.Either: "schema.Either", schema.FromClient: "schema.FromClient", schema.FromServer: "schema.FromServer"}

// fieldOfX returns the expression for a field of a method's receiver.
func fieldOfX(f *model.Field) string { return "x." + goName(f.Name) }
