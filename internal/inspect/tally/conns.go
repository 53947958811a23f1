package tally

import (
	"cmp"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/inspect/table"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// These limits keep memory flat on an endless stream.
const (
	pageSize = 1000    // connections that have ended, and wait to be written
	maxOpen  = 1 << 16 // the idler half is written out at this many
)

// Conns writes a row for each connection. Rows are in order of number within a page,
// and an ordinary capture has one page.
type Conns struct {
	Output io.Writer
	JSON   bool // a line for each, and no table
	Color  bool

	open    map[int]*conn
	waiting []*conn
	written bool
}

type conn struct {
	number         int
	client, server netip.AddrPort
	player         string
	first, last    time.Time
	sent           [schema.FromServer + 1]traffic
	end            string
}

type traffic struct {
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
}

func addresses(origin dump.Origin) (client, server netip.AddrPort) {
	if origin.From == schema.FromServer {
		return origin.Destination, origin.Source
	}
	return origin.Source, origin.Destination
}

// Add counts a message of size bytes on a connection of this player.
func (c *Conns) Add(origin dump.Origin, size int, player string) error {
	client, server := addresses(origin)
	row := c.open[origin.Conn]
	if row != nil && (row.client != client || row.server != server) {
		c.retire(row) // the next file numbers its connections anew
		row = nil
	}
	if row == nil {
		if c.open == nil {
			c.open = map[int]*conn{}
		}
		row = &conn{number: origin.Conn, client: client, server: server, first: origin.Time, end: "open"}
		c.open[origin.Conn] = row
	}
	row.player = cmp.Or(shortName(player), row.player)
	row.last = origin.Time
	row.sent[origin.From].Messages++
	row.sent[origin.From].Bytes += int64(size)
	if len(c.open) > maxOpen {
		idlest := slices.SortedFunc(maps.Values(c.open), func(a, b *conn) int { return a.last.Compare(b.last) })
		for _, row := range idlest[:maxOpen/2] {
			c.retire(row)
		}
	}
	if len(c.waiting) < pageSize {
		return nil
	}
	return c.writePage()
}

// End notes how a connection ended, and which side did it, if one did.
func (c *Conns) End(origin dump.Origin, how string) {
	row := c.open[origin.Conn]
	if row == nil {
		return // a filter left all its messages out
	}
	if origin.Time.After(row.last) {
		row.last = origin.Time
	}
	row.end = how
	if origin.From != schema.Either {
		row.end += " by " + origin.From.String()
	}
	c.retire(row)
}

func (c *Conns) retire(row *conn) {
	delete(c.open, row.number)
	c.waiting = append(c.waiting, row)
}

// IsEmpty reports whether there has been no connection.
func (c *Conns) IsEmpty() bool { return !c.written && len(c.open) == 0 && len(c.waiting) == 0 }

// Close writes the rows that are left.
func (c *Conns) Close() error {
	for _, row := range c.open {
		c.retire(row)
	}
	if c.written && len(c.waiting) == 0 {
		return nil
	}
	return c.writePage()
}

func (c *Conns) writePage() error {
	page := c.waiting
	c.waiting = nil
	c.written = true
	slices.SortStableFunc(page, func(a, b *conn) int { return cmp.Compare(a.number, b.number) })
	if c.JSON {
		for _, row := range page {
			if err := writeJSON(c.Output, row.json()); err != nil {
				return err
			}
		}
		return nil
	}
	out := table.Table{
		Heading: []string{"conn", "client", "server", "player", "first", "last", "messages", "bytes", "end"},
		Numeric: []string{"conn", "messages", "bytes"},
		Color:   c.Color,
	}
	for _, row := range page {
		total := row.total()
		out.Rows = append(out.Rows, table.Row{Cells: []string{
			strconv.Itoa(row.number), cmp.Or(addressText(row.client), "-"), cmp.Or(addressText(row.server), "-"), playerCell(row.player),
			row.first.Format(clock), row.last.Format(clock), strconv.FormatInt(total.Messages, 10), strconv.FormatInt(total.Bytes, 10), row.end,
		}})
	}
	return out.Print(c.Output)
}

func (c *conn) total() (sum traffic) {
	for _, sent := range c.sent {
		sum.Messages += sent.Messages
		sum.Bytes += sent.Bytes
	}
	return sum
}

func addressText(address netip.AddrPort) string {
	if !address.IsValid() {
		return ""
	}
	return address.String()
}

type jsonConn struct {
	Conn   int    `json:"conn"`
	Client string `json:"client,omitempty"`
	Server string `json:"server,omitempty"`
	Player string `json:"player,omitempty"`
	First  string `json:"first"`
	Last   string `json:"last"`
	traffic
	FromClient traffic `json:"from_client"`
	FromServer traffic `json:"from_server"`
	End        string  `json:"end"`
}

func (c *conn) json() jsonConn {
	return jsonConn{
		Conn:       c.number,
		Client:     addressText(c.client),
		Server:     addressText(c.server),
		Player:     c.player,
		First:      c.first.UTC().Format(named.TimeLayout),
		Last:       c.last.UTC().Format(named.TimeLayout),
		traffic:    c.total(),
		FromClient: c.sent[schema.FromClient],
		FromServer: c.sent[schema.FromServer],
		End:        c.end,
	}
}
