package room

import (
	"cmp"
	"errors"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// minReportInterval keeps a client within a server's default rate, however fast the room ticks.
const minReportInterval = time.Second / 60

// mirroring is a client's end of a room's replication. It is zero without a mirror.
type mirroring struct {
	mirror  *replica.Mirror
	flushed bool // by the game, since the timer last fired
}

func (c *Client) wireMirror(options ClientOptions) {
	c.mirror = options.Mirror
	if c.mirror == nil {
		return
	}
	onError := options.OnError
	if onError == nil {
		onError = func(err error) { slog.Error("update refused", "error", err.Error()) }
	}
	c.loop.HandleName(replica.MSG_UPDATE, func(s *session.Session, update dusk.Message) {
		if s != c.session {
			return
		}
		if err := c.mirror.Receive(update); err != nil {
			onError(err)
		}
	})
}

func (c *Client) resetMirror() {
	if c.mirror != nil {
		c.mirror.Reset()
	}
}

// Flush sends the mirror's report now. The client does that by itself once a tick. A game
// calls Flush after giving the mirror an input, so that the input needn't wait.
func (c *Client) Flush() {
	c.flushed = true
	c.report()
}

func (c *Client) report() {
	if c.mirror == nil || c.session == nil {
		return
	}
	report, due := c.mirror.Flush()
	if !due {
		return
	}
	if err := c.session.SendWith(report, link.Delivery{Mode: link.Unreliable}); errors.Is(err, dusk.ErrTooLarge) {
		c.session.Send(report)
	}
}

// startReporting has a report sent in each tick, for as long as the session lasts.
func (c *Client) startReporting() {
	if c.mirror == nil {
		return
	}
	s := c.session
	var timer *time.Timer
	onLoop := func() {
		if s != c.session {
			return
		}
		if !c.flushed {
			c.report()
		}
		c.flushed = false
		timer.Reset(max(cmp.Or(c.entry.Tick, defaultTick), minReportInterval))
	}
	timer = time.AfterFunc(defaultTick, func() { c.loop.Do(onLoop) })
}
