package client

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/protocol"
)

// The original server never says that a command is done, so a pause has to stand for that.
const (
	pause       = time.Second
	longestWait = 15 * time.Second // for a pause, since other players may never stop talking
)

// Finish sends commands, and waits until they and all before them have been answered,
// and any walk has ended. If the server sends no receipts, that is a guess.
func (c *Client) Finish(ctx context.Context, commands ...string) error {
	if c.session.Has(dialect.FEATURE_RECEIPTS) {
		return c.Do(ctx, append(slices.Clip(commands), "wait")...)
	}
	if err := c.Do(ctx, commands...); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < longestWait; {
		before := c.answers
		limited, cancel := context.WithTimeout(ctx, pause)
		err := c.Wait(limited, func() bool { return c.answers != before })
		cancel()
		if err != nil {
			return cmp.Or(c.err, ctx.Err()) // neither, if it was the pause that ended the wait
		}
	}
	return nil
}

// mayAnswer reports whether a message is chat or the player's own step. Other news, such
// as a monster's step, comes all the time.
func mayAnswer(m dusk.Message, player int64) bool {
	id, _ := m.EntityID()
	return m.Name() == protocol.MSG_CHAT || m.Name() == protocol.MSG_MOVE && id == player
}
