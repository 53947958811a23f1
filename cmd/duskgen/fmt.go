package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type fmtCommand struct {
	Check bool     `help:"Change nothing. List the files that would change, and exit with 1 if there are any."`
	Files []string `arg:"" name:"file" help:"The schemas."`
}

func (c *fmtCommand) Run(session *command.Session) error {
	var outcome error
	for _, file := range c.Files {
		if err := c.format(session, file); err != nil {
			session.Report(reportSchemaErrors(session, err))
			outcome = command.ErrReported
		}
	}
	return outcome
}

func (c *fmtCommand) format(session *command.Session, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	var source bytes.Buffer
	formatted, err := schema.Format(file, io.TeeReader(f, &source))
	f.Close()
	switch {
	case err != nil || bytes.Equal(formatted, source.Bytes()):
		return err
	case c.Check:
		fmt.Fprintln(session.Out, file)
		return command.ErrReported
	}
	return replaceFile(file, formatted)
}

// replaceFile gives a file new content in one step, so that a full disk loses nothing.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file, so it can't be rewritten", path)
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".duskgen")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Chmod(info.Mode()), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
