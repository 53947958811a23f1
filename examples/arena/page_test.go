package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Expressions for what the page shows.
const (
	statusLine = `document.getElementById("status").textContent`
	names      = `[...document.querySelectorAll("#scores span:first-child")].map(e => e.textContent)`
)

func TestThePage(t *testing.T) {
	page := browsertest.Open(t, "about:blank")
	t.Run("each mode", func(t *testing.T) { testEachMode(t, page) })
	t.Run("mouse buttons", func(t *testing.T) { testMouseButtons(t, page) })
	t.Run("endings", func(t *testing.T) { testEndings(t, page) })
	t.Run("silent server", func(t *testing.T) { testSilentServer(t, page) })
	t.Run("restarts", func(t *testing.T) { testRestarts(t, page) })
	t.Run("default names", func(t *testing.T) { testDefaultNames(t, page) })
	t.Run("whispers", func(t *testing.T) { testWhispers(t, page) })
	t.Run("winner", func(t *testing.T) { testWinner(t, page) })
	t.Run("scene", func(t *testing.T) { testScene(t, page) })
	t.Run("layout", func(t *testing.T) { testLayout(t, page) })
}

// spy keeps the last frame that the page was sent, and every effect, in globals.
const spy = `{
	const parse = JSON.parse
	window.effects = []
	JSON.parse = text => {
		window.frame = parse(text)
		effects.push(...(frame.events ?? []).map(e => e.effect))
		return frame
	}
}`

// play flies and drops a bomb. It keeps pressing, since the drones may get the ship first.
func play(t *testing.T, page *browsertest.Page, status string) {
	page.Wait(`document.getElementById("status").textContent.startsWith("` + status + `")`)
	browsertest.Eval[bool](page, spy+"true")
	page.Wait(`window.frame?.you && (window.from = frame.you)`)
	key := "d"
	if browsertest.Eval[bool](page, `from.x > 1400`) {
		key = "a"
	}
	for presses := 0; !browsertest.Eval[bool](page, `effects.includes("blast") && Math.abs(frame.you?.x - from.x) > 20`); presses++ {
		require.Less(t, presses, 100_000)
		page.Do(chromedp.KeyEvent(key + " "))
	}
	lit := browsertest.Eval[int](page, `document.getElementById("view").getContext("2d").getImageData(0, 0, 1280, 800).data.filter(v => v > 100 && v < 255).length`)
	require.Greater(t, lit, 300, "the canvas is dark")
}

func testEachMode(t *testing.T, page *browsertest.Page) {
	const hostile = `<img src=x onerror=alert(1)>`

	solo := start(t, "--bots", "0")
	page.Do(chromedp.Navigate(solo.url))
	play(t, page, "Offline")
	solo.stop()
	page.Wait(`document.getElementById("status").textContent.includes("has ended")`)

	server := start(t, "serve", "--listen", "quic://:0", "--bots", "0", "--patience", "2m")
	ada := start(t, "join", server.url, "--lag", "30ms", "--loss", "5", "--patience", "2m")
	page.Do(chromedp.Navigate(ada.url))
	play(t, page, "On a server")
	ada.stop()
	server.stop()

	relay := start(t, "relay", "--listen", "tcp://:0", "--patience", "2m")
	host := start(t, "join", relay.url, "--name", hostile, "--bots", "0", "--patience", "2m")
	page.Do(chromedp.Navigate(host.url))
	page.Wait(`document.getElementById("status").textContent.startsWith("In a room, as its host")`)
	page.Do(chromedp.Navigate(start(t, "join", relay.url, "--name", "Bob", "--patience", "2m").url))
	page.Wait(names + `.length === 2`)
	require.ElementsMatch(t, []string{hostile, "Bob"}, browsertest.Eval[[]string](page, names))
	host.stop()
	play(t, page, "In a room, as its host")
	page.Wait(names + `.join() === "Bob"`)
}

// stage opens the page with no game behind it. Each frame is an empty field, as edit leaves it.
func stage(t *testing.T, page *browsertest.Page, edit func(screen.Controls, *screen.Frame)) {
	server := httptest.NewServer(screen.New(func(_ context.Context, c screen.Controls) (screen.Frame, error) {
		f := screen.Frame{Field: screen.Field{Width: 2800, Height: 2000, Sight: 760, Goal: 150, Pillars: []screen.Circle{}}}
		edit(c, &f)
		return f, nil
	}))
	t.Cleanup(server.Close)
	page.Do(chromedp.Navigate(server.URL))
	page.Wait(`document.getElementById("goal").textContent`)
}

func testMouseButtons(t *testing.T, page *browsertest.Page) {
	bombs := 0
	stage(t, page, func(c screen.Controls, f *screen.Frame) {
		if c.Bomb {
			bombs++
		}
		f.Status = fmt.Sprintf("firing %v, bombs %d", c.Fire, bombs)
	})
	const left, right = 1, 2
	press := func(button string, held int) {
		page.Do(chromedp.MouseEvent(chromedp.MousePressed, 500, 400, chromedp.Button(button), holding[chromedp.MouseOption](t, held)))
	}
	release := func(button string, held int) {
		page.Do(chromedp.MouseEvent(chromedp.MouseReleased, 500, 400, chromedp.Button(button), holding[chromedp.MouseOption](t, held)))
	}

	press("left", left)
	page.Wait(statusLine + ` === "firing true, bombs 0"`)
	press("right", left|right)
	page.Wait(statusLine + ` === "firing true, bombs 1"`)
	release("left", right)
	page.Wait(statusLine + ` === "firing false, bombs 1"`)
	press("left", left|right)
	release("right", left)
	page.Wait(statusLine + ` === "firing true, bombs 1"`)
	release("left", 0)
	page.Wait(statusLine + ` === "firing false, bombs 1"`)
}

// holding is the option that chromedp lacks: which buttons are down after a mouse event.
func holding[Option ~func(*Event), Event any](t *testing.T, buttons int) Option {
	return func(e *Event) { require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"buttons": %d}`, buttons), e)) }
}

// serveNoGame starts a server that has no rooms, logs players in and says nothing more.
func serveNoGame(t *testing.T) (url string, joined chan *session.Session) {
	loop := session.NewLoop()
	joined = make(chan *session.Session, 1)
	loop.OnJoin(func(s *session.Session) { joined <- s })
	go loop.Run(t.Context())
	server := session.NewServer(loop, session.ServerOptions{Schema: protocol.Schema(), Logger: slog.New(slog.DiscardHandler)})
	listener, err := link.Listen("tcp://127.0.0.1:0", link.Options{})
	require.NoError(t, err)
	go server.Serve(listener)
	t.Cleanup(func() { server.Shutdown(context.Background()) })
	return listener.URL(), joined
}

// joinSilentServer opens the page of a player on such a server. It returns the player, and
// the server's end of its session.
func joinSilentServer(t *testing.T, page *browsertest.Page) (process, *session.Session) {
	url, joined := serveNoGame(t)
	player := start(t, "join", url, "--patience", "2m")
	page.Do(chromedp.Navigate(player.url))
	page.Wait(`document.getElementById("goal").textContent`)
	return player, <-joined
}

func testEndings(t *testing.T, page *browsertest.Page) {
	const ended = "The game has ended. "
	for _, test := range []struct {
		end  func(player process, s *session.Session)
		want string
	}{
		{func(p process, _ *session.Session) { p.stop() }, ended + "The arena program was stopped."},
		{func(_ process, s *session.Session) { s.Quit("<b>Go away.</b>") }, ended + "<b>Go away.</b>"},
		{func(_ process, s *session.Session) { s.Quit("a" + strings.Repeat("é", 200)) }, ended + "a" + strings.Repeat("é", 49) + "…"},
		{func(_ process, s *session.Session) { s.Quit("") }, ended + "The server closed the connection."},
		{
			func(process, *session.Session) {
				browsertest.Eval[bool](page, "Boolean(new WebSocket(`ws://${location.host}/frames`))")
			},
			"The game is open in another tab. Reload this one to play here.",
		},
	} {
		player, s := joinSilentServer(t, page)
		test.end(player, s)
		page.Wait(statusLine + `.startsWith("The game ")`)
		require.Equal(t, test.want, browsertest.Eval[string](page, statusLine))
		require.True(t, browsertest.Eval[bool](page, `document.getElementById("status").getBoundingClientRect().top > 300`), "it is in mid-screen")
	}
}

func testSilentServer(t *testing.T, page *browsertest.Page) {
	joinSilentServer(t, page)
	page.Wait(`/^No word from the server for \d+ s$/.test(` + statusLine + `)`)
}

func testRestarts(t *testing.T, page *browsertest.Page) {
	const playing = statusLine + `.startsWith("On a server") && !document.body.className && ` + names + `.join() === "Pilot"`
	server := start(t, "serve", "--listen", "quic://:0", "--bots", "0", "--patience", "2m")
	player := start(t, "join", server.url, "--room", "ours", "--patience", "2m")
	page.Do(chromedp.Navigate(player.url))
	page.Wait(playing)

	server.stop()
	server.wait()
	page.Wait(statusLine + ` === "The server is shutting down. Getting back in…"`)
	require.True(t, browsertest.Eval[bool](page, `document.getElementById("status").getBoundingClientRect().top > 300`), "it is in mid-screen")
	address, _, _ := strings.Cut(server.url, "#")
	require.Equal(t, server.url, start(t, "serve", "--listen", address, "--bots", "0", "--patience", "2m").url, "the pin is the same")
	page.Wait(playing)

	player.stop()
	player.wait()
	page.Wait(statusLine + `.includes("has ended")`)
	start(t, "join", server.url, "--http", strings.TrimPrefix(player.url, "http://"), "--patience", "2m")
	page.Wait(playing)
}

func testDefaultNames(t *testing.T, page *browsertest.Page) {
	server := start(t, "serve", "--listen", "tcp://:0", "--bots", "0", "--patience", "2m")
	start(t, "join", server.url, "--patience", "2m")
	page.Do(chromedp.Navigate(start(t, "join", server.url, "--patience", "2m").url))
	page.Wait(names + `.length === 2`)
	require.ElementsMatch(t, []string{"Pilot", "Pilot 2"}, browsertest.Eval[[]string](page, names))
}

// The bomb that wins the round kills this player too.
func testWinner(t *testing.T, page *browsertest.Page) {
	stage(t, page, func(c screen.Controls, f *screen.Frame) {
		f.Winner = "Ada"
		if c.Bomb {
			f.Events = []screen.Event{{Effect: screen.Banner, Text: "Ada wins the round"}, {Effect: screen.Banner, Text: "Ada destroyed Bob"}}
		}
	})
	browsertest.Eval[bool](page, `{
		const banner = document.getElementById("banner")
		new MutationObserver(() => window.shown ??= banner.innerText).observe(banner, { childList: true })
		true
	}`)
	page.Do(chromedp.KeyEvent(" "))
	page.Wait(`window.shown`)
	require.Regexp(t, `Ada wins the round\s+Ada destroyed Bob`, browsertest.Eval[string](page, `shown`))
	require.Contains(t, browsertest.Eval[string](page, `document.getElementById("board").innerText`), "Ada won the last round")
}

// overlaps lists the panels that cover each other, or reach out of the window.
const overlaps = `{
	const panels = ["header", "#board", "#help", "footer", "#radar"].map(name => [name, document.querySelector(name).getBoundingClientRect()])
	panels.flatMap(([name, a], i) => [
		...(a.left < 0 || a.right > innerWidth ? [name + " is cut off"] : []),
		...panels.slice(0, i)
			.filter(([, b]) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
			.map(([other]) => name + " covers " + other),
	])
}`

func testLayout(t *testing.T, page *browsertest.Page) {
	stage(t, page, func(_ screen.Controls, f *screen.Frame) {
		f.Status = "In a room, as its host · 120 ms"
		f.Scores = make([]screen.Score, 20)
	})
	defer page.Do(chromedp.EmulateViewport(1280, 800))
	for _, size := range [][2]int64{{1280, 800}, {740, 800}, {699, 800}, {640, 360}, {480, 800}, {320, 568}} {
		page.Do(chromedp.EmulateViewport(size[0], size[1]))
		page.Wait(fmt.Sprint("innerWidth === ", size[0]))
		require.Empty(t, browsertest.Eval[[]string](page, overlaps), "at %v", size)
	}
}
