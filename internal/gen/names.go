package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A scope is the Go names taken in one namespace, and what took each. One that
// the generator keeps for itself has the zero Decl.
type scope map[string]schema.Decl

// claim takes a name for d, and returns it.
func (g *generator) claim(s scope, name string, d schema.Decl) string {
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
func (g *generator) errorf(d schema.Decl, format string, args ...any) {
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

// messageName returns MsgChat, or MsgAuthFromClient where the directions differ.
func (g *generator) messageName(m *schema.Field) string {
	client, server := g.schema.Message(m.Number, schema.FromClient), g.schema.Message(m.Number, schema.FromServer)
	if client != nil && server != nil && client != server {
		return "Msg" + goName(m.Name) + "From" + goName(m.From.String())
	}
	return "Msg" + goName(m.Name)
}

var goKinds = map[schema.Kind]string{
	schema.KindNotify: "struct{}", schema.KindBool: "bool",
	schema.KindByte: "int8", schema.KindShort: "int16", schema.KindInt: "int32", schema.KindLong: "int64",
	schema.KindUbyte: "uint8", schema.KindUshort: "uint16", schema.KindUint: "uint32", schema.KindUlong: "uint64",
	schema.KindFloat: "float32", schema.KindDouble: "float64",
	schema.KindTime: "time.Time", schema.KindDuration: "time.Duration",
	schema.KindString: "string", schema.KindBytes: "[]byte",
	schema.KindTileMap: "dusk.TileMap", schema.KindEntityUpdate: "dusk.Entity", schema.KindTransaction: "[]dusk.Item",
}

func goType(t *schema.Type) string {
	switch {
	case t.Entity:
		return "dusk.About[" + goType(plain(t)) + "]"
	case t.Kind == schema.KindRepeated:
		return "[]" + goType(t.Elem)
	case t.Kind == schema.KindIndexed:
		return "map[dusk.Name]" + goType(t.Elem)
	case t.Kind == schema.KindKeyValue:
		return "map[" + goType(t.Key) + "]" + goType(t.Elem)
	case t.Enum != nil:
		return goName(t.Enum.Name)
	case t.List != nil:
		return goName(t.List.Name)
	case t.Packed != nil:
		return goName(t.Packed.Name)
	case t.Fixed:
		return fmt.Sprintf("[%d]byte", t.MaxLen)
	}
	return goKinds[t.Kind]
}

// plain returns t without its entity id.
func plain(t *schema.Type) *schema.Type {
	p := *t
	p.Entity = false
	return &p
}

// canBeNil reports whether t is a slice or map, which needs no pointer to be optional.
func canBeNil(t *schema.Type) bool {
	name := goType(t)
	return strings.HasPrefix(name, "[]") || strings.HasPrefix(name, "map[")
}

func isPointer(f *schema.Field) bool { return f.Optional && !canBeNil(f.Type) }

// convert returns the expression value, of type from, as type to.
func convert(to, from, value string) string {
	if to == from {
		return value
	}
	return to + "(" + value + ")"
}

// member returns an expression for a field or method of value, which may be *p.
func member(value, name string) string { return strings.TrimPrefix(value, "*") + "." + name }

// sliced returns an expression for the array value as a slice.
func sliced(value string) string { return strings.TrimPrefix(value, "*") + "[:]" }
