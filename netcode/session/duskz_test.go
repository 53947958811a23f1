package session_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func captured(t *testing.T, stream string) (messages []dusk.Message) {
	for m, err := range dusk.NewReader(bytes.NewReader(duskztest.Read(t, "captures/"+stream+".bin"))).All() {
		require.NoError(t, err)
		messages = append(messages, m)
	}
	return messages
}

// shape is m's names, type codes and ids, in order.
func shape(m dusk.Message) (parts []string) {
	for depth, part := range m.Walk() {
		id, _ := part.EntityID()
		parts = append(parts, fmt.Sprint(depth, part.Name(), part.Wire()[0], id))
	}
	return parts
}

func TestTheOriginalClientsLoginGetsTheOriginalReplies(t *testing.T) {
	client, server := captured(t, "newplayer.client"), captured(t, "newplayer.server")
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{
			Schema: protocol.Schema(), Features: []string{session.Compression},
			Login: func(ctx context.Context, l *session.Login) (session.Welcome, error) {
				if _, err := l.Ask(race); err != nil {
					return session.Welcome{}, err
				}
				return checkPassword(ctx, l)
			},
		})
		r := b.connect()
		r.send(client...)
		for _, want := range server[:2] {
			got := r.receive()
			require.Equal(t, shape(want), shape(got))
			requireSame(t, want.Without(protocol.FIELD_AUTH_REASON), got.Without(protocol.FIELD_AUTH_REASON))
		}
		for _, want := range client[2:] {
			requireSame(t, want, next(t, b.messages))
		}
		require.Zero(t, next(t, b.joined).Stats())
	})
}

func TestOurClientLogsInToTheOriginalServer(t *testing.T) {
	client, server := captured(t, "newplayer.client"), captured(t, "newplayer.server")
	synctest.Test(t, func(t *testing.T) {
		logins := make(chan dusk.Message, 2)
		p, err := openAgainst(t, session.ClientOptions{
			Player: "wren", Pass: password, Schema: protocol.Schema(),
			Answer: func(_ context.Context, questions []session.Question) (session.Answers, error) {
				return session.Answers{questions[0].Name: questions[0].Options[2]}, nil
			},
		}, func(r raw) {
			logins <- r.receive()
			r.send(server[0])
			logins <- r.receive()
			r.send(server[1:]...)
		})
		require.NoError(t, err)
		for _, want := range client[:2] {
			requireSame(t, want, next(t, logins).Without(protocol.FIELD_AUTH_VERSION, protocol.FIELD_AUTH_FEATURES))
		}
		for _, want := range server[2:] {
			requireSame(t, want, next(t, p.messages))
		}
		require.EqualValues(t, 9, p.client.ID())
		require.Zero(t, p.client.Version())
		require.ErrorIs(t, p.client.Send(dusk.Short(30, 1)), session.ErrUnsupported)

		pass(time.Hour)
		require.NoError(t, p.client.Err(), "the original server answers no probe, so its silence means nothing")
	})
}
