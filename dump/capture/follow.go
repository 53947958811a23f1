package capture

import (
	"bufio"
	"cmp"
	"io"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
)

// followed reads what tshark prints of the connections that it follows. That has
// both directions, but no times.
func (r reading) followed(input *bufio.Reader) error {
	var stopped error
	t := newTraffic(r.Options, func(e report) {
		e.Origin = dump.Origin{Offset: e.Origin.Offset, From: e.Origin.From}
		if stopped == nil {
			stopped = r.handle(e.Event)
		}
	})
	var c *conversation
	finish := func() {
		if c != nil {
			c.Close(false)
			t.roster.remove(c.entry)
		}
	}
	parts := pasted.NewFollow(input)
	for stopped == nil {
		part, err := parts.Read()
		if err != nil {
			finish()
			if err == io.EOF {
				t.summarize()
				err = nil
			}
			return cmp.Or(stopped, err)
		}
		if part.First {
			finish()
			c = t.newConversation(part.Ends, false)
			c.admit()
		}
		c.Data(tcp.Side(part.Node), part.Data, tcp.Arrival{})
	}
	return stopped
}
