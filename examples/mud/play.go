package main

import (
	"context"
	"log/slog"

	"github.com/duskmsg/duskmsg/examples/mud/internal/terminal"
)

type playCommand struct {
	Address string `arg:"" name:"addr" default:"127.0.0.1:7423" help:"host:port, or a tcp://, ws:// or quic:// URL (${default})."`
}

func (c *playCommand) Run(ctx context.Context, std streams) error {
	return terminal.Play(ctx, c.Address, std.in, std.out)
}

type soloCommand struct{ gameFlags }

func (c *soloCommand) Run(ctx context.Context, std streams) error {
	h, err := c.open(slog.New(slog.DiscardHandler)) // a log would scribble on the screen
	if err != nil {
		return err
	}
	defer h.close()
	return h.during(ctx, func(ctx context.Context, address string) error {
		return terminal.Play(ctx, address, std.in, std.out)
	})
}
