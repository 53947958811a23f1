package bots

import (
	"context"
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	deafName = "Botdeaf"
	askEvery = 12 * time.Millisecond // just within what a session allows
)

// playDeaf asks for the longest answer there is, and never reads. Each time the
// server drops it for that, it comes back. It returns nil when ctx ends.
func (c *crowd) playDeaf(ctx context.Context, drops *int) error {
	account, err := client.Dial(ctx, c.address, client.Options{
		Player: deafName, Pass: c.Password, Answer: client.AsNew(c.World.Races[0].Name, c.Password), Network: c.Network,
	})
	if err == nil {
		account.Close()
	}
	for err == nil {
		if err = c.askUntilDropped(ctx); err == nil {
			*drops++
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("%s: %w", deafName, err)
}

// askUntilDropped returns nil once the server has dropped its connection.
func (c *crowd) askUntilDropped(ctx context.Context) error {
	l, err := link.Dial(ctx, c.address, link.Options{Transports: client.Transports(), Network: c.Network})
	if err != nil {
		return err
	}
	defer l.Abort(nil)
	err = link.Send(l, protocol.MsgAuthFromClient{Player: deafName, Pass: c.Password})
	for ticks := time.Tick(askEvery); err == nil; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			err = link.Send(l, protocol.MsgCommand{Value: "help"})
		}
	}
	return nil
}
