package capture

import (
	"cmp"
	"container/list"
	"fmt"
	"net/netip"
	"slices"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/resync"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	maxServers = 1024
	maxListed  = 20 // connections that are left out one by one; the rest are counted

	notDusk = "not Dusk"
)

// traffic is what the connections of a capture or a proxy share.
type traffic struct {
	Options
	limits  wire.Limits
	emit    func(report)
	now     tcp.Arrival
	scanner scan.Scanner // at the start of a message, for guesses to copy
	secrets [schema.FromServer + 1]*resync.Secrets

	servers  map[netip.AddrPort]bool // that were seen to speak plain Dusk
	unjudged list.List               // of *conversation, oldest first
	roster   roster
	messages int64
	// schemaScore is how many more of the first messages fit the schema than don't.
	schemaScore int

	skipped           packet.Skipped
	oneWayConnections int
	leftOut           int
	unlisted          []unlisted
}

// An unlisted counts the connections left out for one reason, past maxListed.
type unlisted struct {
	what        string
	connections int
}

func newTraffic(options Options, emit func(report)) *traffic {
	limits := wire.Limits(options.Limits).Effective()
	return &traffic{Options: options, limits: limits, emit: emit, scanner: scan.NewScanner(limits.MaxSize, limits.MaxDepth), servers: map[netip.AddrPort]bool{}}
}

// budget is how many bytes the streams may hold in all.
func (t *traffic) budget() int {
	return int(min(max(streamBudget, 4*int64(t.limits.MaxSize)), 1<<30))
}

// say emits a note that belongs to no numbered connection.
func (t *traffic) say(loss bool, format string, args ...any) {
	t.emit(report{Event: Event{Origin: dump.Origin{Time: t.now.Time}, Note: fmt.Sprintf(format, args...), Loss: loss}, packet: t.now.Packet})
}

// expects reports whether there is reason to take an address for a Dusk server.
func (t *traffic) expects(server netip.AddrPort) bool {
	if t.Port != 0 {
		return server.Port() == t.Port
	}
	const duskzClient, duskzServer = 7423, 7480 // their default ports differ
	return t.servers[server] || server.Port() == duskzClient || server.Port() == duskzServer
}

// A conversation is one connection, and a [tcp.Receiver].
type conversation struct {
	*traffic
	ends     [2]netip.AddrPort
	streams  [2]stream
	client   tcp.Side
	oriented bool // client is more than a guess

	*entry
	judging   *list.Element // in unjudged
	notes     []func()      // that wait for it to be admitted
	published bool          // it has had an event
	spoke     bool          // a message has been read
	framed    bool          // it is a WebSocket
	ignored   bool
	oneWay    bool // the capture has only one of its directions

	ending End // without the number; How is empty while it is open

	method  string // of its last HTTP request
	carries string // why it is left out, unless it turns to Dusk
}

func (t *traffic) newConversation(ends [2]netip.AddrPort, handshake bool) *conversation {
	c := &conversation{traffic: t, ends: ends, oriented: handshake, entry: t.roster.enter()}
	for side := range c.streams {
		c.streams[side] = stream{conversation: c, side: tcp.Side(side), latest: t.now}
	}
	if !handshake {
		// The server is the end that is expected to be one, or else the lower port.
		first, second := t.expects(ends[0]), t.expects(ends[1])
		c.oriented = first != second
		if c.oriented && first || !c.oriented && ends[0].Port() < ends[1].Port() {
			c.client = 1
		}
	}
	c.judging = t.unjudged.PushBack(c)
	if t.Port != 0 || t.expects(c.server()) {
		c.admit()
	}
	return c
}

func (c *conversation) server() netip.AddrPort { return c.ends[1-c.client] }

// admit takes c for Dusk.
func (c *conversation) admit() {
	if c.admitted {
		return
	}
	// What has been learned of the server holds for its earlier connections too.
	if server := c.server(); !c.framed && !c.expects(server) && len(c.servers) < maxServers && c.Port == 0 {
		c.servers[server] = true
		for place := c.unjudged.Front(); place != nil; {
			other := place.Value.(*conversation)
			place = place.Next()
			if !other.oriented && other.ends[other.client] == server {
				other.client = 1 - other.client
			}
			if other.server() == server {
				other.admit()
			}
		}
		return
	}
	c.unjudged.Remove(c.judging)
	c.admitted = true
	for _, note := range c.notes {
		note()
	}
	c.notes = nil
}

// leaveOut gives up on c, and says why.
func (c *conversation) leaveOut(what string) {
	if c.ignored {
		return
	}
	c.ignored = true
	c.notes = nil
	if !c.published {
		c.roster.remove(c.entry)
	}
	c.unjudged.Remove(c.judging)
	for i := range c.streams {
		c.streams[i].discard(len(c.streams[i].data))
	}
	c.leftOut++
	if c.leftOut <= maxListed {
		c.say(false, "left out %v > %v: %s", c.ends[c.client], c.server(), what)
		return
	}
	i := slices.IndexFunc(c.unlisted, func(u unlisted) bool { return u.what == what })
	if i < 0 {
		i = len(c.unlisted)
		c.unlisted = append(c.unlisted, unlisted{what: what})
	}
	c.unlisted[i].connections++
}

// Data implements [tcp.Receiver], as do the methods below.
func (c *conversation) Data(from tcp.Side, data []byte, at tcp.Arrival) {
	if !c.ignored {
		judged := c.admitted
		c.streams[from].add(data, at)
		if !judged {
			c.streams[1-from].advance(false)
		}
	}
}

func (c *conversation) Gap(from tcp.Side, size int64, cause tcp.Cause) {
	if !c.ignored {
		c.streams[from].gap(size, cause)
	}
}

func (c *conversation) End(from tcp.Side) {
	// The other side may yet show what the connection is.
	c.streams[from].advance(true)
	if c.spoke {
		c.streams[from].end()
	}
}

func (c *conversation) Hangup(from tcp.Side, reset bool) {
	if c.ending.How != "" {
		return
	}
	c.ending = End{Origin: dump.Origin{From: c.streams[from].from()}, How: "closed"}
	c.ending.Origin.Time = c.now.Time
	if reset {
		c.ending.How = "reset"
	}
}

func (c *conversation) Held() (size int, undecided bool) {
	for i := range c.streams {
		s := &c.streams[i]
		size += s.footprint()
		undecided = undecided || s.undecided()
	}
	return size, undecided
}

func (c *conversation) Settle() {
	for _, side := range []tcp.Side{0, 1, 0} { // each may learn from the other
		c.streams[side].advance(true)
	}
}

func (c *conversation) Close(evicted bool) {
	c.Settle()
	silent := c.streams[0].received()+c.streams[1].received() == 0
	if !c.admitted && !silent {
		c.leaveOut(cmp.Or(c.carries, notDusk))
	}
	if c.oneWay && c.spoke {
		c.oneWayConnections++
	}
	c.unjudged.Remove(c.judging)
	if evicted && !silent {
		unfinished := slices.ContainsFunc(c.streams[:], func(s stream) bool { return len(s.data)+len(s.payload) > 0 })
		c.streams[c.client].note(unfinished, "too much is unfinished at once, so this connection is dropped; if it goes on, it gets a new number")
	} else {
		c.streams[0].end()
		c.streams[1].end()
	}
	if !c.published {
		c.roster.remove(c.entry)
		return
	}
	if evicted && c.ending.How == "" {
		c.ending = End{Origin: dump.Origin{Time: c.now.Time}, How: "forgotten"}
	}
	if c.Ended != nil && c.ending.How != "" {
		c.reportEnd()
	}
}

// reportEnd emits c's end after all that it sent, which may have followed one side's FIN.
func (c *conversation) reportEnd() {
	origin := c.ending.Origin
	for i := range c.streams {
		if latest := c.streams[i].latest.Time; latest.After(origin.Time) {
			origin.Time = latest
		}
	}
	c.emit(report{Event: Event{Origin: origin}, entry: c.entry, packet: c.now.Packet, ended: c.ending.How})
}

// dispatch gives a report to handle, or to Ended.
func (t *traffic) dispatch(r *report, handle func(Event) error) error {
	e := t.roster.complete(r)
	if r.ended == "" {
		return handle(e)
	}
	t.Ended(End{Origin: e.Origin, How: r.ended})
	return nil
}
