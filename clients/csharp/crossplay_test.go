package csharp_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/gen/typescript"
	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest/track"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A player is a client in the room "crossplay", named for its language. It obeys these lines:
//
//	step N          queues an input
//	sign TEXT       asks for a sign
//	redirect URL    has its server send it there
//	look            prints its events so far, " | ", and ID/OWNER/VALUE for each entity, by id
type player interface {
	tell(t *testing.T, line string)
	read(t *testing.T) string
}

// testCrossplay has a C#, a TypeScript and a Go client play one room, through a cut and a redirect.
func testCrossplay(t *testing.T, runtime dotnettest.Runtime, tests string) {
	script := bundleTypeScriptPlayer(t)
	first, cut := servertest.Wire(t, servertest.Start(t, "ws://:0"))
	second := servertest.Start(t, "ws://:0")
	csharp := start(t, runtime.Command(t, tests, "crossplay", first))
	node := start(t, nodetest.Command(t, ".", "node", "--experimental-websocket", "--no-warnings", script, first))
	players := []player{csharp, node, startGoPlayer(t, first)}
	run := func() {
		for i, steps := range []string{"1 1 1 1 1 1 1 1", "-1 -1 -1 -1 -1 1", "1 0 1 -1 1 1"} {
			for step := range strings.FieldsSeq(steps) {
				players[i].tell(t, "step "+step)
			}
			players[i].tell(t, fmt.Sprintf("sign by%d", i))
		}
	}
	agree(t, players, "joined", "csharp=0 go=0 typescript=0")

	run()
	cut()
	agree(t, players, "joined away back", "by0 by1 by2 csharp=8 go=3 typescript=-4")

	for _, p := range players {
		p.tell(t, "redirect "+second)
	}
	agree(t, players, "joined away back left joined", "csharp=0 go=0 typescript=0")
	run()
	agree(t, players, "joined away back left joined", "by0 by1 by2 csharp=8 go=3 typescript=-4")

	for _, p := range []*process{csharp, node} {
		require.NoError(t, p.in.Close())
		require.NoError(t, p.cmd.Wait(), "it fails if it has had an error")
	}
}

// agree waits until all the players have had these events, and see the same entities, with these values.
func agree(t *testing.T, players []player, events, values string) {
	t.Helper()
	idAndOwner := regexp.MustCompile(`\d+/\d+/`)
	for deadline := time.Now().Add(patience / 2); ; time.Sleep(10 * time.Millisecond) {
		var reports []string
		for _, p := range players {
			p.tell(t, "look")
			reports = append(reports, p.read(t))
		}
		had, sight, _ := strings.Cut(reports[0], " | ")
		seen := slices.Sorted(strings.FieldsSeq(idAndOwner.ReplaceAllString(sight, "")))
		if had == events && strings.Join(seen, " ") == values && len(slices.Compact(slices.Clone(reports))) == 1 {
			return
		}
		require.True(t, time.Now().Before(deadline), "want %s | %s; got\n%s", events, values, strings.Join(reports, "\n"))
	}
}

// bundleTypeScriptPlayer returns a file that Node can run.
func bundleTypeScriptPlayer(t *testing.T) string {
	source, err := os.ReadFile(filepath.Join(nodetest.Dir(t), "test", "crossplay.js"))
	require.NoError(t, err)
	files, err := typescript.Files(model.Resolve(track.Schema()), "track.dusk")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, model.WriteFiles(dir, append(files, model.File{Name: "crossplay.js", Content: source})))
	nodetest.Run(t, dir, "esbuild", "crossplay.js", "--bundle", "--platform=node", "--format=esm", "--outfile=player.mjs")
	return filepath.Join(dir, "player.mjs")
}

type goPlayer struct {
	loop   *session.Loop
	client *room.Client
	mirror *track.Mirror
	events []string
	report string
}

func startGoPlayer(t *testing.T, url string) *goPlayer {
	mirror, err := track.NewMirror(replica.MirrorOptions{})
	require.NoError(t, err)
	p := &goPlayer{loop: session.NewLoop(), mirror: mirror}
	p.client = room.NewClient(p.loop, room.ClientOptions{Mirror: mirror.Mirror, OnError: func(err error) { t.Error(err) }})
	p.loop.OnJoin(func(*session.Session) { p.events = append(p.events, "joined") })
	p.loop.OnLeave(func(*session.Session, error) { p.events = append(p.events, "left") })
	p.loop.OnAway(func(*session.Session, error) { p.events = append(p.events, "away") })
	p.loop.OnBack(func(*session.Session) { p.events = append(p.events, "back") })
	p.client.Join(room.Request{Name: "crossplay", Kind: "race"})

	go p.loop.Run(t.Context())
	go p.client.Redial(t.Context(), url, session.ClientOptions{
		Player:    "go",
		Pass:      "sesame",
		Schema:    track.Schema(),
		Resume:    session.Resume{Keep: patience},
		Redirects: 1,
		Link:      link.Options{Transports: []link.Transport{ws.Transport(ws.Options{})}},
		Logger:    slog.New(slog.DiscardHandler),
	})
	return p
}

func (p *goPlayer) tell(t *testing.T, line string) {
	var err error
	command, argument, _ := strings.Cut(line, " ")
	require.NoError(t, p.loop.Call(t.Context(), func() { err = p.obey(command, argument) }))
	require.NoError(t, err)
}

func (p *goPlayer) read(*testing.T) string { return p.report }

func (p *goPlayer) obey(command, argument string) error {
	switch command {
	case "step":
		step, err := strconv.Atoi(argument)
		return cmp.Or(err, p.mirror.Input(track.MsgStep{Value: int8(step)}.Encode()))
	case "sign":
		_, err := p.mirror.Signs.Create(track.Sign{Text: argument})
		return err
	case "redirect":
		return session.Send(p.client.Session(), track.MsgOrder{Verb: "redirect", Text: argument})
	}
	entities := map[replica.ID]string{}
	for runner := range p.mirror.Runners.All() {
		entities[runner.ID()] = fmt.Sprintf("%d/%s=%v", runner.Owner(), runner.Get().Name, runner.Get().X)
	}
	for sign := range p.mirror.Signs.All() {
		entities[sign.ID()] = fmt.Sprintf("%d/%s", sign.Owner(), sign.Get().Text)
	}
	var sight []string
	for _, id := range slices.Sorted(maps.Keys(entities)) {
		sight = append(sight, fmt.Sprintf("%d/%s", id, entities[id]))
	}
	p.report = strings.Join(p.events, " ") + " | " + strings.Join(sight, " ")
	return nil
}
