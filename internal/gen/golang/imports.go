package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The package of an imported schema needs a name that no variable in the code hides. So
// the code is first written with a placeholder for it, and the name is chosen at the end.

const module = "github.com/duskmsg/duskmsg/"

// importable lists the standard packages that the code may use, and then ours.
var importable = [][]string{
	{"bytes", "encoding/binary", "fmt", "log/slog", "math", "slices", "strconv", "strings", "sync", "testing", "time", "unicode/utf8"},
	{
		module + "dusk", module + "dusk/packed", module + "dusk/wire",
		module + "netcode/replica", module + "netcode/session", module + "protocol/schema",
	},
}

// BuiltInPackages has the package of each schema that is imported by its name alone.
var BuiltInPackages = map[string]string{"session": module + "protocol/handshake", "duskz": module + "protocol"}

func placeholder(imported *schema.Import) string { return fmt.Sprintf("import_%x", imported.File) }

// qualified returns how the code refers to a name that is generated for d.
func qualified(d schema.Decl, name string) string {
	if d.Import == nil {
		return name
	}
	return placeholder(d.Import) + "." + name
}

// resolveImports returns the lines that import what a file uses, and its body with a name
// in place of each placeholder.
func (g *printer) resolveImports(file *ast.File, body string) (imports, resolved string) {
	taken := map[string]bool{}    // every identifier
	selected := map[string]bool{} // those that stand before a dot
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.Ident:
			taken[node.Name] = true
		case *ast.SelectorExpr:
			if root, ok := node.X.(*ast.Ident); ok {
				selected[root.Name] = true
			}
		}
	}
	for _, group := range importable {
		imports += "\n"
		for _, imported := range group {
			if selected[path.Base(imported)] {
				imports += strconv.Quote(imported) + "\n"
			}
		}
	}
	for _, imported := range g.protocol.Imports {
		if !selected[placeholder(imported)] {
			continue
		}
		importPath, err := g.options.ImportPath(imported)
		if err != nil {
			g.errorf(schema.Decl{Pos: imported.Pos}, "%v", err)
			continue
		}
		name := packageName(importPath, imported, taken)
		taken[name] = true
		imports += name + " " + strconv.Quote(importPath) + "\n"
		body = strings.ReplaceAll(body, placeholder(imported)+".", name+".")
	}
	return imports, body
}

// packageName returns a name to import a package under, which means nothing else in the
// file. It is the folder's if it can be, and otherwise made from the protocol's.
func packageName(importPath string, imported *schema.Import, taken map[string]bool) string {
	isFree := func(name string) bool {
		reserved := name == "_" || name == "init" || name == "main" || types.Universe.Lookup(name) != nil
		return token.IsIdentifier(name) && !token.IsExported(name) && !reserved && !taken[name]
	}
	name := path.Base(importPath)
	for n := 1; !isFree(name); n++ {
		name = fmt.Sprintf("%s%d", strings.ToLower(imported.Name), n)
	}
	return name
}
