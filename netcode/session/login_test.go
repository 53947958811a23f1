package session_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestLogin(t *testing.T) {
	bubble(t, "both ends learn the outcome", func(t *testing.T) {
		const FIELD_TOKEN, FIELD_MOTD dusk.Name = 32, 33
		var order []string
		b := newBed(t, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			token, _ := l.Message.Get(FIELD_TOKEN).Text()
			return session.Welcome{
				ID: 195, Player: "owner of " + token + " on " + l.Client, Greeting: "Hello.",
				Fields: []dusk.Message{dusk.String(FIELD_MOTD, "rain")},
				Join:   func(*session.Session) { order = append(order, "own") },
			}, nil
		}})
		b.OnJoin(func(*session.Session) { order = append(order, "all") })

		p, s := b.enter(session.ClientOptions{Player: "ada", Client: "term", Fields: []dusk.Message{dusk.String(FIELD_TOKEN, "t1")}})
		synctest.Wait()
		require.Equal(t, []string{"own", "all"}, order)
		require.Equal(t, "owner of t1 on term", s.Player())
		require.Equal(t, "ada", p.client.Player())
		require.Equal(t, []int64{195, 195}, []int64{s.ID(), p.client.ID()})
		requireSame(t, dusk.String(FIELD_MOTD, "rain"), p.client.Welcome().Get(FIELD_MOTD))
		requireSame(t, dusk.String(protocol.FIELD_AUTH_REASON, "Hello."), p.client.Welcome().Get(protocol.FIELD_AUTH_REASON))
		require.Same(t, p.client, next(t, p.joined))
	})
	bubble(t, "without a check, ids count up", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		for want := range int64(3) {
			_, s := b.enter(session.ClientOptions{})
			require.Equal(t, want+1, s.ID())
		}
	})
	bubble(t, "a refusal leaves the connection open for another try", func(t *testing.T) {
		r := newBed(t, session.ServerOptions{Login: checkPassword}).connect()
		r.send(auth("wren", "guess"))
		reply := r.expectReply(protocol.AUTH_LOGIN_FAILED)
		require.Equal(t, "Wrong password.", reply.Reason)
		require.EqualValues(t, -1, reply.Result.ID)
		r.send(auth("wren", password))
		require.EqualValues(t, 9, r.expectReply(protocol.AUTH_LOGIN_OK).Result.ID)
	})
	bubble(t, "what is sent behind a login waits for the verdict, and the game doesn't", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(ctx context.Context, l *session.Login) (session.Welcome, error) {
			time.Sleep(80 * time.Second) // longer than the login deadline, which is for the peer's own delays
			return checkPassword(ctx, l)
		}})
		b.connect().send(auth("wren", password), command("look"))
		synctest.Wait()
		start := time.Now()
		require.NoError(t, b.Call(t.Context(), func() {}))
		require.Zero(t, time.Since(start))
		requireSame(t, command("look"), next(t, b.messages))
	})
	bubble(t, "a peer that goes during its check still joins and leaves", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) {
			time.Sleep(time.Second)
			return session.Welcome{}, nil
		}})
		r := b.connect()
		r.send(auth("wren", password))
		synctest.Wait()
		r.Abort(nil)
		next(t, b.joined)
		require.Error(t, next(t, b.left))
	})
	bubble(t, "a second login is invalid", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, s := b.enterRaw()
		r.send(auth("admin", password))
		synctest.Wait()
		require.Equal(t, "wren", s.Player())
		require.EqualValues(t, 1, s.Stats().Invalid)
	})
	bubble(t, "the original client gets no bare percent sign", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) {
			return session.Welcome{}, session.Refuse("100% no")
		}})
		r := b.connect()
		r.send(auth("wren", ""), auth("wren", "", version(1)))
		require.Equal(t, "100%% no", r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason)
		require.Equal(t, "100% no", r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason)
	})
}

func TestAMalformedLoginNeverReachesTheCheck(t *testing.T) {
	surrogate, err := dusk.Parse([]byte(strings.Replace(auth("wren", "XYZ").Wire(), "XYZ", "\xed\xa0\x80", 1)))
	require.NoError(t, err)
	for name, m := range map[string]dusk.Message{
		"no list":                      dusk.String(protocol.MSG_AUTH, password),
		"password in another type":     auth("wren", "", dusk.Strings(protocol.FIELD_AUTH_PASS, password)),
		"lone surrogate in a password": surrogate,
		"answer that is no string":     auth("wren", password, dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.Int(0, 1))),
	} {
		bubble(t, name, func(t *testing.T) {
			b := newBed(t, session.ServerOptions{})
			r := b.connect()
			r.send(m)
			require.Equal(t, "The login is malformed.", r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason)
			require.Equal(t, 1, b.logged(`"invalid data"`))
			require.NotContains(t, b.log.String(), password)
		})
	}
}

func TestABrokenCheckTellsTheClientOnlyToRetry(t *testing.T) {
	for name, check := range map[string]func(*session.Loop) (session.Welcome, error){
		"error": func(*session.Loop) (session.Welcome, error) { return session.Welcome{}, errors.New("disk on fire") },
		"panic": func(*session.Loop) (session.Welcome, error) { panic("disk on fire") },
		"panic on the loop": func(l *session.Loop) (session.Welcome, error) {
			return session.Welcome{}, l.Call(context.Background(), func() { panic("disk on fire") })
		},
		"unsendable reply": func(*session.Loop) (session.Welcome, error) {
			return session.Welcome{Fields: []dusk.Message{dusk.Invalid(errors.New("disk on fire"))}}, nil
		},
	} {
		bubble(t, name, func(t *testing.T) {
			var b *bed
			b = newBed(t, session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) { return check(b.Loop) }})
			_, err := b.try(session.ClientOptions{})
			require.Positive(t, refusalIn(t, err).RetryAfter)
			require.NotContains(t, err.Error(), "fire")
			synctest.Wait()
			require.Contains(t, b.log.String(), "disk on fire")
		})
	}
}

// enrol asks for a race, and in a second round for the password again.
func enrol(_ context.Context, l *session.Login) (session.Welcome, error) {
	first, err := l.Ask(race)
	if err != nil {
		return session.Welcome{}, err
	}
	second, err := l.Ask(confirm)
	return session.Welcome{Player: fmt.Sprint(len(first), first[race.Name], len(second), second[confirm.Name] == l.Pass)}, err
}

func TestLoginQuestions(t *testing.T) {
	options := session.ServerOptions{Login: enrol}
	bubble(t, "are answered round by round, hidden ones in the secret field", func(t *testing.T) {
		var asked []session.Question
		var last dusk.Message
		b := newBed(t, session.ServerOptions{Login: func(ctx context.Context, l *session.Login) (session.Welcome, error) {
			last = l.Message
			return enrol(ctx, l)
		}})
		_, s := b.enter(session.ClientOptions{Pass: password, Answer: func(_ context.Context, qs []session.Question) (session.Answers, error) {
			asked = append(asked, qs...)
			time.Sleep(80 * time.Second) // a person thinks
			return session.Answers{race.Name: "elf", confirm.Name: password}, nil
		}})
		require.Equal(t, []session.Question{race, confirm}, asked)
		require.Equal(t, "1elf1 true", s.Player())
		requireSame(t, dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.String(0, "elf")), last.Get(protocol.FIELD_AUTH_NEWPLAYER))
		requireSame(t, dusk.List(protocol.FIELD_AUTH_SECRETS, dusk.String(1, password)), last.Get(protocol.FIELD_AUTH_SECRETS))
	})
	bubble(t, "can be answered in the first message, where an extra answer has no effect", func(t *testing.T) {
		_, s := newBed(t, options).enter(session.ClientOptions{
			Pass: password, Answers: session.Answers{race.Name: "troll", 7: "admin"}, HiddenAnswers: session.Answers{confirm.Name: password},
		})
		require.Equal(t, "1troll1 true", s.Player())
		require.EqualValues(t, 1, s.Link().Stats().Received.ByName[protocol.MSG_AUTH].Messages)
	})
	bubble(t, "are asked again after an answer that is no option", func(t *testing.T) {
		_, err := newBed(t, options).try(session.ClientOptions{Answers: session.Answers{race.Name: "dragon"}})
		require.Equal(t, &session.Refusal{
			Result: protocol.AUTH_LOGIN_INCOMPLETE, Reason: "Please choose among the options.", Questions: []session.Question{race},
		}, refusalIn(t, err))
	})
	bubble(t, "stop a client whose own answer is bad", func(t *testing.T) {
		_, err := newBed(t, options).try(session.ClientOptions{Answer: func(context.Context, []session.Question) (session.Answers, error) {
			return session.Answers{race.Name: "dragon"}, nil
		}})
		require.ErrorIs(t, err, session.ErrAnswer)
	})
	bubble(t, "without options would stall the original client, which is refused", func(t *testing.T) {
		r := newBed(t, options).connect()
		r.send(auth("wren", password, dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.String(0, "elf"))))
		require.Contains(t, r.expectReply(protocol.AUTH_LOGIN_FAILED).Reason, "too old")
	})
}

// openAgainst logs a client in to a server that the test plays by hand.
func openAgainst(t *testing.T, options session.ClientOptions, serve func(raw)) (*player, error) {
	near, far := link.Pipe(link.Options{})
	t.Cleanup(func() { far.Abort(nil); pass(time.Minute) })
	go serve(raw{far, t})
	p := &player{game: newGame(t)}
	options.Logger = quiet
	var err error
	p.client, err = session.Open(t.Context(), near, p.Loop, options)
	return p, err
}

func reply(result int32, more ...dusk.Message) dusk.Message {
	return dusk.List(protocol.MSG_AUTH, dusk.Int(protocol.FIELD_AUTH_RESULT, result).For(1)).With(more...)
}

func TestARefusalThatCarriesQuestions(t *testing.T) {
	questions := dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.List(0, dusk.String(0, "Choose race"), dusk.Strings(1, "elf")))
	reason := dusk.String(protocol.FIELD_AUTH_REASON, "No such name.")
	for _, c := range []struct {
		name  string
		reply dusk.Message
		asks  int
	}{
		{"is final from the original server", reply(protocol.AUTH_LOGIN_FAILED, questions, reason), 0},
		{"also for a name that exists", reply(protocol.AUTH_LOGIN_EXISTS, questions, reason), 0},
		{"is final from a newer one once the answers repeat", reply(protocol.AUTH_LOGIN_FAILED, questions, reason, version(1)), 2},
	} {
		bubble(t, c.name, func(t *testing.T) {
			asks := 0
			answer := func(context.Context, []session.Question) (session.Answers, error) {
				asks++
				return session.Answers{0: "elf"}, nil
			}
			_, err := openAgainst(t, session.ClientOptions{Answer: answer}, func(r raw) {
				for _, err := r.Receive(context.Background()); err == nil; _, err = r.Receive(context.Background()) {
					r.Send(c.reply)
				}
			})
			require.Equal(t, "No such name.", refusalIn(t, err).Reason)
			require.Equal(t, c.asks, asks)
		})
	}
}

func TestAWebServerAtATCPAddressIsHintedAt(t *testing.T) {
	near, far := net.Pipe()
	go io.Copy(io.Discard, far)
	go func() {
		io.WriteString(far, "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n")
		far.Close()
	}()
	_, err := session.Open(t.Context(), link.Client(near, link.Options{}), session.NewLoop(), session.ClientOptions{Logger: quiet})
	require.ErrorContains(t, err, "another scheme in the URL, such as ws://")
}

func TestAClientSurvivesItsServer(t *testing.T) {
	asking := reply(protocol.AUTH_LOGIN_INCOMPLETE, dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.List(0)))
	for _, c := range []struct {
		name  string
		serve func(raw)
		want  string
	}{
		{"silence", func(raw) {}, "session: timed out: no reply to the login within 2m0s"},
		{"hanging up", func(r raw) { r.Close() }, "session: no reply to the login: EOF"},
		{"quitting", func(r raw) { r.Send(quit) }, "session: the peer quit"},
		{"a reply with no result", func(r raw) { r.Send(dusk.List(protocol.MSG_AUTH)) }, `session: refused: ""`},
		{"a malformed reply", func(r raw) { r.Send(dusk.Int(protocol.MSG_AUTH, 0)) }, "session: the reply to the login: dusk: "},
		{"escapes in the reason", func(r raw) { r.Send(reply(1, dusk.String(protocol.FIELD_AUTH_REASON, "\x1b[2J"))) }, `"\x1b[2J"`},
		{"endless chatter", func(r raw) {
			for r.Send(chat(strings.Repeat("x", 60000))) == nil && r.Flush(context.Background()) == nil {
			}
		}, "no reply to the login"},
		{"endless questions", func(r raw) {
			for _, err := r.Receive(context.Background()); err == nil; _, err = r.Receive(context.Background()) {
				r.Send(asking)
			}
		}, "asked questions 100 times"},
	} {
		bubble(t, c.name, func(t *testing.T) {
			_, err := openAgainst(t, session.ClientOptions{Answer: func(context.Context, []session.Question) (session.Answers, error) {
				return session.Answers{0: ""}, nil
			}}, c.serve)
			require.ErrorContains(t, err, c.want)
		})
	}
	bubble(t, "messages that overtake the reply are kept, and invalid ones never drop it", func(t *testing.T) {
		p, err := openAgainst(t, session.ClientOptions{Schema: protocol.Schema()}, func(r raw) {
			r.send(chat("early"), reply(protocol.AUTH_LOGIN_OK))
			for range 20 {
				r.send(dusk.Int(protocol.MSG_CHAT, 1))
			}
			r.send(chat("late"))
		})
		require.NoError(t, err)
		requireSame(t, chat("early"), next(t, p.messages))
		requireSame(t, chat("late"), next(t, p.messages))
		require.EqualValues(t, 20, p.client.Stats().Invalid)
	})
}

func TestNothingPrintsASecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := session.ClientOptions{Player: "ada", Pass: password, HiddenAnswers: session.Answers{1: password}}
		p, s := newBed(t, session.ServerOptions{}).enter(options)
		login := session.Login{Player: "ada", Pass: password, Message: auth("ada", password)}
		var out strings.Builder
		for _, v := range []any{options, &options, login, &login, options.HiddenAnswers, s, p.client} {
			fmt.Fprintf(&out, "%v %+v %#v %s\n", v, v, v, v)
			slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
		}
		require.Contains(t, out.String(), `login of "ada"`)
		require.NotContains(t, out.String(), password)
	})
}
