package gen

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func isList(t *schema.Type) bool { return t.Container() == dusk.TypeList }

// consume writes the statements that read the next message of cursor c into
// target, of type t. They may declare variables, so they want a block of their own.
func (g *generator) consume(t *schema.Type, target string) {
	bounded := t.MaxLen > 0 && !t.Fixed || t.Ranged && t.Kind.IsFloat() ||
		t.Kind == schema.KindRepeated && !isList(t) && (t.Elem.Ranged || t.Elem.MaxLen > 0)
	if t.Entity || bounded {
		g.line("at := c.Offset()")
	}
	value := target
	if t.Entity {
		value = member(target, "Value")
	}
	g.consumePlain(plain(t), value)
	g.checks(t, "0", value, false, func(check string) { g.line("c.Check(at, %s)", check) })
	if t.Entity {
		g.line("%s = c.EntityID(at)", member(target, "ID"))
	}
}

func (g *generator) consumePlain(t *schema.Type, target string) {
	switch k := t.Kind; {
	case k == schema.KindNotify:
		g.line("c.ConsumeNotify()")
	case k == schema.KindUlong && !t.Ranged:
		g.line("%s = c.ConsumeUlong()", target)
	case k.IsInteger() || k == schema.KindDuration:
		g.line("%s = %s", target, convert(goType(t), "int64", fmt.Sprintf("c.ConsumeInteger(%s, %s)", bound(t.Min), bound(t.Max))))
	case t.Fixed:
		g.line("c.ConsumeFixed(%s)", sliced(target))
	case k == schema.KindBytes:
		g.line("%s = append([]byte(nil), c.ConsumeBytes()...)", target)
	case k == schema.KindTileMap:
		g.line("%s = c.ConsumeMap(wire.Spare(%s))", target, member(target, "Tiles"))
	case k == schema.KindTransaction:
		g.line("%s = c.ConsumeTransaction(wire.Spare(%[1]s))", target)
	case k == schema.KindList || k == schema.KindPacked:
		g.line("%s(c)", member(target, "consumeDusk"))
	case isList(t):
		g.line("%s = wire.Consume%s(c,", target, map[schema.Kind]string{
			schema.KindRepeated: "Repeated", schema.KindIndexed: "Indexed", schema.KindKeyValue: "KeyValue",
		}[k])
		for _, element := range []*schema.Type{t.Key, t.Elem} {
			if element != nil {
				g.consumeElement(element)
			}
		}
		g.line(")")
	case k == schema.KindRepeated && t.Elem.Kind == schema.KindString:
		g.line("%s = c.ConsumeStrings(nil)", target)
	case k == schema.KindRepeated:
		g.line("%s = wire.ConsumeArray[%s](c)", target, goType(t.Elem))
	default:
		g.line("%s = c.Consume%s()", target, containerWords[k])
	}
}

func (g *generator) consumeElement(t *schema.Type) {
	if g.line("func(v *%s) {", goType(t)); g.hasDefaults(t) {
		g.line("*v = %s", g.initial(t))
	}
	g.consume(t, "*v")
	g.line("},")
}

// bound spells the limits of Go's integers by their names.
func bound(v int64) string {
	for _, bits := range []int{8, 16, 32, 64} {
		switch lowest := int64(-1) << (bits - 1); v {
		case lowest:
			return fmt.Sprintf("math.MinInt%d", bits)
		case ^lowest:
			return fmt.Sprintf("math.MaxInt%d", bits)
		}
	}
	return fmt.Sprint(v)
}

// consumeList writes a decoder that takes fields in any order, and is fastest
// when they come as declared: each case then falls through to the next.
func (g *generator) consumeList(l *schema.List) {
	depth := g.exactDepth(l)
	if g.line("func (x *%s) consumeDusk(c *wire.Cursor) {", goName(l.Name)); depth > 0 {
		g.line("if c.EndExact(x.exactDusk(c, c.BeginExact(%d))) {\nreturn\n}", depth)
		defer g.exactList(l)
	}
	g.line("r := c.ConsumeRecord()\nfor c.NextField(&r) {\nswitch r.Name() {")
	runEnd := 0
	for i, f := range l.Fields {
		if g.line("case %s:", f.Symbol); i >= runEnd && depth == 0 {
			runEnd = i + g.consumeRun(l.Fields[i:])
		}
		g.consumeField(l, f)
		if i+1 < len(l.Fields) && l.Fields[i+1].Oneof == "" {
			g.line("if !c.NextIs(&r, %s) {\ncontinue\n}\nfallthrough", l.Fields[i+1].Symbol)
		}
	}
	g.line("default:\nc.Keep(&r)\n}\n}\nc.EndRecord(&r, &x.UnknownFields)\n}\n")
}

func (g *generator) consumeField(l *schema.List, f *schema.Field) {
	target, t := "x."+goName(f.Name), f.Type
	if f.Oneof != "" {
		g.line("c.Exclusive(&r, %s)", rivals(l, f, func(f *schema.Field) string { return f.Symbol }))
		for _, other := range l.Fields {
			if other.Oneof == f.Oneof && other != f {
				g.line("x.%s = nil", goName(other.Name))
			}
		}
	}
	if isPointer(f) {
		// A fresh one, so that a copy of the struct doesn't change with it.
		if t.List != nil || t.Packed != nil {
			g.line("if %s != nil {\n%[1]s = new(*%[1]s)\n} else {\n%[1]s = new(%s)\n}", target, g.initial(t))
		} else {
			g.line("%s = new(%s)", target, goType(t))
		}
		target = "*" + target
	}
	if g.consume(t, target); f.Optional && canBeNil(t) {
		g.line("if %s == nil {\n%[1]s = %s{}\n}", target, goType(t))
	}
}

// initial returns an expression for a list or packed type that has only its defaults.
func (g *generator) initial(t *schema.Type) string {
	switch {
	case !g.hasDefaults(t):
		return goType(t) + "{}"
	case t.Entity:
		return fmt.Sprintf("%s{Value: %s}", goType(t), g.initial(plain(t)))
	}
	return "New" + goType(t) + "()"
}
