package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/bots"
)

type botsCommand struct {
	Address  string        `arg:"" name:"addr" default:"127.0.0.1:7423" help:"host:port, or a tcp://, ws:// or quic:// URL (${default})."`
	Players  int           `default:"20" placeholder:"N" help:"How many bots (${default})."`
	For      time.Duration `default:"10s" placeholder:"DURATION" help:"How long to measure, once all are in (${default})."`
	Rate     float64       `default:"5" placeholder:"N" help:"Commands a second from each (${default})."`
	Deaf     bool          `help:"Add a client that keeps asking, and never reads."`
	Serve    bool          `help:"Ignore the address, and run a server that leaves nothing behind."`
	Password string        `default:"clockwork" placeholder:"TEXT" help:"For the bots' accounts (${default})."`
	worldFlag
}

func (c *botsCommand) Validate() error {
	switch {
	case c.Players < 1 || c.Players > bots.Most:
		return fmt.Errorf("--players must be from 1 to %d", bots.Most)
	case c.For <= 0:
		return errors.New("--for must be above zero")
	case !(c.Rate >= 0.01 && c.Rate <= 1000):
		return errors.New("--rate must be from 0.01 to 1000")
	}
	return nil
}

func (c *botsCommand) Run(ctx context.Context, std streams) error {
	w, err := c.load()
	if err != nil {
		return err
	}
	measure := func(ctx context.Context, address string) error {
		report, err := bots.Run(ctx, address, bots.Options{
			World: w, Players: c.Players, Password: c.Password, Rate: c.Rate, For: c.For, Deaf: c.Deaf, Progress: std.err,
		})
		if report != nil {
			fmt.Fprint(std.out, report)
		}
		return suggestServing(err)
	}
	if c.Serve {
		return hostBriefly(ctx, w, slog.New(slog.DiscardHandler), measure)
	}
	return measure(ctx, c.Address)
}

// suggestServing adds advice to the error of a dial that no server answered. It
// doesn't look for ECONNREFUSED, which Windows reports by another number.
func suggestServing(err error) error {
	failure, ok := errors.AsType[*net.OpError](err)
	if ok && failure.Op == "dial" && failure.Addr != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w\nStart `mud serve` first, or add --serve", err)
	}
	return err
}
