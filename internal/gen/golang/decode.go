package golang

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// consume writes the statements that read the next message of cursor c into
// target, of type t. They may declare variables, so they want a block of their own.
func (g *printer) consume(t *model.Type, target string) {
	if !t.Entity && t.HasEntityVariant() {
		g.line("c.ExpectNoID()")
	}
	// A count is checked before its elements are built, since those may take far more
	// memory than their bytes. ConsumeInteger checks a range by itself.
	afterwards := *t
	switch {
	case t.Limit == model.Count && t.Encoding == model.Indexed:
		g.line("start, elements := c.Offset(), 0") // names may repeat, so they are counted as they come
		afterwards.Limit = model.NoLimit
	case t.Limit == model.Count && t.FieldsPerItem() > 0:
		g.line("c.ExpectAtMost(%d, %d)", t.MaxLen, t.FieldsPerItem())
		afterwards.Limit = model.NoLimit
	case t.Encoding == model.Integer:
		afterwards.Limit = model.NoLimit
	}
	if t.Entity || afterwards.Limit != model.NoLimit || t.LimitsItems() {
		g.line("at := c.Offset()")
	}
	value := target
	if t.Entity {
		value = member(target, "Value")
	}
	g.consumePlain(t.WithoutID(), value)
	g.checks(&afterwards, "0", value, func(check string) { g.line("c.Check(at, %s)", check) })
	if t.Entity {
		g.line("%s = c.EntityID(at)", member(target, "ID"))
	}
}

func (g *printer) consumePlain(t *model.Type, target string) {
	switch t.Encoding {
	case model.Notify:
		g.line("c.ConsumeNotify()")
	case model.Integer:
		g.line("%s = %s", target, convert(goType(t), "int64", fmt.Sprintf("c.ConsumeInteger(%s, %s)", intLiteral(t.Min), intLiteral(t.Max))))
	case model.Ulong:
		g.line("%s = %s", target, convert(goType(t), "uint64", "c.ConsumeUlong()"))
	case model.Float:
		g.line("%s = c.Consume%s()", target, numbers[t.Container].word)
	case model.FixedBytes:
		g.line("c.ConsumeFixed(%s)", sliced(target))
	case model.Bytes:
		g.line("%s = append([]byte(nil), c.ConsumeBytes()...)", target)
	case model.TileMap:
		g.line("%s = c.ConsumeMap(wire.Spare(%s))", target, member(target, "Tiles"))
	case model.Transaction:
		g.line("%s = c.ConsumeTransaction(wire.Spare(%[1]s))", target)
	case model.Strings:
		g.line("%s = c.ConsumeStrings(nil)", target)
	case model.Array:
		g.line("%s = wire.ConsumeArray[%s](c)", target, goType(t.Elem))
	case model.List, model.Packed:
		g.line("%s", consumeStruct(t.Struct, target, "c"))
	case model.Vector:
		g.line("c.ConsumeFloats(&%s)", strings.Join(components(t, target), ", &"))
	case model.Repeated, model.Indexed, model.KeyValue:
		g.line("%s = wire.Consume%s(c,", target, collectionWord(t))
		g.keyOrder(t)
		for _, element := range keyAndElement(t) {
			g.consumeElement(t, element)
		}
		g.line(")")
	default:
		g.line("%s = c.Consume%s()", target, wireWords[t.Encoding])
	}
}

// consumeStruct returns the call that reads target, a list or packed type, from a cursor.
func consumeStruct(s *model.Struct, target, cursor string) string {
	if s.Import != nil {
		return fmt.Sprintf("dusk.ConsumeField(%s, %s)", cursor, member(target, "MergeDusk"))
	}
	return fmt.Sprintf("%s(%s)", member(target, "consumeDusk"), cursor)
}

func (g *printer) consumeElement(collection, t *model.Type) {
	g.line("func(v *%s) {", goType(t))
	if collection.Limit == model.Count && collection.Encoding == model.Indexed {
		g.line("elements++\nc.Check(start, wire.CheckLen(0, elements, %d))", collection.MaxLen)
	}
	if t.HasDefaults() {
		g.line("*v = %s", initial(t))
	}
	g.consume(t, "*v")
	g.line("},")
}

// consumeList writes the general decoder of a list, as a method of this name. It takes
// fields in any order, and is fastest when they come as declared: each case then
// falls through to the next. withRuns adds the fast paths of run.go, which a flat list
// has no use for: its straight-line decoder has been tried already.
func (g *printer) consumeList(l *model.Struct, method string, withRuns bool) {
	g.line("func (x *%s) %s(c *wire.Cursor) {", goName(l.Name), method)
	g.line("r := c.ConsumeRecord()\nfor c.NextField(&r) {\nswitch r.Name() {")
	runEnd := 0
	for i, f := range l.Fields {
		g.line("case %s:", f.Symbol)
		if withRuns && i >= runEnd {
			runEnd = i + g.consumeRun(l.Fields[i:])
		}
		g.consumeField(f)
		if i+1 < len(l.Fields) && l.Fields[i+1].Oneof == nil {
			g.line("if !c.NextIs(&r, %s) {\ncontinue\n}\nfallthrough", l.Fields[i+1].Symbol)
		}
	}
	g.line("default:\nc.Keep(&r)\n}\n}\nc.EndRecord(&r, &x.UnknownFields)\n}\n")
}

func (g *printer) consumeField(f *model.Field) {
	if f.Oneof != nil {
		g.line("c.Exclusive(&r, %s)", eachOf(f.Oneof, func(f *model.Field) string { return f.Symbol }))
		for _, other := range f.Oneof.Fields {
			if other != f {
				g.line("%s = nil", fieldOfX(other))
			}
		}
	}
	target := fieldOfX(f)
	if isPointer(f) {
		// A fresh one, so that a copy of the struct doesn't change with it.
		if f.Type.Struct != nil {
			g.line("if %s != nil {\n%[1]s = new(*%[1]s)\n} else {\n%[1]s = new(%s)\n}", target, initial(f.Type))
		} else {
			g.line("%s = new(%s)", target, goType(f.Type))
		}
		target = "*" + target
	}
	g.consume(f.Type, target)
	if f.Optional && canBeNil(f.Type) {
		g.line("if %s == nil {\n%[1]s = %s{}\n}", target, goType(f.Type))
	}
}
