package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// How a replay keeps in step
//
// It takes the capture's events one at a time, so a long capture costs no memory. A client's
// message is sent when it is due. A server's message is waited for if it is compared, or if it
// is a login's verdict or a query, which the client's next message may answer. When such a reply
// is late, all that follows is put off by as much, so a slow server sees the same pauses.
//
// Replies that come before the capture has got to them wait in a queue.

const (
	// maxEarlyBytes bounds that queue, with each reply counted as earlyCost more than it is.
	maxEarlyBytes = 64 << 20
	earlyCost     = 64

	// longestPause keeps a capture's times, divided by the speed, within a Duration.
	longestPause = 100 * 365 * 24 * time.Hour
)

// A Replay plays the client's side of one connection in a capture.
type Replay struct {
	Server
	Conn int
	// Speed divides the pauses. It is above 0.
	Speed float64
	// Expect compares the replies' names and shapes with the capture's, in order. It passes
	// over the names in Except, and what may be lost on the way.
	Expect bool
	Except []dusk.Name
	// Timeout is how much later than in the capture a reply may come.
	Timeout time.Duration
}

// Totals count a replay's messages.
type Totals struct{ Sent, Matched int }

// Run plays the events that read gives to its argument. It connects at the first one of
// the chosen connection, and stops at the first difference.
func (r Replay) Run(read func(handle func(capture.Event) error) error) (Totals, error) {
	p := player{Replay: r}
	err := read(p.handle)
	if p.client != nil {
		defer p.client.close()
	}
	if err == nil {
		err = p.finish()
	}
	return p.Totals, err
}

// A player is one run of a Replay.
type player struct {
	Replay
	Totals
	client *client // nil until the connection's first event
	ended  bool    // the link has ended, and its last reply has been taken

	// What the capture has at recordedAt is due at dueAt.
	recordedAt, dueAt time.Time
	latest            time.Time // of the last event that was played

	early      []dusk.Message // replies that are yet to be compared
	earlyBytes int

	// owed is how many more replies of each name the capture has had than the server has sent.
	// It is kept up only for those that are waited for and not compared.
	owed [256]int
}

func (p *player) handle(e capture.Event) error {
	switch {
	case e.Origin.Conn == 0 && e.Note == "":
		return errors.New("a bare stream has no connections, directions or times; give a capture or a recording, or use send")
	case e.Origin.Conn != p.Conn || e.Note != "" && !e.Loss:
		return nil
	case e.Loss:
		return fmt.Errorf("the replay can't go past what the capture lacks: %s", e.Note)
	case trained.IsContainer(e.Message.Type()):
		return nil // it is closed, and the note that follows ends the replay
	}
	if p.client == nil {
		if err := p.start(e); err != nil {
			return err
		}
	}
	if p.client.upkeep.includes(e.Message) {
		return nil
	}
	var err error
	if e.Origin.From == schema.FromClient {
		err = p.send(e)
	} else {
		err = p.await(e)
	}
	p.latest = e.Origin.Time
	return err
}

func (p *player) start(first capture.Event) (err error) {
	p.client, err = p.connect()
	p.recordedAt = first.Origin.Time
	p.latest = first.Origin.Time
	p.dueAt = time.Now()
	return err
}

// due returns when to play what the capture has at a time.
func (p *player) due(recorded time.Time) time.Time {
	pause := float64(max(recorded.Sub(p.recordedAt), 0)) / p.Speed
	return p.dueAt.Add(time.Duration(min(pause, float64(longestPause))))
}

func (p *player) send(e capture.Event) error {
	m := e.Message
	if p.client.upkeep.is(m, protocol.MSG_AUTH) && m.Type() == dusk.TypeList {
		// On the server that gave it out, a token would take the seat from its player.
		if m.Get(netwire.FieldAuthSeat).Has(netwire.FieldSeatToken) {
			return fmt.Errorf("conn %d resumes a seat, whose token is of no use to a replay; play the connection that logged in", p.Conn)
		}
		// The instance would make the server take the replay for the recorded client.
		m = m.Without(netwire.FieldAuthInstance)
		// Replies that are compressed with any other dictionary couldn't be opened.
		if id, _ := m.Get(netwire.FieldAuthDictionary).Text(); p.Dictionary == nil || id != p.Dictionary.ID() {
			m = m.Without(netwire.FieldAuthDictionary)
		}
	}
	if err := p.listen(p.due(e.Origin.Time), never); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), p.Timeout)
	defer cancel()
	err := p.client.send(ctx, m)
	if err != nil && p.client.link.Err() != nil {
		if p.client.upkeep.is(m, protocol.MSG_QUIT) {
			return nil // both ends were leaving
		}
		// The last replies may say why the server left.
		err = errors.Join(p.listen(time.Now().Add(p.Timeout), never), p.client.whyEnded())
	} else if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the server didn't take it within %v", p.Timeout)
	}
	if err != nil {
		return fmt.Errorf("the client's message %d, of %s, can't be sent: %w", p.Sent+1, clock(e), err)
	}
	p.Sent++
	return nil
}

// await waits for the server's counterpart of a recorded reply, if the replay depends on it.
func (p *player) await(e capture.Event) error {
	m := e.Message
	// A server's own timers run at their usual speed.
	deadline := time.Now().Add(max(e.Origin.Time.Sub(p.latest), 0)).Add(p.Timeout)
	var err error
	switch {
	case p.compares(m):
		err = p.compare(e, deadline)
	case p.client.upkeep.is(m, protocol.MSG_AUTH), p.client.upkeep.is(m, protocol.MSG_QUERY):
		owed := &p.owed[m.Name()]
		*owed++
		err = p.listen(deadline, func() bool { return *owed <= 0 })
		*owed = min(*owed, 0) // one that never came is given up
	default:
		return nil
	}
	if now := time.Now(); now.After(p.due(e.Origin.Time)) {
		p.recordedAt = e.Origin.Time
		p.dueAt = now
	}
	return err
}

func (p *player) compares(m dusk.Message) bool {
	if !p.Expect || slices.Contains(p.Except, m.Name()) || p.client.upkeep.is(m, netwire.MsgUpdate) {
		return false
	}
	if p.Schema == nil {
		return true
	}
	declared := p.Schema.Message(m.Name(), schema.FromServer)
	return declared == nil || !declared.Unreliable
}

func (p *player) compare(e capture.Event, deadline time.Time) error {
	if err := p.listen(deadline, p.hasEarly); err != nil {
		return err
	}
	var how string
	switch {
	case p.hasEarly():
		live := p.early[0]
		p.early = p.early[1:]
		p.earlyBytes -= len(live.Wire()) + earlyCost
		how = difference(p.Schema, p.withoutDictionary(e.Message), p.withoutDictionary(live))
	case p.ended:
		how = fmt.Sprintf("the capture has %s, and %v", describe(p.Schema, e.Message), p.client.whyEnded())
	default:
		how = fmt.Sprintf("the capture has %s, and the server sent nothing for %v", describe(p.Schema, e.Message), p.Timeout)
	}
	if how != "" {
		return fmt.Errorf("reply %d, of %s, differs: %s", p.Matched+1, clock(e), how)
	}
	p.Matched++
	return nil
}

// withoutDictionary leaves out of a welcome what depends on whether the replay holds the dictionary.
func (p *player) withoutDictionary(m dusk.Message) dusk.Message {
	if p.client.upkeep.is(m, protocol.MSG_AUTH) && m.Has(netwire.FieldAuthDictionary) {
		return m.Without(netwire.FieldAuthDictionary)
	}
	return m
}

func (p *player) finish() error {
	if p.client == nil {
		return fmt.Errorf("there is no conn %d; duskdump conns lists the connections", p.Conn)
	}
	if err := p.listen(time.Now().Add(p.Wait), p.hasEarly); err != nil {
		return err
	}
	if p.hasEarly() {
		return fmt.Errorf("reply %d differs: the capture has no more, and the server sent %s", p.Matched+1, describe(p.Schema, p.early[0]))
	}
	return nil
}

func (p *player) hasEarly() bool { return len(p.early) > 0 }

func never() bool { return false }

// listen takes replies until the deadline, the end of the link, or until it has enough.
// Past the deadline it still takes those that have come.
func (p *player) listen(deadline time.Time, enough func() bool) error {
	for range len(p.client.replies) {
		if err := p.take(<-p.client.replies); err != nil {
			return err
		}
	}
	timeUp := time.After(time.Until(deadline))
	for !p.ended && !enough() {
		select {
		case reply, open := <-p.client.replies:
			if !open {
				p.ended = true
			} else if err := p.take(reply); err != nil {
				return err
			}
		case <-timeUp:
			return nil
		}
	}
	return nil
}

func (p *player) take(reply capture.Event) error {
	m := reply.Message
	p.owed[m.Name()]--
	if p.compares(m) {
		if p.earlyBytes > maxEarlyBytes {
			return fmt.Errorf("the server is more than %d MiB of replies ahead of the capture", maxEarlyBytes>>20)
		}
		p.early = append(p.early, m)
		p.earlyBytes += len(m.Wire()) + earlyCost
	}
	reply.Origin.Conn = p.Conn
	return p.Show(reply)
}

// clock gives an event's time as a dump shows it.
func clock(e capture.Event) string { return e.Origin.Time.Format("15:04:05.000") }
