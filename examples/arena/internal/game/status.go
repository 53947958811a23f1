package game

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/netcode/session"
)

// stallTime is how overdue a message is before the player is told.
const stallTime = time.Second

// A connection is what the status line knows of a player's session.
type connection struct {
	session   *session.Session
	pingAfter time.Duration // not above 0 if it is left to the session

	messages    uint64 // received so far
	lastMessage time.Time
}

// Watch has the status line report on the player's session, which pings after a silence
// of pingAfter. Call it for each session.
func (g *Game) Watch(s *session.Session, pingAfter time.Duration) {
	g.player.connection = &connection{session: s, pingAfter: pingAfter, lastMessage: time.Now()}
	g.player.lastUpdate = time.Now()
}

// Pause has the page say why the player is out of the game, and that it is getting back in.
func (g *Game) Pause(reason string) { g.player.paused = cmp.Or(reason, "The room has closed.") }

// Resume ends a pause.
func (g *Game) Resume() {
	g.player.paused = ""
	g.player.lastUpdate = time.Now()
}

// Trouble returns why the player isn't playing just now, or nil if it is.
func (g *Game) Trouble() error {
	if line, stalled := g.player.status(); stalled || !g.player.mirror.Synced() {
		return errors.New(line)
	}
	return nil
}

func (c *connection) tick() {
	if messages := c.session.Link().Stats().Received.Messages; messages != c.messages {
		c.messages = messages
		c.lastMessage = time.Now()
	}
}

// status returns the status line, and whether it tells of a silence. An authority sends
// updates all the time, but a relay may send nothing more than its answers to pings.
func (p *player) status() (line string, stalled bool) {
	if p.paused != "" {
		return p.paused + " Getting back in…", true
	}
	c := p.connection
	if c == nil {
		return p.role(), false
	}
	rtt := c.session.RTT()
	sinceMessage := time.Since(c.lastMessage)
	sinceUpdate := time.Since(p.lastUpdate)
	switch inRoom := p.node.Term() > 0; {
	case inRoom && c.pingAfter > 0 && sinceMessage > c.pingAfter+rtt+stallTime:
		return noWord("relay", sinceMessage), true
	case inRoom && sinceUpdate > stallTime:
		return noWord("host", sinceUpdate), true
	case sinceUpdate > stallTime:
		return noWord("server", sinceUpdate), true
	case rtt == 0: // not measured yet
		return p.role(), false
	}
	return fmt.Sprintf("%s · %d ms", p.role(), max(rtt.Milliseconds(), 1)), false
}

func noWord(from string, silence time.Duration) string {
	return fmt.Sprintf("No word from the %s for %d s", from, silence/time.Second)
}

func (p *player) role() string {
	switch inRoom := p.node.Term() > 0; {
	case !p.mirror.Synced():
		return "Joining…"
	case inRoom && p.node.Leads():
		return "In a room, as its host"
	case inRoom:
		return "In a room"
	case p.node.Leads():
		return "Offline"
	}
	return "On a server"
}
