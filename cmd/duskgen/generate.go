package main

import (
	"fmt"
	"go/token"
	"os"
	"path/filepath"

	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type generateCommand struct {
	Package string `placeholder:"NAME" env:"GOPACKAGE" help:"The Go package to write. Under go generate, the default is the current one."`
	Out     string `placeholder:"DIR" default:"." help:"The directory to write FILE.dusk.go into. The default is the current one."`
	Fuzz    bool   `help:"Also write a fuzz target for each message, in FILE.dusk_test.go."`
	File    string `arg:"" help:"The schema."`
}

func (c *generateCommand) Run(session *command.Session) error {
	if !token.IsIdentifier(c.Package) || c.Package == "_" {
		return command.WrongCall("--package needs the name of a Go package")
	}
	s, err := schema.Load(c.File)
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	protocol := model.Resolve(s)
	files, err := golang.Files(protocol, golang.Options{Package: c.Package, Source: c.File, Fuzz: c.Fuzz})
	if err != nil {
		return reportSchemaErrors(session, err)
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
