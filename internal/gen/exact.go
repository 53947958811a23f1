package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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

// carriers gives the kinds that travel in another's container.
var carriers = map[schema.Kind]schema.Kind{
	schema.KindBool: schema.KindByte, schema.KindUbyte: schema.KindShort, schema.KindUshort: schema.KindInt,
	schema.KindUint: schema.KindLong, schema.KindUlong: schema.KindLong,
}

// carrierOf returns the number that holds a t, though perhaps other values too.
func carrierOf(t *schema.Type) (number, bool) {
	kind, borrowed := carriers[t.Kind]
	if !borrowed {
		kind = t.Kind
	}
	return numbers[kind], numbers[kind].size > 0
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
			g.exactNumbers(rest[:count])
		}
		rest = rest[count:]
	}
	g.line("return at\n}\n")
}

func (g *generator) exactNumbers(fields []*schema.Field) {
	var tests, reads strings.Builder
	size := 0
	for _, f := range fields {
		t, at := f.Type, size+scan.HeaderSize
		n, _ := carrierOf(t)
		value := fmt.Sprintf("run.%s(%d)", n.word, at)
		fmt.Fprintf(&tests, " &&\nrun.Has(%d, dusk.Type%s, %s)", size, n.word, f.Symbol)
		switch _, borrowed := carriers[t.Kind]; {
		case t.Ranged && t.Kind.IsFloat():
			fmt.Fprintf(&tests, " && wire.Within(%s, %v, %v)", value, t.Low, t.High)
		case t.Ranged || borrowed && t.Kind != schema.KindUlong:
			fmt.Fprintf(&tests, " && wire.Within(%s, %d, %d)", value, t.Min, t.Max)
		}
		if t.Kind == schema.KindBool {
			fmt.Fprintf(&reads, "x.%s = %s == 1\n", goName(f.Name), value)
		} else {
			reads.WriteString(n.read(t, "x."+goName(f.Name), at))
		}
		size = at + n.size
	}
	g.line("if run := c.ExactRun(at); len(run) >= %d%s {\n%sat += %[1]d\n} else {\nreturn wire.Inexact\n}", size, &tests, &reads)
}
