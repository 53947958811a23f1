package session_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

type outcome struct {
	answers session.Answers
	err     error
}

func ask(t *testing.T, s *session.Session, timeout time.Duration, questions ...session.Question) <-chan outcome {
	t.Helper()
	c := make(chan outcome, 2)
	require.NoError(t, s.Ask(session.Query{Questions: questions, Timeout: timeout}, func(a session.Answers, err error) { c <- outcome{a, err} }))
	return c
}

func answering(id int64, answers ...dusk.Message) dusk.Message {
	return dusk.List(protocol.MSG_QUERY, dusk.List(protocol.FIELD_REPLY_ANSWERS, answers...)).For(id)
}

func TestQueries(t *testing.T) {
	bubble(t, "several are open at once, and answered in any order", func(t *testing.T) {
		p, s := newBed(t, session.ServerOptions{}).enter(session.ClientOptions{})
		queries := make(chan session.Query, 3)
		p.OnQuery(func(_ *session.Session, q session.Query) { queries <- q })
		motto := session.Question{Name: 5, Prompt: "Your motto?", Fields: []dusk.Message{dusk.Int(40, 7)}}
		form, choice, unwanted := ask(t, s, time.Minute, motto, confirm), ask(t, s, 0, race), ask(t, s, 0, race)

		first, second, third := next(t, queries), next(t, queries), next(t, queries)
		require.Equal(t, session.Query{ID: 2, Questions: []session.Question{race}, Timeout: 2 * time.Minute}, second)
		require.Equal(t, time.Minute, first.Timeout)
		requireSame(t, motto.Fields[0], first.Questions[0].Fields[0])
		require.Equal(t, confirm, first.Questions[1])

		require.NoError(t, p.client.Decline(third))
		require.Equal(t, outcome{nil, session.ErrDeclined}, next(t, unwanted))
		require.ErrorIs(t, p.client.Answer(second, session.Answers{0: "dragon"}), session.ErrAnswer)
		require.NoError(t, p.client.Answer(second, session.Answers{0: "elf"}))
		require.Equal(t, outcome{session.Answers{0: "elf"}, nil}, next(t, choice))
		require.NoError(t, p.client.Answer(first, session.Answers{5: "", 1: password}))
		require.Equal(t, outcome{session.Answers{5: "", 1: password}, nil}, next(t, form))

		for _, entry := range append(s.History(), p.client.History()...) {
			require.NotContains(t, entry.Text, password)
		}
	})
	bubble(t, "a client with no handler declines", func(t *testing.T) {
		_, s := newBed(t, session.ServerOptions{}).enter(session.ClientOptions{})
		require.ErrorIs(t, next(t, ask(t, s, 0, race)).err, session.ErrDeclined)
	})
	bubble(t, "a late answer is dropped, at no cost", func(t *testing.T) {
		r, s := newBed(t, session.ServerOptions{}).enterRaw(version(1))
		start := time.Now()
		c := ask(t, s, 5*time.Second, race)
		require.ErrorIs(t, next(t, c).err, session.ErrTimeout)
		require.Equal(t, 5*time.Second, time.Since(start))
		r.send(answering(1, dusk.String(0, "elf")))
		synctest.Wait()
		require.Empty(t, c)
		require.Zero(t, s.Stats())
	})
	bubble(t, "an answer to no query costs trust", func(t *testing.T) {
		r, s := newBed(t, session.ServerOptions{}).enterRaw(version(1))
		c := ask(t, s, 0, race)
		r.send(answering(2, dusk.String(0, "elf")), answering(0, dusk.String(0, "elf")))
		synctest.Wait()
		require.Empty(t, c)
		require.EqualValues(t, 30, s.Trust())
	})
	bubble(t, "the end of the session settles them, before the leave", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		r, s := b.enterRaw(version(1))
		c := ask(t, s, 0, race)
		settled := make(chan int, 1)
		b.OnLeave(func(*session.Session, error) { settled <- len(c) })
		r.send(quit)
		require.Equal(t, 1, next(t, settled))
		require.ErrorIs(t, next(t, c).err, session.ErrQuit)
		require.ErrorIs(t, s.Ask(session.Query{Questions: []session.Question{race}}, nil), session.ErrQuit)
	})
}

func TestABadAnswerIsRefused(t *testing.T) {
	for name, m := range map[string]dusk.Message{
		"not among the options": answering(1, dusk.String(0, "dragon"), dusk.String(1, "")),
		"not asked for":         answering(1, dusk.String(0, "elf"), dusk.String(1, ""), dusk.String(2, "admin")),
		"missing":               answering(1, dusk.String(0, "elf")),
	} {
		bubble(t, name, func(t *testing.T) {
			r, s := newBed(t, session.ServerOptions{}).enterRaw(version(1))
			c := ask(t, s, 0, race, confirm)
			r.send(m)
			got := next(t, c)
			require.ErrorIs(t, got.err, session.ErrAnswer)
			require.Nil(t, got.answers)
			synctest.Wait()
			require.EqualValues(t, 40, s.Trust())
		})
	}
}

func TestAskFailsWithoutCallingBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Limits: session.Limits{Queries: 1}})
		p, s := b.enter(session.ClientOptions{})
		_, original := b.enterRaw()
		_, busy := b.enterRaw(version(1))
		ask(t, busy, 0, race)

		for _, c := range []struct {
			s         *session.Session
			questions []session.Question
			want      string
		}{
			{original, []session.Question{race}, "the original DuskZ can't take this"},
			{busy, []session.Question{race}, "1 queries are open"},
			{p.client, []session.Question{race}, "only a server asks"},
			{s, nil, "no questions"},
			{s, []session.Question{{Name: 254}}, "a name below 254"},
			{s, []session.Question{race, race}, "two questions have the name 0"},
			{s, []session.Question{{Fields: []dusk.Message{dusk.Int(3, 0)}}}, "use a name from 32 up"},
		} {
			err := c.s.Ask(session.Query{Questions: c.questions}, func(session.Answers, error) { t.Error("called back:", c.want) })
			require.ErrorContains(t, err, c.want)
		}
		pass(time.Hour)
	})
}
