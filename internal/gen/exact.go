package gen

import (
	"cmp"
	"slices"

	"github.com/duskmsg/duskmsg/internal/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// deepestExact bounds how often a list inside others is tried as exact.
const deepestExact = 4

// exactDepth returns how deep l nests, if it always has the same numbers, strings
// and lists of them. Otherwise it returns 0.
func (g *generator) exactDepth(l *schema.List) int {
	depth, known := g.exactDepths[l]
	if known {
		return depth
	}
	depth = min(len(l.Fields), 1)
	for _, f := range l.Fields {
		_, isNumber := carrierOf(f.Type)
		inner := 0
		if !f.Optional && f.Type.List != nil {
			inner = g.exactDepth(f.Type.List)
		}
		if f.Optional || f.Type.Entity || inner == deepestExact || !isNumber && f.Type.Kind != schema.KindString && inner == 0 {
			depth = 0
			break
		}
		depth = max(depth, inner+1)
	}
	g.exactDepths[l] = depth
	return depth
}

// exactList writes the reader of a list that comes exactly as declared.
func (g *generator) exactList(l *schema.List) {
	g.line("func (x *%s) exactDusk(c *wire.Cursor, at int) int {\nat = c.ExactList(at, %d)", goName(l.Name), len(l.Fields))
	for rest := l.Fields; len(rest) > 0; {
		f, count := rest[0], 1
		switch {
		case f.Type.List != nil:
			g.line("at = x.%s.exactDusk(c, c.ExactName(at, %s))", goName(f.Name), f.Symbol)
		case f.Type.Kind == schema.KindString:
			g.line("at = c.ExactString(at, %s, %d, &x.%s)", f.Symbol, cmp.Or(f.Type.MaxLen, scan.MaxStringSize), goName(f.Name))
		default:
			if count = slices.IndexFunc(rest, func(f *schema.Field) bool { _, ok := carrierOf(f.Type); return !ok }); count < 0 {
				count = len(rest)
			}
			condition, reads, size := readNumbers(rest[:count])
			g.line("if run := c.ExactRun(at); %s {\n%sat += %d\n} else {\nreturn wire.Inexact\n}", condition, reads, size)
		}
		rest = rest[count:]
	}
	g.line("return at\n}\n")
}
