package drive

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The upkeep of a session is its pings, probes and receipts. They speak of one connection
// and its timing, so a capture's are neither sent nor expected, and a server's are answered anew.
type upkeep struct {
	// hasSession is false for a protocol that uses a session's names for messages of its own.
	hasSession bool
}

func newUpkeep(s *schema.Schema) upkeep {
	ping, declared := s.Lookup("MSG_PING")
	return upkeep{hasSession: s == nil || declared && ping == int64(protocol.MSG_PING)}
}

// is reports whether m is the session's message of this name.
func (u upkeep) is(m dusk.Message, name dusk.Name) bool { return u.hasSession && m.Name() == name }

func (u upkeep) includes(m dusk.Message) bool {
	return u.is(m, protocol.MSG_PING) || u.is(m, netwire.MsgProbe) || u.is(m, netwire.MsgEcho) || u.is(m, netwire.MsgControl)
}

// answer ignores a failure to send, which the link's next Receive reports.
func (upkeep) answer(l *link.Link, m dusk.Message) {
	switch {
	case m.Name() == protocol.MSG_PING:
		l.Send(dusk.Notify(protocol.MSG_PING))
	case m.Name() == netwire.MsgProbe:
		value, _ := m.Int()
		l.Send(dusk.Int(netwire.MsgEcho, value))
	case m.Name() == netwire.MsgControl && m.Has(netwire.FieldControlAsk):
		var counts []dusk.Message
		for lane, count := range l.Receipt() {
			if count > 0 {
				counts = append(counts, dusk.Long(dusk.Name(lane), count))
			}
		}
		l.Send(dusk.List(netwire.MsgControl, dusk.List(netwire.FieldControlReceived, counts...)))
	}
}
