package session_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
	"github.com/duskmsg/duskmsg/protocol"
)

// scriptAfter returns the messages of the block that follows some words in the manual.
func scriptAfter(t *testing.T, words string) (script []dusk.Message) {
	page, err := os.ReadFile("../../docs/wire/session.md")
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(page), words)
	require.True(t, found)
	for m, err := range dump.NewReader(strings.NewReader(strings.Split(rest, "```")[1]), shop.Schema()).All() {
		require.NoError(t, err)
		script = append(script, m)
	}
	require.NotEmpty(t, script)
	return script
}

// play sends every other message of a script, and expects the rest.
func (r raw) play(script []dusk.Message) {
	for i := 0; i < len(script); i += 2 {
		r.send(script[i])
		r.expect(script[i+1])
	}
}

func TestTheLoginInTheManualIsWhatAServerSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			_, err := l.Ask(race, confirm)
			return session.Welcome{ID: 195}, err
		}})
		b.connect().play(scriptAfter(t, "a new player's login"))
	})
}

func TestTheResumeInTheManualIsWhatAServerSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Resume: keep})
		first := b.connect()
		first.send(auth("ada", "", version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, "resume")), command("look"))
		token := first.receive().Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatToken)
		s := next(t, b.joined)
		next(t, b.messages)
		for _, line := range []string{"one", "two", "three"} {
			require.NoError(t, s.Send(chat(line)))
		}
		synctest.Wait()

		script := scriptAfter(t, "Here the client has had")
		script[0] = script[0].With(script[0].Get(netwire.FieldAuthSeat).With(token))
		second := b.connect()
		second.play(script)
		second.expect(chat("three"))
	})
}

func TestTheCallsInTheManualAreWhatAServerSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: shop.Schema()})
		shop.CallBuy.Handle(b.Loop, func(_ *session.Session, buy shop.Buy, reply *buyReply) {
			if buy.Sku == 7 {
				reply.Return(shop.Item{Name: "sword"})
			} else {
				reply.Fail(shop.Shortfall{Missing: 30})
			}
		})
		r, _ := b.enterRaw(version(1))
		r.play(scriptAfter(t, "Two calls"))
	})
}
