package golang

import (
	"fmt"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// declaredConstants writes those that the schema names with const.
func (g *printer) declaredConstants() {
	own := slices.DeleteFunc(slices.Clone(g.protocol.Constants), func(c *schema.Constant) bool { return c.Import != nil })
	if len(own) == 0 {
		return
	}
	g.line("// The constants of the schema.\nconst (")
	for _, c := range own {
		g.doc(c.Doc)
		g.line("%s = %s", g.claim(g.global, c.Symbol, c.Decl), constantValue(c))
	}
	g.line(")\n")
}

// constantValue returns c's value in Go. Only a duration has a type.
func constantValue(c *schema.Constant) string {
	if c.Kind != schema.KindDuration {
		return c.Value
	}
	d, _ := time.ParseDuration(c.Value) // package schema has checked it
	return fmt.Sprintf("time.Duration(%d) // %v", d, d)
}

func (g *printer) aliases() {
	for _, a := range g.protocol.Aliases {
		if a.Import == nil {
			name := g.claim(g.global, goName(a.Name), a.Decl)
			g.typeDoc(a.Decl, "%s is the type %s.", name, a.Name)
			g.line("type %s = %s\n", name, goType(a.Type))
		}
	}
}
