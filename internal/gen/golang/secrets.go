package golang

import (
	"slices"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

var redactingMethods = []string{"Format", "LogValue"}

func anyHoldsSecret(fields []*model.Field) bool {
	return slices.ContainsFunc(fields, func(f *model.Field) bool { return f.HoldsSecret })
}

// redactMethods keeps the secrets of a struct with these fields out of prints and
// logs. In a message that is marked secret, all of them are.
func (g *printer) redactMethods(name string, fields []*model.Field, allSecret bool) {
	if len(fields) == 0 || !allSecret && !anyHoldsSecret(fields) {
		return
	}
	g.line("// Format prints x without its secrets.")
	g.line("func (x %s) Format(f fmt.State, verb rune) {\ntype shown %[1]s", name)
	for _, f := range fields {
		switch {
		case !f.Secret && !allSecret:
		case f.Type.Encoding == model.String && !f.Optional && !f.Type.Entity:
			g.line(`%s = "<hidden>"`, fieldOfX(f))
		default:
			g.line("%s = shown{}.%s", fieldOfX(f), goName(f.Name))
		}
	}
	g.line("fmt.Fprintf(f, fmt.FormatString(f, verb), shown(x))\n}\n")
	g.line("// LogValue logs x without its secrets.")
	g.line("func (x %s) LogValue() slog.Value { return slog.StringValue(fmt.Sprintf(\"%%+v\", x)) }\n", name)
}
