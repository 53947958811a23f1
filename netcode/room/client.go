package room

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// rejoinFor is how long a client goes on asking for its room, while it is told to try again.
const rejoinFor = 2 * time.Minute

// defaultRedirects is enough for a room that moves while a client is on its way there.
const defaultRedirects = 4

// ClientOptions configure a [Client]. The zero value is ready.
type ClientOptions struct {
	// Mirror follows the world of whichever room the client is in. The client gives it the
	// updates, sends its reports, and empties it at each move.
	Mirror *replica.Mirror
	// OnError hears of an update that the mirror refuses. By default that goes to [log/slog].
	OnError func(error)
}

// An Entry says where a client is.
type Entry struct {
	// Name and Kind are empty for the lobby.
	Name, Kind string
	// Tick is the room's [Kind.Tick].
	Tick time.Duration
	// Reason is for the player to read, if it is back in the lobby by no wish of its own.
	Reason string
	// Rejoining says that the client is in the lobby only until it has its room again, which
	// it asks for by itself.
	Rejoining bool
	// Returning says that the room knew the player from a session that was lost, or from
	// its checkpoint. A resume is no entry at all.
	Returning bool
}

// A Client picks rooms on whatever server its loop is connected to, usually by [Client.Redial].
// It belongs to the goroutine that drives that loop. Set it up before the loop runs, and
// from then on use it only from that goroutine.
//
// When a new session starts afresh, the client asks for its last room again by itself.
type Client struct {
	loop    *session.Loop
	session *session.Session // nil between sessions
	entry   Entry

	wishes  int32
	pending *wish   // what it has asked for, or will
	wayBack Request // to the room that it is in; it has no Name in the lobby

	onEnter   []func(Entry)
	onRefused []func(Request, *session.Refusal)
	mirroring
}

// A wish is a join that has had no answer.
type wish struct {
	request Request
	number  int32     // 0 until it is sent
	giveUp  time.Time // zero unless the client repeats it by itself
}

func (w *wish) again() bool { return !w.giveUp.IsZero() }

// NewClient returns the client of a loop. Call it before that loop's first session is dialled.
func NewClient(loop *session.Loop, options ClientOptions) *Client {
	c := &Client{loop: loop}
	session.Handle(loop, c.receive)
	loop.OnJoin(c.begin)
	loop.OnLeave(c.end)
	c.wireMirror(options)
	return c
}

// Redial is [session.Redial] on the client's loop, for a goroutine of its own. It keeps a
// seat for 30 seconds and follows 4 redirects, where the options have zero. Below zero
// turns either off.
func (c *Client) Redial(ctx context.Context, address string, options session.ClientOptions) error {
	options.Resume.Keep = cmp.Or(options.Resume.Keep, defaultKeep)
	options.Redirects = cmp.Or(options.Redirects, defaultRedirects)
	return session.Redial(ctx, address, c.loop, options)
}

// Session returns the client's session, or nil between two.
func (c *Client) Session() *session.Session { return c.session }

// Room returns where the client is, or was when its session ended.
func (c *Client) Room() Entry { return c.entry }

// OnEnter adds a function to run when the client has come to a room, or back to the lobby.
// The mirror is empty by then. The messages that follow are that place's, and what the client
// sends from now on goes there.
func (c *Client) OnEnter(f func(Entry)) { c.onEnter = append(c.onEnter, f) }

// OnRefused adds a function to run when a join has failed. The client stays where it was.
func (c *Client) OnRefused(f func(Request, *session.Refusal)) { c.onRefused = append(c.onRefused, f) }

// Join asks for a room, in place of any join that has had no answer. With no session, it
// asks when there is one. Messages that were sent before it, with the usual delivery, are
// handled where the client is now. Any others before OnEnter may be handled nowhere.
func (c *Client) Join(request Request) {
	c.pending = &wish{request: Request{Name: request.Name, Kind: request.Kind, Password: request.Password}}
	c.ask()
}

// Leave asks for the lobby.
func (c *Client) Leave() {
	c.pending = nil
	c.wayBack = Request{}
	if c.hasRooms() {
		session.Send(c.session, control.MsgRoomFromClient{Leave: &struct{}{}})
	}
}

func (c *Client) hasRooms() bool { return c.session != nil && c.session.Has(Feature) }

// ask sends the pending wish, if there is a session for it.
func (c *Client) ask() {
	w := c.pending
	if w == nil || c.session == nil {
		return
	}
	c.wishes++
	w.number = c.wishes
	m := control.MsgRoomFromClient{Join: &control.Join{
		Wish: w.number, Name: w.request.Name, Kind: w.request.Kind, Password: w.request.Password, Again: w.again(),
	}}.Encode()
	refusal := control.Refused{Wish: w.number}
	switch {
	case !c.hasRooms():
		refusal.Reason = "This server has no rooms."
	case m.Err() != nil:
		refusal.Reason = "The room's name or password is too long."
	default:
		c.session.SendWith(m, link.Delivery{Secret: true})
		return
	}
	c.loop.Do(func() { c.refused(refusal) })
}

// askAfter sends the pending wish after a wait, unless something has taken its place by then.
func (c *Client) askAfter(wait time.Duration) {
	w := c.pending
	number := w.number
	time.AfterFunc(wait, func() {
		c.loop.Do(func() {
			if c.pending == w && w.number == number {
				c.ask()
			}
		})
	})
}

// begin runs when a session has logged in, which puts it in the lobby.
func (c *Client) begin(s *session.Session) {
	c.session = s
	if c.pending == nil && c.wayBack.Name != "" {
		c.pending = &wish{request: c.wayBack, giveUp: time.Now().Add(rejoinFor)}
	} else if w := c.pending; w != nil && (w.number != 0 || w.again()) {
		w.giveUp = time.Now().Add(rejoinFor)
	}
	c.wayBack = Request{}
	c.ask()
	c.startReporting()
	if c.entry.Name == "" {
		c.resetMirror()
		return
	}
	c.enter(Entry{Reason: "The connection has changed.", Rejoining: c.isRejoining()})
}

func (c *Client) isRejoining() bool { return c.pending != nil && c.pending.again() }

func (c *Client) end(s *session.Session, err error) {
	if s != c.session {
		return
	}
	c.session = nil
	if errors.Is(err, session.ErrClosed) {
		c.pending = nil
		c.wayBack = Request{}
	}
}

func (c *Client) receive(s *session.Session, m control.MsgRoomFromServer) {
	switch {
	case s != c.session:
	case m.Entered != nil:
		c.entered(*m.Entered)
	case m.Refused != nil:
		c.refused(*m.Refused)
	}
}

func (c *Client) entered(e control.Entered) {
	last := c.wayBack
	c.wayBack = Request{Name: e.Name, Kind: e.Kind}
	switch w := c.pending; {
	case w == nil && e.Retry > 0 && last.Name != "":
		c.pending = &wish{request: last, giveUp: time.Now().Add(e.Retry).Add(rejoinFor)}
		c.askAfter(e.Retry)
	case w == nil || e.Name == "":
	case e.Wish != 0 && e.Wish == w.number || w.again() && w.request.fits(e):
		c.wayBack.Password = w.request.Password
		c.pending = nil
	case w.again():
		c.pending = nil // the server has other plans
	}
	c.enter(Entry{Name: e.Name, Kind: e.Kind, Tick: e.Tick, Reason: e.Reason, Rejoining: c.isRejoining(), Returning: e.Returning})
}

// fits reports whether a request could have led to this room.
func (r Request) fits(e control.Entered) bool {
	return r.Name == e.Name || r.Name == "" && r.Kind == e.Kind
}

func (c *Client) enter(e Entry) {
	c.entry = e
	c.resetMirror()
	for _, f := range c.onEnter {
		f(e)
	}
}

func (c *Client) refused(r control.Refused) {
	w := c.pending
	if w == nil || r.Wish != w.number {
		return
	}
	if r.Retry > 0 && r.Retry < time.Until(w.giveUp) {
		c.askAfter(r.Retry)
		return
	}
	c.pending = nil
	for _, f := range c.onRefused {
		f(w.request, &session.Refusal{Reason: r.Reason, RetryAfter: r.Retry})
	}
}
