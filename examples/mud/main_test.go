package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

// childVariable makes the test binary act as the command.
const childVariable = "MUD_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

func call(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, err strings.Builder
	code = run(t.Context(), args, streams{strings.NewReader(""), &out, &err})
	return code, out.String(), err.String()
}

// A child is `mud serve` in a process of its own, on free ports.
type child struct {
	*exec.Cmd
	urls []string // TCP, WebSocket and QUIC
}

func serveArgs(dir string) []string {
	return []string{"serve", "--data", dir, "--listen", "127.0.0.1:0", "--http", ":0", "--quic", "127.0.0.1:0"}
}

func startChild(t *testing.T, dir string) child {
	c := child{Cmd: exec.CommandContext(t.Context(), os.Args[0], serveArgs(dir)...)}
	c.Env, c.Stderr = append(os.Environ(), childVariable+"=1"), t.Output()
	banner, err := c.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	t.Cleanup(func() { c.Wait() })
	for lines := bufio.NewScanner(banner); len(c.urls) < 3 && lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "mud play "); found {
			c.urls = append(c.urls, strings.Trim(url, "'"))
		}
	}
	require.Len(t, c.urls, 3)
	return c
}

func (c child) kill(t *testing.T) {
	require.NoError(t, c.Process.Kill())
	require.Error(t, c.Wait())
}

// visit logs in, as a new player if race isn't empty, and waits for the answers to some commands.
func visit(t *testing.T, url, race string, commands ...string) *client.Client {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	options := client.Options{Player: "Ada", Pass: "swordfish"}
	if race != "" {
		options.Answer = client.AsNew(race, options.Pass)
	}
	c, err := client.Dial(ctx, url, options)
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	require.NoError(t, c.Do(ctx, commands...))
	return c
}

func TestDemo(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	code, out, errs := call(t, "demo")
	require.Zero(t, code)
	require.Empty(t, errs)
	golden.Require(t, "testdata/demo.txt", out)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestWhatWasConfirmedSurvivesAKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := startChild(t, dir)
	visit(t, server.urls[0], "troll")
	server.kill(t)

	for bought := range 3 {
		server = startChild(t, dir)
		ada := visit(t, server.urls[bought%2], "", "goto 12 10", "buy bun")
		server.kill(t)
		require.EqualValues(t, 55, ada.Figures.Maxhp, "a troll")
		require.EqualValues(t, 50-6*(bought+1), ada.Figures.Cash)
		require.EqualValues(t, bought+1, ada.Inventory[2].Count)
	}
}

func TestAnInterruptSavesAndThePinOutlivesIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := startChild(t, dir)
	visit(t, first.urls[2], "elf", "n")
	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Skip("this system has no such signal:", err)
	}
	require.NoError(t, first.Wait())

	second := startChild(t, dir)
	require.EqualValues(t, 9, visit(t, second.urls[2], "", "look").Map.Y)
	pin := regexp.MustCompile(`#pin=\w+`)
	require.Contains(t, second.urls[2], pin.FindStringSubmatch(first.urls[2])[0])
}

func TestServeExplainsWhyItCantStart(t *testing.T) {
	t.Parallel()
	busy, damaged := t.TempDir(), t.TempDir()
	running := startChild(t, busy)
	require.NoError(t, os.WriteFile(filepath.Join(damaged, store.FileName), []byte("dear diary"), 0o600))
	for want, args := range map[string][]string{
		"another server is using it": serveArgs(busy),
		"it is damaged":              serveArgs(damaged),
		"--listen: ":                 append(serveArgs(t.TempDir()), "--listen", running.urls[0]),
		"main.go:1:1: ":              append(serveArgs(t.TempDir()), "--world", "main.go"),
		"nowhere.toml":               append(serveArgs(t.TempDir()), "--world", "nowhere.toml"),
	} {
		code, out, errs := call(t, args...)
		require.Equal(t, 1, code)
		require.Empty(t, out)
		require.Contains(t, errs, want)
	}
	visit(t, running.urls[0], "human", "look")
}

func TestWrongCalls(t *testing.T) {
	for _, args := range [][]string{
		{"dance"},
		{"demo", "--loud"},
		{"bots", "--serve", "--players", "0"},
		{"bots", "--serve", "--for", "soon"},
		{"bots", "--serve", "--rate", "NaN"},
		{"serve", "--listen", "", "--http", "", "--quic", ""},
	} {
		code, out, errs := call(t, args...)
		require.Equal(t, 2, code, args)
		require.Empty(t, out)
		require.Contains(t, errs, "Try 'mud --help'.")
	}
}

func TestBots(t *testing.T) {
	t.Parallel()
	code, out, errs := call(t, "bots", "--serve", "--deaf", "--players", "3", "--for", "1s")
	require.Zero(t, code, errs)
	require.Regexp(t, `commands +[1-9]\d* a second`, out)
	require.Regexp(t, `latency +p50 [\d.]+ ms, p90 [\d.]+ ms, p99 [\d.]+ ms`, out)
}
