package query

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	generationSize = 8 << 20 // bytes
	entrySize      = 96      // of a connection in a map, without its name
)

// Players knows who has logged in on each connection. To keep its memory bounded, it has
// two generations: when the recent one is full it becomes the older, and connections
// that were not asked about in all that time are forgotten. The zero Players is empty.
type Players struct {
	Schema *schema.Schema

	recent, older map[connection]string
	size          int // of recent
}

// A connection has its client's address too, since each capture numbers them from 1.
type connection struct {
	number int
	client netip.AddrPort
}

func connectionOf(origin dump.Origin) connection {
	if origin.From == schema.FromServer {
		return connection{origin.Conn, origin.Destination}
	}
	return connection{origin.Conn, origin.Source}
}

// Observe takes note of m if it is a login. A later one on the same connection replaces it.
func (p *Players) Observe(m dusk.Message, origin dump.Origin) {
	if m.Name() != protocol.MSG_AUTH || origin.From == schema.FromServer {
		return
	}
	field := m.Get(protocol.FIELD_AUTH_PLAYER)
	name, err := field.Text()
	if err != nil {
		return
	}
	place := scoped.Enter(scoped.Enter(p.Schema.Scope(schema.FromClient), m), field)
	if symbol, _ := place.Fit(); p.Schema == nil || symbol == "FIELD_AUTH_PLAYER" && !place.Secret() {
		p.remember(connectionOf(origin), strings.Clone(name))
	}
}

func (p *Players) remember(conn connection, name string) {
	if p.recent == nil || p.size > generationSize {
		p.older = p.recent
		p.recent = map[connection]string{}
		p.size = 0
	}
	p.recent[conn] = name
	p.size += entrySize + len(name)
}

// On returns the player of a connection, or "".
func (p *Players) On(origin dump.Origin) string {
	conn := connectionOf(origin)
	name, ok := p.recent[conn]
	if ok {
		return name
	}
	name, ok = p.older[conn]
	if ok {
		p.remember(conn, name)
	}
	return name
}

// Names returns the recent players, sorted.
func (p *Players) Names() []string { return slices.Compact(slices.Sorted(maps.Values(p.recent))) }
