package main

import (
	"cmp"
	"errors"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/savings"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const minDictionary = 256

type trainCommand struct {
	Size int `default:"8192" placeholder:"N" help:"The most bytes of messages to keep (8192). A larger dictionary saves a little more, and is slower."`
	inputFlags
	inspectFlags
}

func (c *trainCommand) Run(session *command.Session) error {
	if c.Size < minDictionary || c.Size > trained.MaxContent {
		return command.WrongCall("--size must be from %d to %d", minDictionary, trained.MaxContent)
	}
	if command.IsTerminal(session.Stdout) {
		return command.WrongCall("a dictionary is binary; send it to a file, as in: duskdump train game.pcap > game.dict")
	}
	in, err := c.inspector(session)
	if err != nil {
		return err
	}
	s := in.options.Schema
	var trainer trained.Trainer
	undeclared := 0
	in.use = func(e capture.Event) error {
		if !trained.Suits(e.Message) || savings.MayBeSecret(s, e.Message) {
			return nil
		}
		trainer.Add(e.Message)
		if !declaresAll(s, e.Message) {
			undeclared++
		}
		return nil
	}
	err = c.read(in)
	d := trainer.Train(c.Size)
	if d == nil {
		return cmp.Or(err, errors.New("found no message to train on: logins, secrets and those under 8 bytes don't count"))
	}
	if undeclared > 0 {
		session.Warn("no schema declares all that is in %d of the messages, so any secret in those may be in the dictionary; give the game's with --schema", undeclared)
	}
	session.Out.Write(d.File()) // its error sticks, and is reported at the end
	return err
}

// declaresAll reports whether s, which may be nil, knows every part of m, and so can vouch
// that it has no secret. A name alone proves nothing, since s may be another game's.
func declaresAll(s *schema.Schema, m dusk.Message) bool {
	if s == nil {
		return false
	}
	if m.Name() == netwire.MsgRoom {
		for carried := range m.Get(netwire.FieldRoomCarried).Fields() {
			if !declaresAll(s, carried) {
				return false
			}
		}
	}
	unknown, err := s.Validate(m, schema.Either)
	return err == nil && len(unknown) == 0
}
