package session_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func texts(s *session.Session) (all []string) {
	for _, entry := range s.History() {
		all = append(all, entry.Text)
	}
	return all
}

func TestHistory(t *testing.T) {
	bubble(t, "keeps the last messages of both directions", func(t *testing.T) {
		r, s := newBed(t, session.ServerOptions{Schema: protocol.Schema(), History: session.HistoryLimits{Messages: 5}}).enterRaw()
		for i := range 9 {
			r.send(command(fmt.Sprint(i)))
			pass(time.Second)
			s.Send(chat(fmt.Sprint(i)))
		}
		history := s.History()
		require.Len(t, history, 5)
		require.Equal(t, `MSG_CHAT=7 string "6"`, history[0].Text)
		require.Equal(t, session.HistoryEntry{
			Time: time.Now().Add(-time.Second), Name: protocol.MSG_COMMAND, Size: 5, Text: `MSG_COMMAND=23 string "8"`,
		}, history[3])
		require.True(t, history[4].Sent)
	})
	bubble(t, "is bounded in bytes, and without a schema shows only shapes", func(t *testing.T) {
		_, s := newBed(t, session.ServerOptions{History: session.HistoryLimits{Bytes: 400}}).enterRaw()
		for _, size := range []int{91, 92, 93, 94, 95, 5000} {
			s.Send(chat(strings.Repeat("x", size)))
		}
		require.Equal(t, []string{"7 string(92)", "7 string(93)", "7 string(94)", "7 string(95)", "7 (5004 bytes)"}, texts(s))
	})
	bubble(t, "shows questions and no answer, wherever a client puts it", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: protocol.Schema()})
		r, s := b.enterRaw(version(1), dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.String(confirm.Name, password)))
		require.NoError(t, s.Ask(session.Query{Questions: []session.Question{confirm}}, func(session.Answers, error) {}))
		r.send(dusk.List(protocol.MSG_QUERY, dusk.List(protocol.FIELD_REPLY_ANSWERS, dusk.String(confirm.Name, password))).For(1))
		synctest.Wait()
		history := texts(s)
		require.Len(t, history, 4)
		require.Contains(t, history[2], confirm.Prompt)
		require.Contains(t, history[3], "@1 list")
		require.NotContains(t, strings.Join(history, "\n"), password)
	})
}

func TestTheLogTellsASessionsStory(t *testing.T) {
	var log string
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Schema: protocol.Schema(), Login: checkPassword})
		r := b.connect()
		r.send(auth("wren\nlevel=ERROR", "wrong "+password))
		r.send(auth("wren", password, dusk.String(40, "token "+password), dusk.List(protocol.FIELD_AUTH_SECRETS, dusk.String(1, password))))
		r.send(command("say \x1b[2J"), dusk.Int(protocol.MSG_COMMAND, 1))
		s := next(t, b.joined)
		synctest.Wait()
		s.Suspect(35, "walked through a wall")
		<-s.Done()

		p, s := b.enter(session.ClientOptions{Player: "ada", Pass: password})
		p.client.Close()
		<-s.Done()
		log = b.log.String()
	})
	require.NotContains(t, log, password)
	golden.Require(t, "testdata/story.log", varying.ReplaceAllString(log, ""))
}

// varying matches the times, which depend on the zone, and the addresses.
var varying = regexp.MustCompile(`time=\S+ | remote=\S+|\d\d:\d\d:\d\d\.\d+ `)
