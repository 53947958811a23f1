package typescript

import (
	"fmt"
	"strconv"
	"time"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// constants writes those that the schema names with const, and the MSG_ and FIELD_ ones.
func (g *printer) constants() {
	p := g.protocol
	for _, c := range p.Constants {
		g.doc(c.Doc)
		g.Line("export const %s = %s;\n", g.Claim(g.values, c.Symbol, c.Decl), constantValue(c))
	}
	for _, group := range p.Symbols() {
		for _, f := range group {
			g.Line("export const %s = %d;", g.Claim(g.values, f.Symbol, f.Decl), f.Number)
		}
		g.Line("")
	}
}

// constantValue returns c's value. An integer is a bigint only if a number can't hold it.
func constantValue(c *schema.Constant) string {
	const maxSafeInteger = 1<<53 - 1
	// Package schema has checked each value.
	switch c.Kind {
	case schema.KindString:
		text, _ := strconv.Unquote(c.Value)
		return quote(text)
	case schema.KindDuration:
		d, _ := time.ParseDuration(c.Value)
		return fmt.Sprintf("%dn", d)
	case schema.KindDouble:
		return c.Value
	}
	v, _ := strconv.ParseInt(c.Value, 10, 64) // a ulong gives the highest long
	return c.Value + textIf(v < -maxSafeInteger || v > maxSafeInteger, "n")
}

// enum writes an object of the values. The type is any integer, since an enum is open.
func (g *printer) enum(e *schema.Enum) {
	name := typeName(e.Name)
	g.doc(e.Doc)
	g.Line("export type %s = %s;", name, numberType(e.Base))
	g.Line("export const %s = {", g.Claim(g.values, name, e.Decl))
	properties := model.Scope{}
	for _, v := range e.Values {
		g.doc(v.Doc)
		g.Line("%s: %s,", g.Claim(properties, propertyName(v.Name), v.Decl), integerLiteral(e.Base, v.Number))
	}
	g.Line("} as const;\n")
}
