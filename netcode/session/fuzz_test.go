package session_test

import (
	"bytes"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func wireOf(messages ...dusk.Message) (stream []byte) {
	for _, m := range messages {
		stream = append(stream, m.Wire()...)
	}
	return stream
}

// messagesIn returns those that a stream starts with, up to its first fault.
func messagesIn(stream []byte) (messages []dusk.Message) {
	for m, err := range dusk.NewReader(bytes.NewReader(stream)).All() {
		if err != nil || len(messages) == 100 {
			break
		}
		messages = append(messages, m)
	}
	return messages
}

// sendAll sends to a peer that may have heard enough.
func sendAll(l *link.Link, messages []dusk.Message) {
	for _, m := range messages {
		l.Send(m)
	}
	synctest.Wait()
}

var (
	seatFeatures = dusk.Strings(protocol.FIELD_AUTH_FEATURES, "resume", "redirect")
	askReceipt   = dusk.List(netwire.MsgControl, dusk.Notify(netwire.FieldControlAsk))
	receiptOfTwo = dusk.List(netwire.MsgControl, dusk.List(netwire.FieldControlReceived, dusk.Long(0, 2)))
)

// FuzzSeatedServer has a client with a seat send anything, come back with its token and any
// other fields, and send it all again. Handlers must see only what is valid, in one session.
func FuzzSeatedServer(f *testing.F) {
	comeback := wireOf(dusk.List(netwire.FieldSeatReceived, dusk.Long(0, 1)),
		dusk.Int(netwire.FieldSeatConnection, 0), dusk.Int(netwire.FieldSeatAttempt, 1))
	f.Add(wireOf(dusk.List(shop.MSG_BUY, dusk.Int(0, 7)).For(1), askReceipt, receiptOfTwo), comeback)
	f.Add(wireOf(batch(step(1), batch(hello)), dusk.List(shop.MSG_RENAME).For(2), dusk.Int(shop.MSG_AIM, 1)), comeback)
	f.Fuzz(func(t *testing.T, stream, seat []byte) {
		synctest.Test(t, func(t *testing.T) {
			b := newBed(t, session.ServerOptions{Resume: keep, Schema: shop.Schema()})
			b.HandleOther(func(_ *session.Session, m dusk.Message) {
				_, err := shop.Schema().Validate(m, schema.FromClient)
				require.NoError(t, err)
				require.NotEqual(t, shop.MSG_BATCH, m.Name())
			})
			shop.CallBuy.Handle(b.Loop, func(_ *session.Session, _ shop.Buy, reply *buyReply) { reply.Return(shop.Item{}) })

			first := b.connect()
			first.send(auth("wren", password, version(1), seatFeatures))
			token := first.receive().Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatToken)
			sendAll(first.Link, messagesIn(stream))
			pass(time.Second)
			request := auth("", "", version(1), dusk.List(netwire.FieldAuthSeat, append([]dusk.Message{token}, messagesIn(seat)...)...))
			second := b.connect()
			sendAll(second.Link, []dusk.Message{request})
			if reply, err := second.Receive(t.Context()); err == nil && reply.Has(netwire.FieldAuthSeat) {
				sendAll(second.Link, messagesIn(stream))
			}
			pass(time.Second)

			require.NoError(t, b.server.Shutdown(context.Background()))
			require.NotErrorIs(t, next(t, b.left), session.ErrPanic)
			require.Len(t, b.joined, 1)
			require.NotContains(t, b.log.String(), "level=ERROR")
		})
	})
}

// FuzzSeatedClient has a server say anything to a client with a seat and a pending call, both
// in play and in reply to its resume. The call must end once, before the leave.
func FuzzSeatedClient(f *testing.F) {
	reply := func(result protocol.AuthLogin, more ...dusk.Message) dusk.Message {
		verdict := dusk.Int(protocol.FIELD_AUTH_RESULT, int32(result)).For(1)
		return dusk.List(protocol.MSG_AUTH, verdict, dusk.String(protocol.FIELD_AUTH_REASON, ""), version(1), seatFeatures).With(more...)
	}
	welcome := reply(protocol.AUTH_LOGIN_OK,
		dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, "t"), dusk.Int(netwire.FieldSeatKeep, 3000)))
	resumed := reply(protocol.AUTH_LOGIN_OK, dusk.List(netwire.FieldAuthSeat, dusk.List(netwire.FieldSeatReceived, dusk.Long(0, 1))))
	redirect := reply(protocol.AUTH_LOGIN_FAILED, dusk.String(netwire.FieldAuthAddress, bedURL), dusk.Notify(netwire.FieldAuthEnded))
	f.Add(wireOf(askReceipt, receiptOfTwo), wireOf(resumed, dusk.List(shop.MSG_BUY, dusk.List(netwire.FieldReplyFailure)).For(1)))
	f.Add(wireOf(dusk.List(shop.MSG_BUY, dusk.String(netwire.FieldReplyError, "limit")).For(1), batch(step(1))), wireOf(redirect))
	f.Fuzz(func(t *testing.T, inPlay, onResume []byte) {
		synctest.Test(t, func(t *testing.T) {
			links := link.Options{Network: sim.New(1, sim.Conditions{})}
			listener, err := link.Listen(bedURL, links)
			require.NoError(t, err)
			defer listener.Close()
			go func() {
				for i, stream := range [][]byte{inPlay, onResume} {
					l, err := listener.Accept(t.Context())
					if err != nil {
						return
					}
					if i == 0 {
						l.Send(welcome)
					}
					time.Sleep(time.Second) // for the call to be made
					for _, m := range messagesIn(stream) {
						l.Send(m)
					}
					time.Sleep(time.Second)
					l.Abort(errCut)
				}
			}()

			g := newGame(t)
			client, err := session.Dial(t.Context(), bedURL, g.Loop,
				session.ClientOptions{Resume: keep, Redirects: 1, Schema: shop.Schema(), Link: links, Logger: quiet})
			require.NoError(t, err)
			ended := make(chan error, 2)
			require.NoError(t, shop.CallBuy.Send(client, shop.Buy{}, time.Hour, func(_ shop.Item, err error) { ended <- err }))
			require.NotErrorIs(t, next(t, g.left), session.ErrPanic)
			require.Len(t, ended, 1)
			pass(time.Minute)
		})
	})
}
