package clienttest

import (
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

// Original serves one connection after another in the manner of DuskZ's own server. It
// has no version and no receipts, it ignores "quit", and it refuses a bad name with a
// question attached. It answers other commands in chat, "walk" after ten slow steps.
func Original(t *testing.T, listener *link.Listener) {
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			l, err := listener.Accept(t.Context())
			if err != nil {
				return
			}
			serveOriginal(t, l)
		}
	}()
}

func serveOriginal(t *testing.T, l *link.Link) {
	defer l.Close()
	for {
		m, err := l.Receive(t.Context())
		if err != nil {
			return
		}
		switch m.Name() {
		case protocol.MSG_AUTH:
			name, _ := m.Get(protocol.FIELD_AUTH_PLAYER).Text()
			l.Send(originalVerdict(name))
		case protocol.MSG_COMMAND:
			command, _ := m.Text()
			if command == "walk" {
				for range 10 {
					time.Sleep(250 * time.Millisecond)
					l.Send(protocol.MsgMove{ID: 1, Value: 'e'}.Encode())
				}
			}
			if command != "quit" {
				l.Send(dusk.String(protocol.MSG_CHAT, "Done: "+command))
			}
		}
	}
}

func originalVerdict(name string) dusk.Message {
	if dialect.ValidName.MatchString(name) {
		return dusk.List(protocol.MSG_AUTH,
			dusk.Int(protocol.FIELD_AUTH_RESULT, int32(protocol.AUTH_LOGIN_OK)).For(1),
			dusk.String(protocol.FIELD_AUTH_REASON, "Come in."))
	}
	race := dusk.List(dialect.LOGIN_QUESTION_RACE,
		dusk.String(protocol.FIELD_QUERY_PROMPT, "Race"), dusk.Strings(protocol.FIELD_QUERY_OPTIONS, "elf"))
	return dusk.List(protocol.MSG_AUTH,
		dusk.List(protocol.FIELD_AUTH_NEWPLAYER, race),
		dusk.Int(protocol.FIELD_AUTH_RESULT, int32(protocol.AUTH_LOGIN_FAILED)).For(-1),
		dusk.String(protocol.FIELD_AUTH_REASON, "Not that name."))
}
