package fuzz_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// FuzzSession has a peer send a server some messages of the protocol, some that
// are damaged, and then any bytes. Before those it may have logged in, as the
// original client or as one with a version, to whom a query is then open.
func FuzzSession(f *testing.F) {
	answer := dusk.List(protocol.MSG_QUERY, dusk.List(protocol.FIELD_REPLY_ANSWERS, dusk.String(0, "elf"))).For(1)
	for i, m := range []dusk.Message{answer, sessionLogin(true), dusk.Int(240, 1), dusk.Int(241, 1), dusk.Notify(protocol.MSG_QUIT)} {
		for stage := range uint8(3) {
			f.Add(stage, []byte{}, []byte(m.Wire()))
			f.Add(stage, []byte{byte(i), stage, 7, 200, 33, 90, 4, 18}, []byte(m.Wire()))
		}
	}
	f.Fuzz(func(t *testing.T, stage uint8, choices, tail []byte) {
		var stream []byte
		stage %= 3
		if stage > 0 {
			stream = []byte(sessionLogin(stage == 2).Wire())
		}
		loginSize := len(stream)
		g := fuzz.FromBytes(choices, fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient})
		for _, choice := range choices[:min(len(choices), 16)] {
			if m := g.Message(); choice%4 == 0 {
				stream = append(stream, g.Mutate(m)...)
			} else {
				stream = append(stream, m.Wire()...)
			}
		}
		stream = append(stream, tail...)
		synctest.Test(t, func(t *testing.T) { checkSession(t, stream[:loginSize], stream[loginSize:]) })
	})
}

const sessionPassword = "thistle42"

var sessionQuestion = session.Question{Prompt: "Choose race", Options: []string{"human", "elf"}}

func sessionLogin(versioned bool) dusk.Message {
	login := protocol.MsgAuthFromClient{Player: "wren", Pass: sessionPassword, Newplayer: map[dusk.Name]string{0: "elf"}}
	if versioned {
		login.Version = new(int32(1))
		login.Features = []string{"echo", session.Compression}
	}
	return login.Encode()
}

// checkSession requires that handlers see only valid messages, between one join and
// one leave; that each query is settled once; that the server sends only valid
// messages; and that it goes on serving. The bubble requires that nothing hangs or stays.
func checkSession(t *testing.T, login, rest []byte) {
	var log bytes.Buffer
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{
		Schema: protocol.Schema(), Features: []string{session.Compression}, Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			if _, err := l.Ask(sessionQuestion); err != nil || l.Pass == sessionPassword {
				return session.Welcome{}, err
			}
			return session.Welcome{}, session.Refuse("Wrong password.")
		},
	})
	var joins, leaves, openQueries int
	loop.OnJoin(func(s *session.Session) {
		joins++
		err := s.Ask(session.Query{Questions: []session.Question{sessionQuestion}}, func(answers session.Answers, err error) {
			openQueries--
			require.True(t, err != nil || len(answers) == 1 && (answers[0] == "human" || answers[0] == "elf"))
		})
		if err == nil {
			openQueries++
		}
	})
	loop.HandleOther(func(_ *session.Session, m dusk.Message) {
		_, err := protocol.Schema().Validate(m, schema.FromClient)
		require.NoError(t, err)
		require.Equal(t, leaves+1, joins)
	})
	loop.OnLeave(func(s *session.Session, err error) {
		leaves++
		require.NotErrorIs(t, err, session.ErrPanic)
		require.Zero(t, openQueries)
		require.NotEmpty(t, s.History())
	})

	near, far := net.Pipe()
	server.ServeLink(link.Server(far, link.Options{}))
	replies := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(near)
		replies <- all
	}()
	near.Write(login)
	synctest.Wait()
	loop.Poll()
	require.Equal(t, min(len(login), 1), joins)
	go near.Write(rest) // fails if the server has heard enough
	synctest.Wait()
	loop.Poll()
	near.Close()
	for range 100 { // long enough for a flood to be read
		time.Sleep(5 * time.Second)
		loop.Poll()
	}
	require.Equal(t, joins, leaves)

	for m, err := range dusk.NewReader(bytes.NewReader(<-replies)).All() {
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			_, err = protocol.Schema().Validate(m, schema.FromServer)
			require.NoError(t, err)
		}
	}
	client, accepted := link.Pipe(link.Options{})
	server.ServeLink(accepted)
	honest, err := session.Open(t.Context(), client, session.NewLoop(), session.ClientOptions{Pass: sessionPassword, Answers: session.Answers{0: "elf"}})
	require.NoError(t, err)
	require.NoError(t, server.Shutdown(t.Context()))
	<-honest.Done()
	loop.Poll()
	require.Equal(t, joins, leaves)
	require.NotContains(t, log.String(), "level=ERROR")
}
