package compat

import (
	"context"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game2"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/protocol/handshake"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The addresses on the simulated network that the recordings were made on.
const (
	firstURL  = "tcp://127.0.0.1:7000"
	secondURL = "tcp://127.0.0.1:7001"
)

var loopback = netip.MustParseAddr("127.0.0.1")

// An actor plays one side of a recording against today's code. It sends each of that side's
// messages once the peer has sent those that came before it. The game's own messages must be
// as recorded. Of netcode's only the name must be, and the peer may send more of those.
type actor struct {
	t     *testing.T
	side  schema.Direction
	token dusk.Message // of the seat that today's server gave
}

// play acts out one connection, and ends it.
func (a *actor) play(l *link.Link, events []capture.Event) {
	defer l.Abort(nil)
	ctx, cancel := context.WithTimeout(a.t.Context(), time.Minute)
	defer cancel()
	for _, e := range events {
		switch {
		case e.Origin.From == a.side:
			assert.NoError(a.t, l.Send(a.withLiveToken(e.Message)))
		case isTimed(e.Message.Name()):
		case !assert.NoError(a.t, a.await(ctx, l, e.Message), "waiting for %v", e.Message):
			return
		}
	}
	time.Sleep(100 * time.Millisecond) // for the last to arrive
}

// isTimed reports whether a clock decides how many messages of this name are sent.
func isTimed(name dusk.Name) bool {
	switch name {
	case handshake.MSG_PING, netwire.MsgProbe, netwire.MsgEcho, netwire.MsgControl, netwire.MsgReport:
		return true
	}
	return false
}

func (a *actor) await(ctx context.Context, l *link.Link, want dusk.Message) error {
	for {
		m, err := l.Receive(ctx)
		if err != nil {
			return err
		}
		if m.Name() != want.Name() {
			continue
		}
		switch {
		case m.Name() == handshake.MSG_AUTH && m.Get(netwire.FieldAuthSeat).Has(netwire.FieldSeatToken):
			a.token = m.Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatToken)
		case m.Name() > handshake.MSG_QUERY && m.Name() < netwire.First:
			assert.Equal(a.t, want.Wire(), m.Wire())
		}
		return nil
	}
}

// withLiveToken has a recorded client ask for the seat that it has now, since tokens are random.
func (a *actor) withLiveToken(m dusk.Message) dusk.Message {
	if a.side != schema.FromClient || m.Name() != handshake.MSG_AUTH || !m.Has(netwire.FieldAuthSeat) {
		return m
	}
	return m.With(m.Get(netwire.FieldAuthSeat).With(a.token))
}

// A recording is a client's connections, and the URL that each of them dialled.
type recording struct {
	file string
	urls []string
}

func (r recording) connections(t *testing.T) (all [][]capture.Event) {
	conn := -1
	for _, e := range eventsV2(t, r.file, capture.Options{Schema: game2.Schema()}) {
		if e.Origin.Conn != conn {
			conn = e.Origin.Conn
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], e)
	}
	require.Len(t, all, len(r.urls))
	return all
}

// serve has the recorded servers serve today's client.
func (r recording) serve(t *testing.T, client func(*testing.T, link.Options)) {
	synctest.Test(t, func(t *testing.T) {
		links := link.Options{Network: sim.New(1, sim.Conditions{})}
		listeners := map[string]*link.Listener{}
		for _, url := range []string{firstURL, secondURL} {
			listeners[url] = listen(t, url, links)
			defer listeners[url].Close()
		}
		connections := r.connections(t)
		a := actor{t: t, side: schema.FromServer}
		go func() {
			for i, events := range connections {
				l, err := listeners[r.urls[i]].Accept(t.Context())
				if !assert.NoError(t, err) {
					return
				}
				a.play(l, events)
			}
		}()
		client(t, links)
		time.Sleep(time.Minute) // for the links to close
	})
}

// dial has the recorded client play on today's servers.
func (r recording) dial(t *testing.T, servers func(*testing.T, link.Options) (finish func())) {
	synctest.Test(t, func(t *testing.T) {
		links := link.Options{Network: sim.New(1, sim.Conditions{})}
		finish := servers(t, links)
		defer finish()
		a := actor{t: t, side: schema.FromClient}
		for i, events := range r.connections(t) {
			l, err := link.Dial(t.Context(), r.urls[i], links)
			require.NoError(t, err)
			a.play(l, events)
			synctest.Wait()
		}
	})
}

func listen(t *testing.T, url string, links link.Options) *link.Listener {
	listener, err := link.Listen(url, links)
	require.NoError(t, err)
	return listener
}
