package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/drive"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

var schemes = []string{"tcp", "tls", "ws", "wss", "quic"}

// clientFlags are those of the commands that connect to a server and show its replies.
type clientFlags struct {
	Wait time.Duration `default:"2s" placeholder:"DURATION" help:"How long to listen after the last message (2s), unless the server hangs up."`
	displayFlags
}

// server returns the server at a URL, whose replies go to the inspector.
func (f *clientFlags) server(url string, in *inspector) (drive.Server, error) {
	if scheme, _, found := strings.Cut(url, "://"); found && !slices.Contains(schemes, strings.ToLower(scheme)) {
		return drive.Server{}, command.WrongCall("%q is not one of the schemes %s", scheme, strings.Join(schemes, ", "))
	}
	if f.Wait < 0 {
		return drive.Server{}, command.WrongCall("--wait can't be negative")
	}
	f.show(in)
	options := link.Options{
		Transports: []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})},
		Limits:     in.options.Limits,
	}
	return drive.Server{
		Dial:       func() (*link.Link, error) { return link.Dial(context.Background(), url, options) },
		Schema:     in.options.Schema,
		Dictionary: in.options.Dictionary,
		Wait:       f.Wait,
		Show: func(reply capture.Event) error {
			if err := in.handle(reply); err != nil {
				return err
			}
			return in.session.Out.Flush()
		},
	}, nil
}

type sendCommand struct {
	URL   string   `arg:"" help:"The server: HOST:PORT, or a URL with tcp, tls, ws, wss or quic."`
	Files []string `arg:"" optional:"" name:"file" help:"Files in the text form, JSON Lines or a JSON array. None, or -, is standard input."`
	clientFlags
	inspectFlags
}

func (c *sendCommand) Run(session *command.Session) error {
	in, err := c.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	server, err := c.server(c.URL, in)
	if err != nil {
		return err
	}
	if len(c.Files) == 0 {
		c.Files = []string{"-"}
	}
	// A file that is missing fails the call before anything is sent.
	var inputs []input
	for _, name := range c.Files {
		if name == "-" {
			inputs = append(inputs, input{Reader: session.Stdin, name: "<stdin>"})
			continue
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		inputs = append(inputs, input{Reader: file, name: name})
	}

	err = server.Send(messagesIn(inputs, in.options))
	if errors.Is(err, drive.ErrHungUp) {
		session.Warn("%v", err)
		err = nil
	}
	return in.finish(err)
}

// messagesIn yields the messages of some texts, up to the first error.
func messagesIn(inputs []input, options capture.Options) iter.Seq2[dusk.Message, error] {
	return func(yield func(dusk.Message, error) bool) {
		for _, file := range inputs {
			r := dump.NewReader(file, options.Schema)
			r.SetLimits(options.Limits)
			for m, err := range r.All() {
				if _, ok := errors.AsType[*dump.SyntaxError](err); ok {
					err = fmt.Errorf("%s:%w", file.name, err)
				}
				if !yield(m, err) || err != nil {
					return
				}
			}
		}
	}
}
