package main

import (
	"cmp"
	"go/token"
	"os"
	"path/filepath"

	"github.com/duskmsg/duskmsg/internal/gen/csharp"
	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/gen/typescript"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A language is a value of --lang.
type language struct {
	checkFlags func(*generateCommand) error // runs before the schema is read
	files      func(*generateCommand, *schema.Schema, *model.Protocol) ([]model.File, error)
}

var languages = map[string]language{
	"go":     {checkGoFlags, goFiles},
	"ts":     {refuseFuzz, typescriptFiles},
	"csharp": {checkCSharpFlags, csharpFiles},
}

func checkGoFlags(c *generateCommand) error {
	c.Package = cmp.Or(c.Package, os.Getenv("GOPACKAGE"), filepath.Base(c.Out))
	if !token.IsIdentifier(c.Package) || c.Package == "_" {
		return command.WrongCall("--package needs the name of a Go package")
	}
	return nil
}

func refuseFuzz(c *generateCommand) error {
	if c.Fuzz {
		return command.WrongCall("--fuzz writes Go tests, so it doesn't go with --lang %s", c.Lang)
	}
	return nil
}

func checkCSharpFlags(c *generateCommand) error {
	if c.Package != "" && !csharp.IsNamespace(c.Package) {
		return command.WrongCall("--package needs the name of a C# namespace, such as Game.Net")
	}
	return refuseFuzz(c)
}

func goFiles(c *generateCommand, s *schema.Schema, p *model.Protocol) ([]model.File, error) {
	packages, err := c.findPackages(s)
	if err != nil {
		return nil, err
	}
	files, err := golang.Files(p, golang.Options{Package: c.Package, Source: c.File, Fuzz: c.Fuzz, ImportPath: packages.importPath})
	if err != nil {
		return nil, err
	}
	return files, checkOneSchema(c.Out, files[0].Name)
}

func typescriptFiles(c *generateCommand, _ *schema.Schema, p *model.Protocol) ([]model.File, error) {
	return typescript.Files(p, c.File)
}

func csharpFiles(c *generateCommand, _ *schema.Schema, p *model.Protocol) ([]model.File, error) {
	return csharp.Files(p, c.File, c.Package)
}
