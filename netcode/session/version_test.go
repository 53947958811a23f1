package session_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Version 2 adds a field and a message, and widens an integer.
var (
	schemaV1 = schema.MustParse("v1.dusk", `protocol bank version 1
		include session
		list Purse { gold = 0 int }
		message purse = 4 Purse`)
	schemaV2 = schema.MustParse("v2.dusk", `protocol bank version 2
		include session
		list Purse {
			gold = 0 long
			gems = 1 optional short
		}
		message purse = 4 Purse
		message wave = 5 notify`)
)

type purseV1 struct {
	Gold int32 `dusk:"0"`
}

type purseV2 struct {
	Gold int64  `dusk:"0"`
	Gems *int16 `dusk:"1"`
}

func decode[T any](t *testing.T, m dusk.Message) (v T) {
	require.NoError(t, dusk.Unmarshal(m, &v))
	return v
}

func TestVersionsOneAndTwoTalk(t *testing.T) {
	talk := func(t *testing.T, old, young *session.Session, oldGame, youngGame *game) {
		require.Equal(t, []int{2, 1}, []int{old.Version(), young.Version()}, "each tells its peer's version")
		oldGame.HandleOther(nil)
		oldGame.HandleName(4, func(_ *session.Session, m dusk.Message) { oldGame.messages <- m })
		send := func(s *session.Session, purse any) {
			m, _ := dusk.Marshal(4, purse)
			require.NoError(t, s.Send(m))
		}

		send(old, purseV1{Gold: 7})
		require.Equal(t, purseV2{Gold: 7}, decode[purseV2](t, next(t, youngGame.messages)))

		require.NoError(t, young.Send(dusk.Notify(5)))
		send(young, purseV2{Gold: 1 << 40})
		send(young, purseV2{Gold: 8, Gems: new(int16(3))})
		require.Equal(t, purseV1{Gold: 8}, decode[purseV1](t, next(t, oldGame.messages)))
		require.Equal(t, session.Stats{Unknown: 1, Invalid: 1}, old.Stats(), "a number that doesn't fit is refused, not cut")
		require.NoError(t, old.Err())
	}
	bubble(t, "old client", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: schemaV2})
		p, s := b.enter(session.ClientOptions{Schema: schemaV1})
		talk(t, p.client, s, p.game, b.game)
	})
	bubble(t, "old server", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: schemaV1})
		p, s := b.enter(session.ClientOptions{Schema: schemaV2})
		talk(t, s, p.client, b.game, p.game)
	})
}

func TestAPeerThatIsTooOldIsTurnedAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Version: 4, MinVersion: 3})
		_, err := b.try(session.ClientOptions{Version: 2})
		require.Equal(t, &session.Refusal{
			Result: protocol.AUTH_LOGIN_FAILED, Reason: "This client is version 2, and the server needs 3 or later. Please update.",
		}, refusalIn(t, err))

		r := b.connect()
		r.send(auth("wren", password))
		require.Contains(t, r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason, "version 0")
		r.expectQuit()
		require.Empty(t, b.joined)

		_, err = b.try(session.ClientOptions{Version: 5, MinVersion: 5})
		require.ErrorIs(t, err, session.ErrVersion)
		b.enter(session.ClientOptions{Version: 3, MinVersion: 4})
	})
}

func TestBroadcastChoosesByFeature(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Features: []string{"weather", "pets"}})
		with, s := b.enter(session.ClientOptions{Features: []string{"boats", "pets"}})
		without, _ := b.enter(session.ClientOptions{Features: []string{"boats"}})
		require.Equal(t, []string{"pets"}, s.Features())
		require.Equal(t, []string{"pets"}, with.client.Features())

		require.NoError(t, b.server.BroadcastIf(chat("woof"), func(s *session.Session) bool { return s.Has("pets") }))
		require.NoError(t, b.server.Broadcast(chat("all")))
		requireSame(t, chat("woof"), next(t, with.messages))
		requireSame(t, chat("all"), next(t, with.messages))
		requireSame(t, chat("all"), next(t, without.messages))

		require.ErrorIs(t, b.server.Broadcast(chat("\xff")), dusk.ErrString)
		require.ErrorIs(t, b.server.Broadcast(dusk.Bytes(30, make([]byte, 2<<20))), dusk.ErrTooLarge)
	})
}

func TestTheOriginalClientIsSentNothingThatStopsIt(t *testing.T) {
	for _, m := range []dusk.Message{
		dusk.Short(30, 1),
		dusk.Custom(250, 128, nil),
		dusk.List(30, dusk.List(0, dusk.Int(0, 1), dusk.Double(1, 1))),
		dusk.List(protocol.MSG_QUERY).For(1),
	} {
		bubble(t, m.String(), func(t *testing.T) {
			b := newBed(t, session.ServerOptions{})
			original, s := b.enterRaw()
			newer, _ := b.enterRaw(version(1))
			require.ErrorIs(t, s.Send(m), session.ErrUnsupported)
			require.NoError(t, b.server.Broadcast(m))
			newer.expect(m)
			s.Quit("It would not expect a MSG_AUTH now.")
			original.expectQuit()
		})
	}
}

func TestCompression(t *testing.T) {
	vault := schema.MustParse("vault.dusk", `protocol vault
		list Key { code = 0 string secret }
		list Ring {
			more = 0 repeated Ring
			keys = 1 repeated Key
			note = 2 string
		}
		packed Pin = 128 { digits string secret }
		message note = 4 string
		message pin = 6 Pin
		message ring = 5 Ring`)
	long := strings.Repeat("again ", 1000)
	on := []string{session.Compression}
	note := dusk.String(4, long)
	ring := dusk.List(5, dusk.String(2, long))
	pin := new(packed.Composer).String(long).Message(6, 128)

	for _, c := range []struct {
		server, client []string
		m              dusk.Message
		shrinks        bool
	}{{on, on, note, true}, {on, nil, note, false}, {nil, on, note, false}, {on, on, ring, false}, {on, on, pin, false}} {
		bubble(t, fmt.Sprint(c), func(t *testing.T) {
			b := newBed(t, session.ServerOptions{Schema: vault, Features: c.server})
			p, s := b.enter(session.ClientOptions{Schema: vault, Features: c.client, Pass: long})
			require.NoError(t, p.client.SendWith(c.m, link.Delivery{}))
			require.NoError(t, session.SendAll(b.server.Sessions(), c.m, link.Delivery{}))
			requireSame(t, c.m, next(t, b.messages))
			requireSame(t, c.m, next(t, p.messages))
			for _, end := range []*session.Session{s, p.client} {
				sent := end.Link().Stats().Sent
				require.Equal(t, c.shrinks, sent.Encoded < sent.Bytes)
			}
		})
	}
}
