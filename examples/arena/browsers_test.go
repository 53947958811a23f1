package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A tab is a browser that plays by itself. Its scripts reach the client as main.game.
type tab struct{ *browsertest.Page }

// enters loads the page, and fills in its form.
func (b tab) enters(url, keys string) {
	b.Do(chromedp.Navigate(url))
	b.run(`import("./main.js").then(main => window.main = main)`)
	b.Wait(`window.main && document.activeElement.name === "player"`)
	b.Do(chromedp.KeyEvent(keys))
}

func (b tab) run(script string) { browsertest.Eval[bool](b.Page, script+"; true") }

// keys sends a keydown or a keyup for each of some keys.
func (b tab) keys(event string, codes ...string) {
	for _, code := range codes {
		b.run(fmt.Sprintf(`dispatchEvent(new KeyboardEvent(%q, {code: %q}))`, event, code))
	}
}

// ownShip is the player's ship as the server last gave it.
const ownShip = `[...main.game.world.ships].find(ship => ship.mine)?.get()`

// mirrored returns a line for each pilot and ship, with the fields that all players may read.
func (b tab) mirrored() []string {
	return browsertest.Eval[[]string](b.Page, `[
		...[...main.game.world.pilots].map(e => (p => [e.id, e.owner, p.name, p.player, p.hue, p.score])(e.get())),
		...[...main.game.world.ships].map(e => (s => [e.id, e.owner, s.x, s.y, s.angle, s.pilot, s.hull, s.shield])(e.get())),
	].map(fields => fields.join(" ")).sort()`)
}

// A goPlayer is a client in Go, with a mirror of its own.
type goPlayer struct {
	loop   *session.Loop
	mirror *protocol.Mirror
}

func joinFromGo(t *testing.T, url, name string) goPlayer {
	mirror, err := protocol.NewMirror(replica.MirrorOptions{})
	require.NoError(t, err)
	p := goPlayer{session.NewLoop(), mirror}
	rooms := room.NewClient(p.loop, room.ClientOptions{Mirror: mirror.Mirror})
	rooms.Join(room.Request{Name: openRoom, Kind: roomKind})
	entered, enter := context.WithCancel(t.Context())
	rooms.OnEnter(func(room.Entry) { enter() })
	go rooms.Redial(t.Context(), url, session.ClientOptions{Player: name, Schema: protocol.Schema(), Logger: slog.New(slog.DiscardHandler)})
	p.loop.Run(entered)
	go p.loop.Run(t.Context())
	return p
}

func (p goPlayer) mirrored(ctx context.Context) (lines []string) {
	add := func(fields ...any) { lines = append(lines, strings.TrimSpace(fmt.Sprintln(fields...))) }
	p.loop.Call(ctx, func() {
		for e := range p.mirror.Pilots.All() {
			pilot := e.Get()
			add(e.ID(), e.Owner(), pilot.Name, pilot.Player, pilot.Hue, pilot.Score)
		}
		for e := range p.mirror.Ships.All() {
			ship := e.Get()
			add(e.ID(), e.Owner(), ship.X, ship.Y, ship.Angle, ship.Pilot, ship.Hull, ship.Shield)
		}
	})
	slices.Sort(lines)
	return lines
}

// A cable is a way to a site that a test can unplug.
type cable struct {
	url string

	mu        sync.Mutex
	sockets   []net.Conn
	unplugged bool
}

func layCable(t *testing.T, site string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &cable{url: "http://" + listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		c.setUnplugged(true)
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			c.join(near, strings.TrimPrefix(site, "http://"))
		}
	}()
	return c
}

func (c *cable) join(near net.Conn, address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unplugged {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", address)
	if err != nil {
		near.Close()
		return
	}
	c.sockets = append(c.sockets, near, far)
	pass := func(to, from net.Conn) {
		io.Copy(to, from)
		to.Close()
	}
	go pass(near, far)
	go pass(far, near)
}

// setUnplugged breaks each connection without a word, and says whether new ones fail too.
func (c *cable) setUnplugged(unplugged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unplugged = unplugged
	for _, socket := range c.sockets {
		socket.Close()
	}
	c.sockets = nil
}

func TestBrowsersPlayByThemselves(t *testing.T) {
	ada := tab{browsertest.Open(t, "about:blank")}
	bob := tab{browsertest.Open(t, "about:blank")}
	for _, b := range []tab{ada, bob} {
		b.Do(chromedp.EmulateViewport(480, 320)) // a small canvas spares the processor
	}
	t.Run("mirrors agree after a cut", func(t *testing.T) { testMirrorsAgree(t, ada, bob) })
	t.Run("passwords and restarts", func(t *testing.T) { testPasswordsAndRestarts(t, ada, bob) })
}

// A mode has no drones, so its world stands still when the players do. Every second player
// joins the same team, and so starts in sight of the others.
func testMirrorsAgree(t *testing.T, ada, bob tab) {
	const playing = statusLine + `.startsWith("On a server") && main.game.player.ship`
	server := start(t, "serve", "--mode", "flag", "--listen", "tcp://:0", "--http", ":0", "--bots", "0", "--patience", "2m")
	cable := layCable(t, server.site)

	ada.enters(cable.url, "Ada\r")
	ada.Wait(playing)
	joinFromGo(t, server.url, "Far")
	bob.enters(server.site, "<b>Bob</b>\r")
	bob.Wait(playing)
	joinFromGo(t, server.url, "Further")
	cy := joinFromGo(t, server.url, "Cy")
	ada.Wait(names + `.includes("<b>Bob</b>") && document.getElementById("goal").textContent === "Capture the flag"`)

	t.Log("with her cable out, Ada's ship flies by prediction alone")
	ada.run(`window.first = main.game.client.session; window.start = ` + ownShip)
	// She can be only so many inputs ahead, so the key goes down at the very moment of the cut.
	ada.run(`main.game.client.onAway(() => dispatchEvent(new KeyboardEvent("keydown", {code: "KeyA"})))`)
	cable.setUnplugged(true)
	ada.Wait(statusLine + ` === "The connection was lost. Getting back in…"`)
	ada.Wait(`main.game.player.ship.ahead.x < start.x && ` + ownShip + `.x === start.x`)

	t.Log("the others move meanwhile")
	cy.loop.Do(func() {
		for range 30 {
			assert.NoError(t, cy.mirror.Input(protocol.MsgInput{X: -1, Angle: 45}.Encode()))
		}
	})
	bob.keys("keydown", "KeyA", "ArrowUp")
	bob.Wait(ownShip + `.x === 18`)
	bob.keys("keyup", "KeyA", "ArrowUp")

	t.Log("she gets her seat back, and the server comes to where she had predicted")
	cable.setUnplugged(false)
	ada.Wait(playing + ` && ` + ownShip + `.x === 18`)
	ada.keys("keyup", "KeyA")
	require.True(t, browsertest.Eval[bool](ada.Page, `main.game.client.session === first`))
	ada.Wait(`(s => s.x === ` + ownShip + `.x && s.y === ` + ownShip + `.y)(main.game.player.ship.ahead)`)

	const pilots, shipsInSight = 5, 3
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		want := cy.mirrored(t.Context())
		if len(want) == pilots+shipsInSight && slices.Equal(want, ada.mirrored()) && slices.Equal(want, bob.mirrored()) {
			break
		}
		require.Less(t, time.Since(start), time.Minute, "Go: %q\nAda: %q\nBob: %q", want, ada.mirrored(), bob.mirrored())
	}

	t.Log("her bomb is a call that Bob hears, and a page that is closed frees its seat")
	bob.run(`main.game.client.onName(` + fmt.Sprint(int(protocol.MSG_BLAST)) + `, () => window.blasted = true)`)
	ada.Do(chromedp.KeyEvent(" "))
	bob.Wait(`window.blasted`)
	ada.Do(chromedp.Navigate("about:blank"))
	bob.Wait(`!` + names + `.includes("Ada")`)
	require.NotContains(t, server.log.String(), "level=WARN")
}

func testPasswordsAndRestarts(t *testing.T, ada, bob tab) {
	const note = `document.getElementById("note").textContent`
	const playing = statusLine + `.startsWith("On a server") && ` + names + `.sort().join() === "Ada,Pilot"`
	server := start(t, "serve", "--listen", "tcp://:0", "--http", ":0", "--bots", "0", "--patience", "2m")

	ada.enters(server.site, "Ada\tours\tsesame\r")
	ada.Wait(names + `.length === 1`)
	bob.enters(server.site+"?room=ours", strings.Repeat("é", 17)+"\r")
	bob.Wait(note + `.includes("too long")`)
	bob.enters(server.site+"?room=ours", "\r")
	bob.Wait(note + ` === "That is not the room's password."`)
	bob.Do(chromedp.KeyEvent("\t\tsesame\r"))
	bob.Wait(playing)

	server.stop()
	server.wait()
	bob.Wait(statusLine + `.endsWith("Getting back in…")`)
	start(t, "serve", "--listen", "tcp://:0", "--http", strings.TrimPrefix(server.site, "http://"), "--bots", "0", "--patience", "2m")
	ada.Wait(playing)
	bob.Wait(playing)
}
