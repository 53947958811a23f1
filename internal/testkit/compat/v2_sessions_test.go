package compat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game2"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game2/gear"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Each recording was made between the client and the servers that are written out here.

// journey has a phrase, a batch, two calls, a resume and a redirect.
var journey = recording{"journey.rec", []string{firstURL, firstURL, secondURL}}

func TestV2JourneyWithTodaysClient(t *testing.T)  { journey.serve(t, journeyClient) }
func TestV2JourneyWithTodaysServers(t *testing.T) { journey.dial(t, journeyServers) }

func journeyClient(t *testing.T, links link.Options) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var heard []string
	hear := func(format string, values ...any) { heard = append(heard, fmt.Sprintf(format, values...)) }

	loop := session.NewLoop()
	session.Handle(loop, func(s *session.Session, m game2.MsgNotice) {
		hear("%s", m.Value)
		if m.Value == "You were missed." {
			session.Send(s, game2.MsgSay{Text: "onward"})
		}
	})
	session.Handle(loop, func(s *session.Session, m game2.MsgOwned) {
		hear("%d tools", len(m.Value))
		game2.CallForge.Send(s, game2.Forge{Plan: 7}, 0, func(tool gear.Tool, err error) { hear("wear %d, %v", tool.Wear, err) })
		game2.CallForge.Send(s, game2.Forge{Plan: 8}, 0, func(_ gear.Tool, err error) {
			shortfall, _ := game2.CallForge.Failure(err)
			hear("no %v", shortfall.Lack)
			s.Link().Abort(errors.New("a tunnel"))
		})
	})
	loop.OnBack(func(*session.Session) { hear("back") })
	loop.OnLeave(func(s *session.Session, err error) {
		hear("player %d leaves", s.ID())
		if _, goesOn := errors.AsType[*session.Redirect](err); !goesOn {
			stop()
		}
	})
	go session.Redial(ctx, firstURL, loop, session.ClientOptions{
		Player: "ada", Pass: "sesame", Fields: []dusk.Message{dusk.String(game2.FIELD_AUTH_LICENCE, "A-17")},
		Schema: game2.Schema(), Logger: quiet, Link: links, Resume: seats, Redirects: 1, Features: []string{session.Phrases},
		Translations: map[string]string{"{player} has {count} tools.": "{count} Werkzeuge hat {player}."},
	})
	loop.Run(ctx)
	require.Equal(t, []string{
		"-2 Werkzeuge hat ada.", "a gift", "2 tools", "wear 999, <nil>", "no skill",
		"back", "You were missed.", "player 1 leaves", "You have arrived.", "player 2 leaves",
	}, heard)
}

func journeyServers(t *testing.T, links link.Options) (finish func()) {
	var book phrase.Book
	has := book.Add("{player} has {count} tools.")
	first := session.NewLoop()
	first.OnJoin(func(s *session.Session) {
		s.Send(has.Message(game2.MSG_NOTICE, phrase.Text(s.Player()), phrase.Number(-2)))
		turn := game2.MsgTurn{Value: []dusk.Message{game2.MsgNotice{Value: "a gift"}.Encode(), owned.Encode()}}
		s.SendWith(turn.Encode(), link.Delivery{}) // so as not to overtake
	})
	game2.CallForge.Handle(first, func(_ *session.Session, forge game2.Forge, reply *session.Reply[gear.Tool, game2.Shortfall]) {
		if forge.Plan == 7 {
			reply.Return(hammer)
		} else {
			reply.Fail(game2.Shortfall{Lack: game2.LACK_SKILL})
		}
	})
	first.OnAway(func(s *session.Session, _ error) { session.Send(s, game2.MsgNotice{Value: "You were missed."}) })
	session.Handle(first, func(s *session.Session, _ game2.MsgSay) {
		assert.Equal(t, 1, s.Resumes())
		assert.NoError(t, s.Redirect(session.Redirect{Address: secondURL, Ticket: []byte("admit one")}))
	})
	stopFirst := start(t, firstURL, links, first, session.NewServer(first, session.ServerOptions{
		Schema: game2.Schema(), Logger: quiet, Resume: seats, Phrases: &book,
		Login: func(_ context.Context, login *session.Login) (session.Welcome, error) {
			licence, _ := login.Message.Get(game2.FIELD_AUTH_LICENCE).Text()
			assert.Equal(t, []string{"ada", "sesame", "A-17"}, []string{login.Player, login.Pass, licence})
			return session.Welcome{ID: 1}, nil
		}}))

	second := session.NewLoop()
	second.OnJoin(func(s *session.Session) {
		session.Send(s, game2.MsgNotice{Value: "You have arrived."})
		s.Quit("Farewell.")
	})
	stopSecond := start(t, secondURL, links, second, session.NewServer(second, session.ServerOptions{
		Schema: game2.Schema(), Logger: quiet,
		Login: func(_ context.Context, login *session.Login) (session.Welcome, error) {
			assert.Equal(t, "admit one", string(login.Ticket))
			return session.Welcome{ID: 2}, nil
		}}))
	return func() {
		stopFirst()
		stopSecond()
	}
}

type server interface {
	Serve(*link.Listener) error
	Shutdown(context.Context) error
}

func start(t *testing.T, url string, links link.Options, loop *session.Loop, srv server) (stop func()) {
	go srv.Serve(listen(t, url, links))
	go loop.Run(t.Context())
	return func() {
		assert.NoError(t, srv.Shutdown(t.Context()))
		time.Sleep(time.Minute) // for the links to close
	}
}

// visit has a join with a password, a kind with parts, envelopes, and the room's end.
var visit = recording{"visit.rec", []string{firstURL}}

const roomPassword = "mellon"

func TestV2VisitWithTodaysClient(t *testing.T) { visit.serve(t, visitClient) }
func TestV2VisitWithTodaysServer(t *testing.T) { visit.dial(t, visitServer) }

func visitClient(t *testing.T, links link.Options) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	mirror, err := game2.NewMirror(replica.MirrorOptions{})
	require.NoError(t, err)
	loop := session.NewLoop()
	client := room.NewClient(loop, room.ClientOptions{Mirror: mirror.Mirror, OnError: func(err error) { t.Error(err) }})

	var entries []room.Entry
	client.OnEnter(func(e room.Entry) {
		entries = append(entries, e)
		if e.Name == "" {
			client.Session().Quit("")
		}
	})
	mirror.Heroes.OnEnter = func(*replica.Remote[game2.Hero]) { session.Send(client.Session(), game2.MsgSay{Text: "onward"}) }
	var last game2.Hero
	session.Handle(loop, func(_ *session.Session, m game2.MsgSay) {
		assert.Equal(t, "onward, you said", m.Text)
		for h := range mirror.Heroes.All() {
			last = h.Get()
			last.Charms = slices.Clone(last.Charms)
		}
	})
	loop.OnLeave(func(*session.Session, error) { stop() })
	client.Join(room.Request{Name: "attic", Kind: "forge", Password: roomPassword})
	go client.Redial(ctx, firstURL, session.ClientOptions{Player: "ada", Schema: game2.Schema(), Logger: quiet, Link: links})
	loop.Run(ctx)

	require.Equal(t, []room.Entry{{Name: "attic", Kind: "forge", Tick: 50 * time.Millisecond}, {Reason: "The fire is out."}}, entries)
	requireHero(t, last)
}

func visitServer(t *testing.T, links link.Options) (finish func()) {
	_, stop := serveRooms(t, links, func(r *room.Room) error { return openForge(t, r) })
	return stop
}

func openForge(t *testing.T, r *room.Room) error {
	world, err := room.Replicate(r, game2.NewAuthority, replica.Options{})
	if err != nil {
		return err
	}
	var own *replica.Entity[game2.Hero]
	r.OnJoin(func(p *room.Player) {
		assert.True(t, r.Info().HasPassword)
		novice := game2.Hero{Gaze: dusk.Quat{W: 1}, Best: charms[0], Charms: slices.Clone(charms[:1]), Serial: hero.Serial}
		own, err = world.Heroes.Create(p.ID(), novice)
		assert.NoError(t, err)
	})
	room.Handle(r, func(p *room.Player, m game2.MsgSay) {
		*own.Edit() = hero
		time.AfterFunc(200*time.Millisecond, func() { session.Send(p.Session, game2.MsgSay{Text: m.Text + ", you said"}) })
		time.AfterFunc(400*time.Millisecond, func() { r.Close("The fire is out.") })
	})
	return nil
}

func serveRooms(t *testing.T, links link.Options, open func(*room.Room) error) (srv *room.Server, stop func()) {
	lobby := session.NewLoop()
	srv = room.NewServer(lobby, room.Options{
		Server: session.ServerOptions{Schema: game2.Schema(), Logger: quiet},
		Kinds:  map[string]room.Kind{"forge": {Open: open}},
	})
	return srv, start(t, firstURL, links, lobby, srv)
}

// mutiny is bob's part in a relay's room of three. He and cy whisper, and vote out ada, the host.
var mutiny = recording{"mutiny.rec", []string{firstURL}}

func TestV2MutinyWithTodaysMember(t *testing.T) { mutiny.serve(t, mutinyMember) }

func joinRelay(t *testing.T, links link.Options, loop *session.Loop, player string) *session.Session {
	s, err := session.Dial(t.Context(), firstURL, loop, session.ClientOptions{
		Player: player, Fields: []dusk.Message{rpc.Room("attic")}, Features: []string{rpc.FeatureVotes, rpc.FeatureDirect},
		Schema: game2.Schema(), Logger: quiet, Link: links,
	})
	require.NoError(t, err)
	return s
}

func mutinyMember(t *testing.T, links link.Options) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	loop := session.NewLoop()
	node := rpc.Follow(loop, rpc.Options{Schema: game2.Schema(), OnError: func(err error) { t.Error(err) }})
	var heard []string
	node.OnMember(func(p rpc.Player) { heard = append(heard, fmt.Sprint(p.Name, " is ", p.ID)) })
	var whisper *rpc.Direct[game2.MsgSay]
	whisper = rpc.DefineDirect(node, func(from rpc.Peer, m game2.MsgSay) {
		heard = append(heard, fmt.Sprint(from, " says ", m.Text))
		whisper.Send(from, game2.MsgSay{Text: "I saw it"})
		node.Doubt(node.Host(), 40, "too fast")
	})
	node.OnLead(func([]dusk.Message) {
		heard = append(heard, fmt.Sprint("host in term ", node.Term()))
		stop()
	})
	s := joinRelay(t, links, loop, "bob")
	defer s.Close()
	loop.Run(ctx)
	require.Equal(t, []string{"ada is 1", "cy is 3", "3 says ada cheats", "host in term 2"}, heard)
}
