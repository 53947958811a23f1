package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/tool/command"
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

// inputFlags say how the messages are stored.
type inputFlags struct {
	Input string   `enum:"auto,raw,hex,base64,pcap" default:"auto" placeholder:"KIND" help:"auto (the default), raw, hex, base64 or pcap (which is pcapng too)."`
	Port  *uint16  `placeholder:"N" help:"The server's TCP port in a capture. Without it, connections are judged by what they carry."`
	Files []string `arg:"" optional:"" name:"file" help:"None, or -, is standard input."`
}

var inputs = map[string]capture.Input{"auto": capture.Auto, "raw": capture.Raw, "hex": capture.Hex, "base64": capture.Base64, "pcap": capture.Pcap}

// read gives each file's events to an inspector.
func (f *inputFlags) read(in *inspector) error {
	options := in.options
	options.Input = inputs[f.Input]
	if f.Port != nil {
		options.Port = *f.Port
		if options.Port == 0 {
			return command.WrongCall("--port must be from 1 to 65535")
		}
	}
	var sequence capture.Sequence
	err := eachInput(in.session, f.Files, func(file input) error {
		prefix := file.name + ": "
		handle := func(e capture.Event) error {
			in.file = prefix
			return in.handle(e)
		}
		options.Idle = nil
		if file.live {
			options.Idle = in.session.Out.Flush
		}
		if err := sequence.Read(file, options, handle); err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
		return nil
	})
	return in.finish(cmp.Or(sequence.Close(), err))
}

// An input is an open file.
type input struct {
	io.Reader
	name string
	live bool // a read may have to wait
}

// eachInput reads each file, or standard input. Like cat, it reports a bad file
// and goes on to the next.
func eachInput(session *command.Session, files []string, read func(input) error) (result error) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, file := range files {
		err := readInput(session, file, read)
		if err := session.Out.Flush(); err != nil {
			return err
		}
		if command.IsWrongCall(err) {
			return err
		} else if err != nil {
			session.Warn("%s", withFlagHints(err.Error()))
			result = command.ErrReported
		}
	}
	return result
}

func readInput(session *command.Session, file string, read func(input) error) error {
	in := input{session.Stdin, "<stdin>", true}
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		in.Reader, in.name = f, file
	}
	if f, ok := in.Reader.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			var done func()
			in.Reader, done = session.Progress(f, info.Size())
			in.live = false
			defer done()
		} else if command.IsTerminal(f) {
			session.Warn("reading from the terminal, up to Ctrl-D; --help shows other ways")
		}
	}
	return read(in)
}
