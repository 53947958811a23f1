package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/netcode/session"
)

type playCommand struct {
	Address string `arg:"" name:"addr" default:"127.0.0.1:7423" help:"host:port, or a tcp://, ws:// or quic:// URL (${default})."`
}

func (c *playCommand) Run(ctx context.Context, std streams) error { return play(ctx, c.Address, std) }

type soloCommand struct{ gameFlags }

func (c *soloCommand) Run(ctx context.Context, std streams) error {
	h, err := c.open(slog.New(slog.DiscardHandler)) // a log would scribble on the screen
	if err != nil {
		return err
	}
	defer h.close()
	return h.during(ctx, func(ctx context.Context, address string) error { return play(ctx, address, std) })
}

// play reads a name, a password and then commands, a line each.
func play(ctx context.Context, address string, std streams) error {
	lines := bufio.NewScanner(std.in)
	next := func() string { lines.Scan(); return lines.Text() }
	name, pass := next(), next()
	c, err := client.Dial(ctx, address, client.Options{Player: name, Pass: pass, Answer: client.AsNew("human", pass)})
	if err != nil {
		return err
	}
	defer c.Close()
	for heard := 0; err == nil && lines.Scan(); heard = c.Heard {
		err = c.Do(ctx, lines.Text())
		for _, line := range c.ChatSince(heard) {
			fmt.Fprintln(std.out, line)
		}
	}
	if errors.Is(err, session.ErrQuit) {
		return nil
	}
	return errors.Join(err, lines.Err())
}
