package conformtest

import (
	"context"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen/pantry"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	firstAddress  = "ws://127.0.0.1:7001/"
	secondAddress = "ws://127.0.0.1:7002/"
	password      = "sesame"
)

var (
	keep    = session.Resume{Keep: time.Minute}
	race    = session.Question{Name: 0, Prompt: "Choose race", Options: []string{"troll", "human", "elf"}}
	confirm = session.Question{Name: 1, Prompt: "Password again", Hidden: true}
	motto   = session.Question{Name: 5, Prompt: "Your motto"}
)

func TestSessions(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1) // for tokens and instances
	var transcripts []transcript
	for _, scene := range []struct {
		label string
		play  func(*wiretap)
	}{
		{"a login, a ping and a quit", playLogin},
		{"a refused login", playRefusal},
		{"a login with questions", playQuestions},
		{"queries", playQueries},
		{"calls", playCalls},
		{"batches, phrases and unknown messages", playMessages},
		{"a resume", playResume},
		{"a resume whose first welcome is lost", playSecondAttempt},
		{"a redirect at login", playRedirectAtLogin},
		{"a redirect in play", playRedirectInPlay},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWiretap(t)
			scene.play(w)
			transcripts = append(transcripts, transcript{scene.label, "kitchen", w.steps})
		})
	}
	requireFile(t, "sessions.jsonl", transcripts)
}

func chat(text string) dusk.Message { return kitchen.MsgChat{Value: text}.Encode() }

func admit(_ context.Context, l *session.Login) (session.Welcome, error) {
	if l.Pass != password && string(l.Ticket) != "admit one" {
		return session.Welcome{}, session.Refuse("Wrong password.")
	}
	return session.Welcome{ID: player}, nil
}

func playLogin(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: admit})
	w.connect(firstAddress, password)
	w.say("hello")
	w.send(chat("welcome"))
	w.wait(16 * time.Second)
	w.quit()
}

func playRefusal(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: admit})
	w.connect(firstAddress, "barley")
}

func playQuestions(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
		if _, err := l.Ask(race, confirm); err != nil {
			return session.Welcome{}, err
		}
		_, err := l.Ask(motto)
		return session.Welcome{ID: 195}, err
	}})
	w.connect(firstAddress, password)
	w.answer("elf", password)
	w.answer("festina lente")
	w.served.Quit("Closing time.")
	w.run()
}

func playQueries(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: admit})
	w.connect(firstAddress, password)
	var outcomes []error
	ask := func(questions ...session.Question) {
		done := func(_ session.Answers, err error) { outcomes = append(outcomes, err) }
		require.NoError(w.t, w.served.Ask(session.Query{Questions: questions}, done))
		w.run()
	}
	ask(race, confirm)
	w.answer("troll", password)
	ask(motto)
	w.answer()
	require.Equal(w.t, []error{nil, session.ErrDeclined}, outcomes)
	w.quit()
}

type sampleReply = session.Reply[pantry.Jar, kitchen.SampleFailure]

// holdCalls returns the place where the reply to each call waits, under its dish.
func holdCalls(loop *session.Loop) map[string]*sampleReply {
	replies := map[string]*sampleReply{}
	kitchen.CallSample.Handle(loop, func(_ *session.Session, request kitchen.Sample, reply *sampleReply) {
		replies[request.Dish.Name] = reply
	})
	return replies
}

func playCalls(w *wiretap) {
	loop := w.serve(firstAddress, session.ServerOptions{Login: admit})
	w.connect(firstAddress, password)
	w.call("gruel") // which has no handler yet
	replies := holdCalls(loop)
	w.call("soup")
	w.call("pie")
	require.NoError(w.t, replies["pie"].Fail(kitchen.SampleFailure{Why: "all gone"}))
	w.run()
	require.NoError(w.t, replies["soup"].Return(pantry.Jar{Grams: 1, Recipe: "leeks"}))
	w.run()
	w.call("stew")
	w.wait(time.Second)
	w.served.Quit("")
	w.run()
}

func playMessages(w *wiretap) {
	var book phrase.Book
	hits := book.Add("{who} hits {{{whom}}} for {damage}, and {who} smiles.")
	w.serve(firstAddress, session.ServerOptions{Login: admit, Phrases: &book})
	w.connect(firstAddress, password)
	hit := hits.Message(kitchen.MSG_CHAT, phrase.Text("Ada"), phrase.Text("{who}"), phrase.Number(-3))
	w.send(hit)
	w.send(dusk.Int(200, 1))
	w.send(dusk.List(kitchen.MSG_COURSE, chat("one"), dusk.Int(200, 1), dusk.List(kitchen.MSG_COURSE, hit), chat("three")))
	w.send(dusk.List(kitchen.MSG_COURSE, chat("never heard"), dusk.Int(kitchen.MSG_CHAT, 1)))
	w.send(chat("the end"))
	w.quit()
}

func playResume(w *wiretap) {
	loop := w.serve(firstAddress, session.ServerOptions{Login: admit, Resume: keep})
	replies := holdCalls(loop)
	var heard []string
	session.Handle(loop, func(_ *session.Session, m kitchen.MsgChat) { heard = append(heard, m.Value) })
	w.connect(firstAddress, password)
	w.send(chat("one"))
	w.wait(1500 * time.Millisecond) // for the server to ask for a receipt
	w.say("arrives")
	w.call("soup")
	w.losesSent = true
	w.losesReceived = true
	w.say("is lost")
	w.send(chat("two"))
	require.NoError(w.t, replies["soup"].Return(pantry.Jar{Grams: 1, Recipe: "leeks"}))
	w.run()
	w.cut()
	w.waitUntilBack()
	w.say("follows")
	w.call("pie")
	w.cut()
	w.waitUntilBack()
	require.NoError(w.t, replies["pie"].Fail(kitchen.SampleFailure{Why: "all gone"}))
	w.run()
	require.Equal(w.t, []string{"arrives", "is lost", "follows"}, heard)
	w.quit()
}

func playSecondAttempt(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: admit, Resume: keep})
	w.connect(firstAddress, password)
	w.cut()
	w.losesReceived = true
	for w.current == nil {
		w.wait(10 * time.Millisecond)
	}
	w.say("while away")
	w.cut()
	w.waitUntilBack()
	w.quit()
}

func playRedirectAtLogin(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) {
		return session.Welcome{}, &session.Redirect{Address: secondAddress, Ticket: []byte("admit one")}
	}})
	w.serve(secondAddress, session.ServerOptions{Login: admit})
	w.connect(firstAddress, password)
	w.say("hello")
	w.quit()
}

func playRedirectInPlay(w *wiretap) {
	w.serve(firstAddress, session.ServerOptions{Login: admit, Resume: keep})
	w.serve(secondAddress, session.ServerOptions{Login: admit, Resume: keep})
	w.connect(firstAddress, password)
	require.NoError(w.t, w.served.Redirect(session.Redirect{Address: secondAddress, Ticket: []byte("admit one")}))
	w.run()
	w.say("hello")
	w.quit()
}
