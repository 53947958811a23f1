package main

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
)

// A process is a run of the program.
type process struct {
	url  string // the one that it printed
	stop context.CancelFunc
	wait func() (code int, stderr string)
}

func start(t *testing.T, args ...string) process {
	ctx, stop := context.WithCancel(context.Background())
	output, stdout := io.Pipe()
	var stderr lockedText
	exit := make(chan int, 1)
	go func() {
		exit <- run(ctx, args, stdout, &stderr)
		stdout.Close()
	}()
	p := process{stop: stop, wait: sync.OnceValues(func() (int, string) { return <-exit, stderr.String() })}
	t.Cleanup(func() {
		stop()
		p.wait()
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err, stderr.String())
	p.url = regexp.MustCompile(`\w+://[^ ']+`).FindString(line)
	return p
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestWrongCalls(t *testing.T) {
	for args, want := range map[string]struct {
		code int
		text string
	}{
		"--bots 17":                         {2, "--bots is from 0 to 16"},
		"serve --bots=-1":                   {2, "--bots is from 0 to 16"},
		"--name " + strings.Repeat("n", 33): {2, "--name is from 1 to 32 bytes"},
		"join":                              {2, "<url>"},
		"join none:// --loss NaN":           {2, "--loss is a percentage"},
		"join none:// --lag 1h":             {2, "--lag is from 0 to 500ms"},
		"--http 0.0.0.0:0":                  {1, "is not loopback"},
		"relay --listen smtp://:0":          {1, "smtp"},
	} {
		var stderr strings.Builder
		require.Equal(t, want.code, run(t.Context(), strings.Fields(args), io.Discard, &stderr), args)
		require.Contains(t, stderr.String(), want.text, args)
	}
}

func TestAPlayerIsToldWhyItCantPlay(t *testing.T) {
	relay := start(t, "relay", "--listen", "ws://:0", "--patience", "2m")
	host := start(t, "join", relay.url, "--password", "sesame", "--patience", "2m")
	var stderr lockedText
	require.Equal(t, 1, run(t.Context(), []string{"join", relay.url}, io.Discard, &stderr))
	require.Contains(t, stderr.String(), "That is not the room's password.")

	relay.stop()
	code, said := host.wait()
	require.Equal(t, 1, code)
	require.Contains(t, said, "arena: the game has ended: ")
	code, _ = relay.wait()
	require.Zero(t, code)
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

func TestThePageInEachMode(t *testing.T) {
	const hostile = `<img src=x onerror=alert(1)>`
	const names = `[...document.querySelectorAll("#scores span:first-child")].map(e => e.textContent)`

	solo := start(t, "--bots", "0")
	page := browsertest.Open(t, solo.url)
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
