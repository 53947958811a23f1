package room_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// The client is a plain session, as a program from before rooms has it. It is on QUIC, where
// a client of rooms would have its datagrams in envelopes.
func TestAClientThatKnowsNoRoomsPlaysInOne(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serveAt("quic://127.0.0.1:7000", room.Options{})
		ada := b.seat("ada", "red")
		server.lobby.OnJoin(func(s *session.Session) {
			if !s.Has(room.Feature) {
				server.Move(s, hall("red"), nil)
			}
		})

		old := &guest{t: b.T, loop: session.NewLoop(), mirror: must(game.NewMirror(replica.MirrorOptions{}))}
		old.loop.HandleName(replica.MSG_UPDATE, func(s *session.Session, m dusk.Message) {
			require.NoError(b, old.mirror.Receive(m))
			if report, due := old.mirror.Flush(); due {
				s.SendWith(report, link.Delivery{Mode: link.Unreliable})
			}
		})
		go old.loop.Run(b.Context())
		s := must(session.Dial(b.Context(), b.url, old.loop, session.ClientOptions{Player: "old", Link: b.links(), Logger: quiet}))
		defer s.Close()
		session.Send(s, game.MsgThrust{Value: 1})

		want := map[string]float32{"ada in red": 0, "old in red": 1}
		require.Equal(b, want, old.ships())
		require.Equal(b, want, ada.ships())
		require.Zero(b, s.Stats(), "it was sent nothing that it doesn't know")
		requireFullTrust(b, server.sessionOf("old"))
	})
}

func TestAClientOfRoomsPlaysOnAServerThatHasNone(t *testing.T) {
	inBed(t, func(b *bed) {
		loop := session.NewLoop()
		session.Handle(loop, func(s *session.Session, m game.MsgSay) { session.Send(s, m) })
		go loop.Run(b.Context())
		server := session.NewServer(loop, session.ServerOptions{Schema: game.Schema(), Logger: quiet})
		defer server.Shutdown(context.Background())
		listener := must(link.Listen("quic://127.0.0.1:7000", b.links()))
		go server.Serve(listener)
		b.url = listener.URL()

		ada := b.logIn("ada")
		require.Equal(b, "no: This server has no rooms.", ada.ask(hall("red")))
		ada.do(ada.Leave)
		ada.session().SendWith(game.MsgSay{Value: "hello"}.Encode(), link.Delivery{Channel: 2})
		require.Equal(b, []string{"hello"}, ada.told.take())
		require.Zero(b, server.Totals().Stats, "it was sent nothing that it doesn't know")
	})
}
