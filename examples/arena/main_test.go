package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/session"
)

// TestMain keeps the servers' certificate out of the user's own folder. It is also
// the arena itself, for a test that needs a process to kill.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	dir, err := os.MkdirTemp("", "arena")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	userConfigDir = func() (string, error) { return dir, nil }
	m.Run()
}

// A process is a run of the program.
type process struct {
	url  string // the first that it printed
	site string // of a server's page
	log  *lockedText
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
	p := process{log: &stderr, stop: stop, wait: sync.OnceValues(func() (int, string) { return <-exit, stderr.String() })}
	t.Cleanup(func() {
		stop()
		p.wait()
	})
	greeting := make([]byte, 1024) // the program prints it in one write
	n, err := output.Read(greeting)
	require.NoError(t, err, stderr.String())
	p.url = string(regexp.MustCompile(`\w+://[^ ']+`).Find(greeting[:n]))
	p.site = string(regexp.MustCompile(`http://\S+`).Find(greeting[:n]))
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
		"--bots 17":                              {2, "--bots is from 0 to 16"},
		"serve --bots=-1":                        {2, "--bots is from 0 to 16"},
		"--name " + strings.Repeat("n", 33):      {2, "--name is from 1 to 32 bytes"},
		"serve --mode golf":                      {2, `--mode "golf" is unknown: this program has flag`},
		"join":                                   {2, "<url>"},
		"join none:// --loss NaN":                {2, "--loss is a percentage"},
		"join none:// --lag 1h":                  {2, "--lag is from 0 to 500ms"},
		"bots --players 2 --rooms 3 none://":     {2, "--rooms is from 1 to the number of players, 2"},
		"bots --players 33 --rooms 1 none://":    {2, "a room holds 32"},
		"bots --for 0s none://":                  {2, "--for must be above 0"},
		"bots":                                   {2, "<url>"},
		"serve --metrics 0.0.0.0:0":              {1, "is not loopback"},
		"serve --listen tls://:0 --cert main.go": {1, "--cert: link: main.go"},
		"serve --http nowhere":                   {1, "--http: listen tcp"},
		"join none:// --direct":                  {2, "--direct needs a quic:// URL"},
		"--http 0.0.0.0:0":                       {1, "is not loopback"},
		"relay --listen smtp://:0":               {1, "smtp"},
	} {
		var stderr strings.Builder
		require.Equal(t, want.code, run(t.Context(), strings.Fields(args), io.Discard, &stderr), args)
		require.Contains(t, stderr.String(), want.text, args)
	}
}

func TestAPlayerIsToldWhyItCantPlay(t *testing.T) {
	for _, command := range []string{"serve", "relay"} {
		server := start(t, command, "--listen", "ws://:0", "--patience", "2m")
		start(t, "join", server.url, "--room", "ours", "--password", "sesame", "--patience", "2m")
		var stderr lockedText
		require.Equal(t, 1, run(t.Context(), []string{"join", server.url, "--room", "ours"}, io.Discard, &stderr))
		require.Contains(t, stderr.String(), "That is not the room's password.")

		server.stop()
		code, _ := server.wait()
		require.Zero(t, code)
		require.Equal(t, 1, run(t.Context(), []string{"join", server.url}, io.Discard, &stderr), "there is nothing to get back to")
	}
}

func TestAPlayerIsWarnedOfTheFlagsThatDoNothing(t *testing.T) {
	// warnings joins, and returns the flags that it was warned of.
	warnings := func(url string, flags ...string) []string {
		player := start(t, append([]string{"join", url, "--patience", "2m"}, flags...)...)
		player.stop()
		_, said := player.wait()
		require.NotContains(t, said, "sesame")
		return regexp.MustCompile(`--\w+ is ignored`).FindAllString(said, -1)
	}
	server := start(t, "serve", "--listen", "tcp://:0", "--patience", "2m").url
	relay := start(t, "relay", "--listen", "tcp://:0", "--patience", "2m").url
	oneGame, _ := serveNoGame(t)

	flags := []string{"--room", "ours", "--password", "sesame", "--bots", "2"}
	require.Equal(t, []string{"--bots is ignored"}, warnings(server, flags...))
	require.Equal(t, []string{"--room is ignored", "--password is ignored", "--bots is ignored"}, warnings(oneGame, flags...))
	require.Empty(t, warnings(relay, flags...))
	require.Empty(t, warnings(server))
	t.Setenv("ARENA_PASSWORD", "sesame")
	require.Equal(t, []string{"--password is ignored"}, warnings(server))
}

func TestATimeoutIsExplained(t *testing.T) {
	require.Equal(t, "The server stopped answering.", explain(fmt.Errorf("no answer to a ping: %w", session.ErrTimeout)))
}
