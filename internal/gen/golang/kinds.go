package golang

import (
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// entityKinds writes a struct for each kind, and the two ends that replicate them.
func (g *printer) entityKinds() {
	kinds := g.protocol.Kinds
	if len(kinds) == 0 {
		return
	}
	for _, k := range kinds {
		if k.Import == nil {
			g.entityKind(k)
		}
	}
	for _, name := range []string{"Authority", "NewAuthority", "Mirror", "NewMirror"} {
		if taken, ok := g.global[name]; ok {
			g.errorf(taken, "%s becomes %s in Go, which generated code needs for itself; rename it", taken.Name, name)
		}
	}
	collections := scope{}
	collections.keep("Authority", "Mirror", "Viewers")
	for _, k := range kinds {
		g.claim(collections, collectionName(k), k.Decl)
	}
	g.line("// An Authority holds the entities of protocol %s, and sends each viewer what it sees.", g.protocol.Name)
	g.replicaEnd("Authority", "Options", "Table", "returns a world with no entities and no viewers")
	g.line("// A Mirror holds the entities of protocol %s that one viewer sees.", g.protocol.Name)
	g.replicaEnd("Mirror", "MirrorOptions", "View", "returns a mirror that waits for its first update")
}

func (g *printer) entityKind(k *model.Struct) {
	name := g.claim(g.global, goName(k.Name), k.Decl)
	g.typeDoc(k.Decl, "%s is the state of an entity of kind %s.", name, k.Name)
	g.line("type %s struct {", name)
	names := scope{}
	for _, f := range k.Fields {
		g.doc(f.Doc)
		g.line("%s %s `json:%q`", g.claim(names, goName(f.Name), f.Decl), fieldType(f), jsonTag(f))
	}
	g.line("}\n")
	g.constructor(k)
	g.jsonMethods(name, k.Fields, initial(&model.Type{Encoding: model.Packed, Struct: k}))
}

// replicaEnd writes the Authority or the Mirror, with a collection for each kind.
func (g *printer) replicaEnd(name, options, collection, doc string) {
	g.line("type %s struct {\n*replica.%[1]s\n", name)
	for _, k := range g.protocol.Kinds {
		g.line("%s *replica.%s[%s]", collectionName(k), collection, typeName(k.Decl))
	}
	g.line("}\n\n// New%s %s.", name, doc)
	g.line("func New%s(options replica.%s) (*%[1]s, error) {", name, options)
	g.line("inner, err := replica.New%s(Schema(), options)\nif err != nil {\nreturn nil, err\n}\nx := &%[1]s{%[1]s: inner}", name)
	for _, k := range g.protocol.Kinds {
		g.line("if x.%s, err = replica.New%s[%s](inner, %q); err != nil {\nreturn nil, err\n}", collectionName(k), collection, typeName(k.Decl), k.Name)
	}
	g.line("return x, nil\n}\n")
}

// collectionName returns the name of a kind's table and view.
func collectionName(k *model.Struct) string {
	if k.Plural != "" {
		return goName(k.Plural)
	}
	return plural(goName(k.Name))
}

// plural follows the regular rules of English: Ships, Boxes, Enemies. Programs use the
// names that it gives, so it can learn no exceptions.
func plural(name string) string {
	for _, ending := range []string{"s", "x", "z", "ch", "sh"} {
		if strings.HasSuffix(name, ending) {
			return name + "es"
		}
	}
	if stem, ok := strings.CutSuffix(name, "y"); ok && strings.TrimRight(stem, "aeiou") == stem {
		return stem + "ies"
	}
	return name + "s"
}
