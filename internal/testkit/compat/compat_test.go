// Package compat holds what each release exported and stored, and the tests that later
// ones still take it. Nothing in testdata may change. This file has the first release's tests.
package compat

import (
	"context"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game1"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T, name string) io.Reader {
	f, err := os.Open("testdata/v1/" + name)
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

// stored returns the messages that one side, or either, has in a sample.
func stored(t *testing.T, name string, from schema.Direction) (all []dusk.Message) {
	require.NoError(t, capture.Read(open(t, name), capture.Options{}, func(e capture.Event) error {
		require.Empty(t, e.Note)
		if from == schema.Either || e.Origin.From == from {
			all = append(all, e.Message)
		}
		return nil
	}))
	require.NotEmpty(t, all)
	return all
}

// replay returns a link whose peer says what one side did in a recording, and then leaves.
func replay(t *testing.T, name string, from schema.Direction) *link.Link {
	ours, theirs := link.Pipe(link.Options{})
	for _, m := range stored(t, name, from) {
		require.NoError(t, theirs.Send(m))
	}
	go func() {
		for _, err := theirs.Receive(t.Context()); err == nil; _, err = theirs.Receive(t.Context()) {
		}
		theirs.Abort(nil)
	}()
	return ours
}

// untilLeave runs a loop until its one session has ended.
func untilLeave(t *testing.T, loop *session.Loop) {
	ctx, stop := context.WithCancel(t.Context())
	loop.OnLeave(func(_ *session.Session, err error) {
		require.ErrorIs(t, err, session.ErrQuit)
		stop()
	})
	loop.Run(ctx)
}

func TestSchemaAndItsMessagesInEachForm(t *testing.T) {
	s, err := schema.Load("testdata/v1/kitchen.dusk")
	require.NoError(t, err)
	messages := stored(t, "kitchen.bin", schema.Either)
	for _, m := range messages {
		unknown, err := s.Validate(m, schema.Either)
		require.NoError(t, err)
		require.Empty(t, unknown)
	}
	for _, name := range []string{"kitchen.txt", "kitchen.jsonl"} {
		var read []dusk.Message
		for m, err := range dump.NewReader(open(t, name), s).All() {
			require.NoError(t, err, name)
			read = append(read, m)
		}
		require.True(t, slices.EqualFunc(messages, read, dusk.Message.Equal), name)
	}
}

func TestSchemaOfEntityKinds(t *testing.T) {
	s, err := schema.Load("testdata/v1/game.dusk")
	require.NoError(t, err)
	require.Equal(t, game1.Schema().String(), s.String())
}

func TestRecordingsFitTheSchemaThatTheyWereMadeWith(t *testing.T) {
	for _, name := range []string{"session.rec", "relay.rec"} {
		for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
			for _, m := range stored(t, name, from) {
				_, err := game1.Schema().Validate(m, from)
				require.NoError(t, err)
				require.Regexp(t, "^MSG_", dump.String(m, dump.Options{Schema: game1.Schema()}))
			}
		}
	}
}

func TestCompressedMessage(t *testing.T) {
	want := game1.MsgNotice{Value: strings.Repeat("dusk ", 200)}.Encode()
	require.True(t, want.Equal(stored(t, "compressed.bin", schema.Either)[0]))
}

var (
	race  = session.Question{Name: 0, Prompt: "Which race?", Options: []string{"elf", "troll"}}
	again = session.Question{Name: 1, Prompt: "The password again", Hidden: true}

	// ship is how the recorded session, and the checkpoint, leave the player's own.
	ship = game1.Ship{X: 7.5, Y: -2.5, Heading: 90, HP: 70, Ammo: 12, Name: "Beagle", Team: game1.TEAM_BLUE}
)

// seats is a setting that the first release lacks.
var seats = session.Resume{Keep: time.Minute}

func TestAnOldClientLogsInAndAnswers(t *testing.T) {
	loop := session.NewLoop()
	loop.OnAway(func(*session.Session, error) { t.Error("an old client has no seat") })
	var atLogin, inPlay session.Answers
	server := session.NewServer(loop, session.ServerOptions{Schema: game1.Schema(), Logger: quiet, Resume: seats,
		Login: func(_ context.Context, login *session.Login) (_ session.Welcome, err error) {
			if login.Player != "ada" || login.Pass != "sesame" || login.Version != 1 {
				return session.Welcome{}, session.Refuse("Who?")
			}
			atLogin, err = login.Ask(race, again)
			return session.Welcome{ID: 1}, err
		}})
	client, ours := link.Pipe(link.Options{})
	defer client.Abort(nil)
	recorded := stored(t, "session.rec", schema.FromClient)
	const logins = 2
	loop.OnJoin(func(s *session.Session) {
		require.NoError(t, s.Ask(session.Query{Questions: []session.Question{race}}, func(a session.Answers, _ error) { inPlay = a }))
		for _, m := range recorded[logins:] {
			require.NoError(t, client.Send(m))
		}
	})
	for _, m := range recorded[:logins] {
		require.NoError(t, client.Send(m))
	}
	go func() {
		for _, err := client.Receive(t.Context()); err == nil; _, err = client.Receive(t.Context()) {
		}
	}()
	server.ServeLink(ours)
	untilLeave(t, loop)
	require.Equal(t, session.Answers{0: "elf", 1: "sesame"}, atLogin)
	require.Equal(t, session.Answers{0: "troll"}, inPlay)
}

func TestAnOldGameKeepsTheFeaturesThatItNamed(t *testing.T) {
	words := []string{"phrases", "redirect", "resume", "rooms"}
	notice := game1.MsgNotice{Value: "on another channel"}.Encode()
	loop := session.NewLoop()
	loop.OnJoin(func(s *session.Session) { s.SendWith(notice, link.Delivery{Channel: 1}) })
	go loop.Run(t.Context())
	server := session.NewServer(loop, session.ServerOptions{Schema: game1.Schema(), Logger: quiet, Features: words})
	client, ours := link.Pipe(link.Options{})
	defer client.Abort(nil)
	server.ServeLink(ours)

	require.NoError(t, client.Send(dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"),
		dusk.Int(protocol.FIELD_AUTH_VERSION, 1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, words...))))
	welcome, err := client.Receive(t.Context())
	require.NoError(t, err)
	agreed, _ := welcome.Get(protocol.FIELD_AUTH_FEATURES).Strings()
	require.Subset(t, agreed, words)
	m, err := client.Receive(t.Context())
	require.NoError(t, err)
	require.Equal(t, notice.Wire(), m.Wire())
}

func TestAnOldServerIsFollowed(t *testing.T) {
	mirror, err := game1.NewMirror(replica.MirrorOptions{})
	require.NoError(t, err)
	var asked []session.Question
	loop := session.NewLoop()
	loop.OnQuery(func(_ *session.Session, q session.Query) { asked = append(asked, q.Questions...) })
	loop.HandleName(replica.MSG_UPDATE, func(_ *session.Session, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
	_, err = session.Open(t.Context(), replay(t, "session.rec", schema.FromServer), loop, session.ClientOptions{
		Player: "ada", Schema: game1.Schema(), Logger: quiet,
		Answer: func(_ context.Context, questions []session.Question) (session.Answers, error) {
			asked = append(asked, questions...)
			return session.Answers{0: "elf", 1: "sesame"}, nil
		}})
	require.NoError(t, err)
	untilLeave(t, loop)
	require.Equal(t, []session.Question{race, again, race}, asked)
	ships := slices.Collect(mirror.Ships.All())
	require.Len(t, ships, 1)
	require.Equal(t, ship, ships[0].Get())
}

func TestAnOldServerGivesNoSeatToAClientThatAsks(t *testing.T) {
	links := link.Options{Network: sim.New(1, sim.Conditions{})}
	listener, err := link.Listen("tcp://127.0.0.1:7000", links)
	require.NoError(t, err)
	defer listener.Close()
	recorded := stored(t, "session.rec", schema.FromServer)
	go func() {
		l, err := listener.Accept(t.Context())
		if err != nil {
			return
		}
		defer l.Abort(nil)
		for _, m := range recorded {
			l.Send(m)
		}
		for m, err := l.Receive(t.Context()); err == nil; m, err = l.Receive(t.Context()) {
			if m.Name() == netwire.MsgControl {
				t.Error("the client asked for a receipt")
			}
		}
	}()

	loop := session.NewLoop()
	s, err := session.Dial(t.Context(), listener.URL(), loop, session.ClientOptions{
		Player: "ada", Schema: game1.Schema(), Logger: quiet, Link: links, Resume: seats, Redirects: 1,
		Answer: func(context.Context, []session.Question) (session.Answers, error) {
			return session.Answers{0: "elf", 1: "sesame"}, nil
		}})
	require.NoError(t, err)
	untilLeave(t, loop)
	require.False(t, s.FollowsRedirects())
	require.Zero(t, s.Stats().Invalid)
}

func TestAnOldRelayIsFollowed(t *testing.T) {
	loop := session.NewLoop()
	node := rpc.Follow(loop, rpc.Options{Schema: game1.Schema()})
	var heard []string
	rpc.Define(node, func(m game1.MsgNotice) { heard = append(heard, m.Value) })
	node.OnLead(func(checkpoint []dusk.Message) {
		require.Len(t, checkpoint, 1)
		text, _ := checkpoint[0].Text()
		heard = append(heard, text)
	})
	_, err := session.Open(t.Context(), replay(t, "relay.rec", schema.FromServer), loop,
		session.ClientOptions{Player: "bo", Fields: []dusk.Message{rpc.Room("attic")}, Schema: game1.Schema(), Logger: quiet})
	require.NoError(t, err)
	untilLeave(t, loop)
	require.Equal(t, []string{"a call", "a checkpoint"}, heard)
}

func TestAnOldCheckpointIsRestored(t *testing.T) {
	world, err := game1.NewAuthority(replica.Options{Epoch: 1})
	require.NoError(t, err)
	require.NoError(t, world.Restore(stored(t, "checkpoint.bin", schema.Either)[0]))
	ships := slices.Collect(world.Ships.All())
	require.Len(t, ships, 1)
	require.Equal(t, ship, ships[0].Get())
}
