package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type generateCommand struct {
	Lang    string            `placeholder:"LANG" default:"go" help:"The language to write: go, the default, ts or csharp. Any but Go also gets its runtime, in DIR/duskmsg."`
	Package string            `placeholder:"NAME" help:"The Go package or C# namespace to write. For Go the default is the current one under go generate, and otherwise the last part of --out."`
	Out     string            `placeholder:"DIR" default:"." help:"The directory to write into. The default is the current one."`
	Fuzz    bool              `help:"Also write a fuzz target for each message, in FILE.dusk_test.go."`
	Import  map[string]string `placeholder:"FILE=PATH" mapsep:"none" help:"The Go package that has the code of an imported file, if that isn't the file's own folder. May be repeated."`
	File    string            `arg:"" help:"The schema."`
}

func (c *generateCommand) Run(session *command.Session) error {
	lang, ok := languages[c.Lang]
	if !ok {
		return command.WrongCall("--lang is one of %s", strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	if err := lang.checkFlags(c); err != nil {
		return err
	}
	s, err := schema.Load(c.File)
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	protocol := model.Resolve(s)
	files, err := lang.files(c, s, protocol)
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	for _, warning := range protocol.Warnings() {
		fmt.Fprintln(session.Stderr, warning)
	}
	return model.WriteFiles(c.Out, files)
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
