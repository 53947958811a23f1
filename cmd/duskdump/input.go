package main

import (
	"errors"
	"io"
	"os"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/command"
	"github.com/duskmsg/duskmsg/internal/scan"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// protocolFlags say what the messages are.
type protocolFlags struct {
	Schema   string `placeholder:"FILE|none" help:"The .dusk file that names the messages and marks their secrets. The default is the DuskZ protocol."`
	MaxSize  int    `placeholder:"N" default:"16777216" help:"The largest message, in bytes (16 MiB)."`
	MaxDepth int    `placeholder:"N" default:"64" help:"The deepest nest of lists (64; at most 1000)."`
}

func (f *protocolFlags) load() (*schema.Schema, dusk.Limits, error) {
	limits := dusk.Limits{MaxSize: f.MaxSize, MaxDepth: f.MaxDepth}
	switch {
	case f.MaxSize < 1 || int64(f.MaxSize) > scan.MaxSize:
		return nil, limits, command.WrongCall("--max-size must be from 1 to %d", scan.MaxSize)
	case f.MaxDepth < 1 || f.MaxDepth > scan.MaxDepth:
		return nil, limits, command.WrongCall("--max-depth must be from 1 to %d", scan.MaxDepth)
	case f.Schema == "":
		return protocol.Schema(), limits, nil
	case f.Schema == "none":
		return nil, limits, nil
	}
	s, err := schema.Load(f.Schema)
	return s, limits, err
}

// eachInput reads each file, or standard input. Like cat, it reports a bad file
// and goes on to the next.
func eachInput(session *command.Session, files []string, read func(name string, input io.Reader) error) (result error) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, file := range files {
		err := readInput(session, file, read)
		if err := session.Out.Flush(); err != nil {
			return err
		}
		if err != nil {
			session.Report(err)
			result = command.ErrReported
		}
	}
	return result
}

func readInput(session *command.Session, file string, read func(name string, input io.Reader) error) error {
	if file == "-" {
		return read("<stdin>", session.Prompt(session.Stdin))
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	return errors.Join(read(file, session.Prompt(f)), f.Close())
}
