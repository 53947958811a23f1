package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// packages finds the Go package that has the code of each imported file.
type packages struct {
	given   map[*schema.Import]string // by --import
	schemas map[string]string         // the file whose code each package has, as far as is known
}

// findPackages matches each --import with the file that it names.
func (c *generateCommand) findPackages(s *schema.Schema) (packages, error) {
	p := packages{given: map[*schema.Import]string{}, schemas: map[string]string{}}
	for file, importPath := range c.Import {
		imported := findImport(s, file, filepath.Dir(c.File))
		switch {
		case imported == nil:
			return p, command.WrongCall("--import names %s, which %s doesn't import", file, c.File)
		case !importPathPattern.MatchString(importPath):
			return p, command.WrongCall("--import needs the import path of a Go package, as in %s=example.com/game/common", file)
		}
		p.given[imported] = importPath
	}
	if own, err := importPathOf(c.Out); err == nil { // the output needn't be in a module
		p.schemas[own] = c.File
	}
	return p, nil
}

var importPathPattern = regexp.MustCompile(`^\w[\w.~+-]*(/[\w.~+-]+)*$`)

// findImport returns the import that file names, from the current folder or as the
// schema in dir would name it. It returns nil if there is none.
func findImport(s *schema.Schema, file, dir string) *schema.Import {
	for _, spelling := range []string{file, file + ".dusk", filepath.Join(dir, file), filepath.Join(dir, file+".dusk")} {
		for _, imported := range s.Imports {
			if imported.BuiltIn && imported.File == spelling || !imported.BuiltIn && sameFile(imported.File, spelling) {
				return imported
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// importPath returns the package of an imported file: the one that was given, or else the
// one in the file's own folder.
func (p packages) importPath(imported *schema.Import) (importPath string, err error) {
	switch {
	case p.given[imported] != "":
		importPath = p.given[imported]
	case imported.BuiltIn:
		importPath = golang.BuiltInPackages[imported.File]
	default:
		importPath, err = importPathOf(filepath.Dir(imported.File))
	}
	advice := fmt.Sprintf("name the package of its code with --import %s=PATH", imported.File)
	if err != nil {
		return "", fmt.Errorf("can't tell the Go package of %s: %w; %s", imported.File, err, advice)
	}
	if other, taken := p.schemas[importPath]; taken && other != imported.File {
		return "", fmt.Errorf("%s would share package %s with %s, and a package has room for one schema; "+
			"move it to a folder of its own, include it, or %s", imported.File, importPath, other, advice)
	}
	p.schemas[importPath] = imported.File
	return importPath, nil
}

var moduleLine = regexp.MustCompile(`(?m)^\s*module[\s(]+"?([\w.~+-]+(?:/[\w.~+-]+)*)`)

// importPathOf returns the import path of a folder, by the nearest go.mod at or above it.
func importPathOf(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; dir = filepath.Dir(dir) {
		file := filepath.Join(dir, "go.mod")
		content, err := os.ReadFile(file)
		switch match := moduleLine.FindSubmatch(content); {
		case match != nil:
			return path.Join(string(match[1]), below), nil
		case err == nil:
			return "", fmt.Errorf("%s has no module line", file)
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case dir == filepath.Dir(dir):
			return "", errors.New("no folder above it has a go.mod")
		}
		below = path.Join(filepath.Base(dir), below)
	}
}
