package drive

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func message(t *testing.T, text string) dusk.Message {
	m, err := dump.NewReader(strings.NewReader(text), protocol.Schema()).Read()
	require.NoError(t, err, text)
	return m
}

// recorded reads lines of a time, > for the client or < for the server, and a message.
func recorded(t *testing.T, lines ...string) func(func(capture.Event) error) error {
	return func(handle func(capture.Event) error) error {
		for _, line := range lines {
			parts := strings.SplitN(line, " ", 3)
			after, err := time.ParseDuration(parts[0])
			require.NoError(t, err)
			from := map[string]schema.Direction{">": schema.FromClient, "<": schema.FromServer}[parts[1]]
			origin := dump.Origin{Conn: 1, From: from, Time: time.Time{}.Add(after)}
			if err := handle(capture.Event{Origin: origin, Message: message(t, parts[2])}); err != nil {
				return err
			}
		}
		return nil
	}
}

// replayTo returns a replay whose server is serve.
func replayTo(serve func(*link.Link)) Replay {
	dial := func() (*link.Link, error) {
		client, server := link.Pipe(link.Options{})
		go serve(server)
		return client, nil
	}
	server := Server{Dial: dial, Schema: protocol.Schema(), Show: func(capture.Event) error { return nil }, Wait: time.Second}
	return Replay{Server: server, Conn: 1, Speed: 1, Timeout: 10 * time.Second}
}

// answering returns a server that calls answer with each message.
func answering(answer func(*link.Link, dusk.Message)) func(*link.Link) {
	return func(l *link.Link) {
		defer l.Close()
		for {
			m, err := l.Receive(context.Background())
			if err != nil {
				return
			}
			answer(l, m)
		}
	}
}

func TestPausesAreKeptAfterASlowLogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var arrivals []time.Duration
		r := replayTo(answering(func(l *link.Link, m dusk.Message) {
			arrivals = append(arrivals, time.Since(start))
			if m.Name() == protocol.MSG_AUTH {
				time.AfterFunc(3*time.Second, func() { l.Send(dusk.List(protocol.MSG_AUTH)) })
			}
		}))
		r.Speed = 2
		totals, err := r.Run(recorded(t, `60s > 0 list {}`, `61s < 0 list {}`, `63s > 23 string "n"`, `64s > 1 notify`, `71s > 23 string "s"`))
		require.NoError(t, err)
		require.Equal(t, Totals{Sent: 3}, totals)
		synctest.Wait()
		require.Equal(t, []time.Duration{0, 4 * time.Second, 8 * time.Second}, arrivals)
	})
}

func TestExpect(t *testing.T) {
	const want = `15 list { 0 int 1  20 strings [] }`
	for replies, difference := range map[string]string{
		`15 list { 20 strings ["other"]  0 int 9  0 int 9 }`: "",
		`1 notify | 11 @1 byte 1 | ` + want:                  "",

		`7 string "private"`:                           "the capture has MSG_INFO_PLAYER (list), and the server sent MSG_CHAT (string)",
		`15 list { 0 int 1 }`:                          "the capture has MSG_INFO_PLAYER/FIELD_INFO_CONDITIONS (strings), which the server left out",
		`15 list { 0 @1 long 1  20 strings [] }`:       "the capture has MSG_INFO_PLAYER/FIELD_INFO_HP (int), and the server sent it as entity long",
		`15 list { 0 int 1  20 strings []  40 int 1 }`: "the server sent MSG_INFO_PLAYER/40 (int), which the capture lacks",
		`1 notify`:           "reply 1, of 00:00:01.000, differs: the capture has MSG_INFO_PLAYER (list), and the server sent nothing for 10s",
		`close`:              "and the server closed the connection",
		want + ` | 4 notify`: "reply 2 differs: the capture has no more, and the server sent MSG_CLEAR_FLAGS (notify)",
	} {
		synctest.Test(t, func(t *testing.T) {
			r := replayTo(answering(func(l *link.Link, m dusk.Message) {
				for reply := range strings.SplitSeq(replies, " | ") {
					if reply == "close" {
						l.End(nil)
					} else if m.Name() == protocol.MSG_COMMAND {
						l.Send(message(t, reply))
					}
				}
			}))
			r.Expect = true
			r.Except = []dusk.Name{protocol.MSG_MOVE}
			totals, err := r.Run(recorded(t, `0s > 23 string "score"`, `1s < 240 int 1`, `1s < `+want))
			if difference == "" {
				require.NoError(t, err)
				require.Equal(t, Totals{Sent: 1, Matched: 1}, totals)
			} else {
				require.ErrorContains(t, err, difference)
			}
		})
	}
}

// The session pings a silent client, and with a small buffer it needs receipts to go on.
func TestUpkeepSatisfiesARealSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := session.NewLoop()
		session.Handle(loop, func(s *session.Session, _ protocol.MsgCommand) {
			s.Send(dusk.String(protocol.MSG_CHAT, strings.Repeat("compress me ", 200)))
		})
		server := session.NewServer(loop, session.ServerOptions{
			Login:    func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{ID: 1}, nil },
			Schema:   protocol.Schema(),
			Logger:   slog.New(slog.DiscardHandler),
			Features: []string{session.Compression},
			Resume:   session.Resume{Keep: time.Minute, Buffer: 8 << 10},
		})
		defer server.Shutdown(context.Background())
		go loop.Run(t.Context())

		lines := []string{
			`0s > 0 list { 3 string "ada"  4 string "sesame"  6 int 1  7 strings ["deflate", "echo", "resume"] }`,
			`0s < 0 list { 0 @1 int 0  1 string ""  6 int 1  7 strings []  10 list { 0 string ""  4 int 1 } }`,
		}
		for i := range time.Duration(10) {
			at := (i * 2 * time.Minute).String()
			lines = append(lines, at+` > 23 string "talk"`, at+` < 7 string ""`, at+` > 242 list { 1 list { 0 long 999 } }`)
		}
		var live *link.Link
		r := replayTo(func(l *link.Link) {
			live = l
			server.ServeLink(l)
		})
		r.Expect = true
		totals, err := r.Run(recorded(t, lines...))
		require.NoError(t, err)
		require.Equal(t, Totals{Sent: 11, Matched: 11}, totals)
		stats := live.Stats()
		require.Less(t, stats.Sent.Encoded, stats.Sent.Bytes/2)
		for _, name := range []dusk.Name{protocol.MSG_PING, netwire.MsgEcho, netwire.MsgControl} {
			require.NotZero(t, stats.Received.ByName[name].Messages, "message %d", name)
		}
	})
}

func TestAReplayOffersOnlyADictionaryThatItHolds(t *testing.T) {
	const line = "The old gate of the tower creaks open."
	gates := dictionary.MustParse(trained.New([]byte(line)).File())
	doors := dictionary.MustParse(trained.New([]byte("The door slams.")).File())
	for _, held := range []*dictionary.Dictionary{nil, doors, gates} {
		synctest.Test(t, func(t *testing.T) {
			loop := session.NewLoop()
			agreed := make(chan *dictionary.Dictionary, 1)
			loop.OnJoin(func(s *session.Session) {
				agreed <- s.Dictionary()
				s.Send(dusk.String(protocol.MSG_CHAT, line))
			})
			server := session.NewServer(loop, session.ServerOptions{Dictionary: gates, Logger: slog.New(slog.DiscardHandler)})
			defer server.Shutdown(context.Background())
			go loop.Run(t.Context())

			r := replayTo(server.ServeLink)
			r.Dictionary = held
			r.Expect = true
			totals, err := r.Run(recorded(t,
				`0s > 0 list { 3 string "ada"  4 string ""  6 int 1  7 strings ["deflate"]  20 string "`+gates.ID()+`" }`,
				`0s < 0 list { 0 @1 int 0  1 string ""  6 int 1  7 strings []  20 string "" }`,
				`0s < 7 string ""`))
			require.NoError(t, err)
			require.Equal(t, Totals{Sent: 1, Matched: 2}, totals)
			require.Equal(t, held == gates, <-agreed != nil)
		})
	}
}

func TestWhatCannotBeReplayed(t *testing.T) {
	only := func(e capture.Event) func(func(capture.Event) error) error {
		return func(handle func(capture.Event) error) error { return handle(e) }
	}
	for want, read := range map[string]func(func(capture.Event) error) error{
		"resumes a seat":     recorded(t, `0s > 0 list { 10 list { 0 string "" } }`),
		"a bare stream":      only(capture.Event{Message: dusk.Notify(4)}),
		"lacks: a gap":       only(capture.Event{Origin: dump.Origin{Conn: 1}, Note: "a gap", Loss: true}),
		"there is no conn 1": only(capture.Event{Origin: dump.Origin{Conn: 2}, Note: "a gap", Loss: true}),

		"message 2, of 00:00:05.000, can't be sent: the server closed": recorded(t, `0s > 4 notify`, `5s > 4 notify`),
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := replayTo(answering(func(l *link.Link, _ dusk.Message) { l.End(nil) })).Run(read)
			require.ErrorContains(t, err, want)
		})
	}
}

func TestAProtocolWithoutASessionKeepsItsNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := replayTo(answering(func(l *link.Link, m dusk.Message) { l.Send(m) }))
		r.Schema = schema.MustParse("own.dusk", "protocol own\nmessage jump = 1 notify")
		r.Expect = true
		totals, err := r.Run(recorded(t, `0s > 1 notify`, `0s < 1 notify`))
		require.NoError(t, err)
		require.Equal(t, Totals{Sent: 1, Matched: 1}, totals)
	})
}

func TestSendDoesNotOverrunTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := replayTo(answering(func(l *link.Link, _ dusk.Message) {
			time.Sleep(time.Millisecond)
			l.Send(dusk.Notify(4))
		}))
		replies := 0
		r.Show = func(capture.Event) error {
			replies++
			return nil
		}
		large := dusk.Bytes(5, make([]byte, 100_000))
		require.NoError(t, r.Send(func(yield func(dusk.Message, error) bool) {
			for i := 0; i < 100 && yield(large, nil); i++ {
			}
		}))
		require.Equal(t, 100, replies)

		typo := errors.New("a typo")
		require.Equal(t, typo, r.Send(func(yield func(dusk.Message, error) bool) { yield(dusk.Message{}, typo) }))
	})
}

// FuzzShapes holds that a message has its own shape, and that a difference shows from both sides.
func FuzzShapes(f *testing.F) {
	for i := range 100 {
		f.Add([]byte{byte(i)})
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		s := protocol.Schema()
		g := fuzz.FromBytes(choices, fuzz.Options{})
		m := g.Message()
		require.Empty(t, difference(s, m, m))
		require.NotEmpty(t, difference(s, dusk.List(9, m), dusk.List(9, dusk.List(m.Name(), m), dusk.Notify(m.Name()+1))))
		if mutant, err := dusk.Parse(g.Mutate(m)); err == nil {
			require.Equal(t, difference(s, m, mutant) == "", difference(s, mutant, m) == "")
		}
	})
}
