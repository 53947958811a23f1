package main

import (
	"bytes"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type generateCommand struct {
	Package string            `placeholder:"NAME" env:"GOPACKAGE" help:"The Go package to write. Under go generate, the default is the current one."`
	Out     string            `placeholder:"DIR" default:"." help:"The directory to write FILE.dusk.go into. The default is the current one."`
	Fuzz    bool              `help:"Also write a fuzz target for each message, in FILE.dusk_test.go."`
	Import  map[string]string `placeholder:"FILE=PATH" mapsep:"none" help:"The Go package that has the code of an imported file, if that isn't the file's own folder. May be repeated."`
	File    string            `arg:"" help:"The schema."`
}

func (c *generateCommand) Run(session *command.Session) error {
	if !token.IsIdentifier(c.Package) || c.Package == "_" {
		return command.WrongCall("--package needs the name of a Go package")
	}
	s, err := schema.Load(c.File)
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	packages, err := c.findPackages(s)
	if err != nil {
		return err
	}
	protocol := model.Resolve(s)
	files, err := golang.Files(protocol, golang.Options{Package: c.Package, Source: c.File, Fuzz: c.Fuzz, ImportPath: packages.importPath})
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	if err := checkOneSchema(c.Out, files[0].Name); err != nil {
		return err
	}
	for _, warning := range protocol.Warnings() {
		fmt.Fprintln(session.Stderr, warning)
	}
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(c.Out, f.Name), f.Content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// checkOneSchema refuses a directory that has the code of a schema in another file than
// this one. Both would declare Schema and the handlers, so the package wouldn't build.
func checkOneSchema(dir, name string) error {
	entries, _ := os.ReadDir(dir) // it need not exist yet
	for _, entry := range entries {
		ignoredByGo := strings.HasPrefix(entry.Name(), "_") || strings.HasPrefix(entry.Name(), ".")
		if ignoredByGo || !strings.HasSuffix(entry.Name(), ".dusk.go") || entry.Name() == name {
			continue
		}
		other := filepath.Join(dir, entry.Name())
		content, err := os.ReadFile(other)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(content, []byte(golang.Header)) {
			return fmt.Errorf("%s is the code of another schema, and a package has room for one; "+
				"include both in one schema, give this one another --out, or delete that file if it is stale", other)
		}
	}
	return nil
}
