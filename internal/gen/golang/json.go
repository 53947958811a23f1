package golang

import (
	"slices"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

func jsonTag(f *model.Field) string {
	tag := f.Name + jsonOptions(f.Type)
	switch {
	case f.Optional && f.Type.Encoding == model.Time:
		tag += ",omitempty" // omitzero would also leave out a time that is present and zero
	case f.Optional:
		tag += ",omitzero"
	}
	return tag
}

// jsonOptions puts a 64-bit integer in a string, since JavaScript would round it.
func jsonOptions(t *model.Type) string {
	if isWideInteger(t) && !t.Entity {
		return ",string"
	}
	return ""
}

// isWideInteger leaves out enums, which are text in JSON anyway.
func isWideInteger(t *model.Type) bool {
	return t.Kind.Bits() == 64 && t.Encoding != model.Float && t.Enum == nil
}

// needsJSONTwin reports whether f has a 64-bit integer that no tag can reach, or a map whose
// keys package json doesn't take.
func needsJSONTwin(f *model.Field) bool {
	t := f.Type
	for ; t.Elem != nil; t = t.Elem {
		if hasBytesKeys(t) {
			return true
		}
	}
	return isWideInteger(t) && (t != f.Type || t.Entity)
}

// jsonMethods writes the methods that a struct with these fields needs beyond its tags.
// initial is the struct with its defaults. A struct that has a field of such a method's
// name goes without them.
func (g *printer) jsonMethods(name string, fields []*model.Field, initial string) {
	clashes := func(f *model.Field) bool {
		return goName(f.Name) == "MarshalJSON" || goName(f.Name) == "UnmarshalJSON"
	}
	if slices.ContainsFunc(fields, clashes) {
		return
	}
	needsTwin := slices.ContainsFunc(fields, needsJSONTwin)
	if needsTwin {
		g.line("// MarshalJSON writes every 64-bit integer as a string, and keys of bytes in hex.")
		g.line("func (x %s) MarshalJSON() ([]byte, error) { return wire.MarshalJSON(&x) }\n", name)
	}
	if needsTwin || slices.ContainsFunc(fields, (*model.Field).StartsNonZero) {
		g.line("// UnmarshalJSON sets what is present in text. A zero x takes its defaults first.")
		g.line("func (x *%s) UnmarshalJSON(text []byte) error { return wire.UnmarshalJSON(text, x, %s) }\n", name, initial)
	}
}
