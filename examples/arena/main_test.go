package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/session"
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
		"serve --mode golf":                 {2, `--mode "golf" is unknown: this program has flag`},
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

func TestAServerWarnsOfTheFlagsThatItIgnores(t *testing.T) {
	// warnings joins, and returns the flags that it was warned of.
	warnings := func(command string, flags ...string) []string {
		server := start(t, command, "--listen", "tcp://:0", "--patience", "2m")
		player := start(t, append([]string{"join", server.url, "--patience", "2m"}, flags...)...)
		server.stop()
		_, said := player.wait()
		require.Contains(t, said, "the game has ended")
		require.NotContains(t, said, "sesame")
		return regexp.MustCompile(`--\w+`).FindAllString(said, -1)
	}
	flags := []string{"--room", "arena", "--password", "sesame", "--bots", "2"}
	require.Equal(t, []string{"--room", "--password", "--bots"}, warnings("serve", flags...))
	require.Empty(t, warnings("relay", flags...))
	require.Empty(t, warnings("serve"))
	t.Setenv("ARENA_PASSWORD", "sesame")
	require.Equal(t, []string{"--password"}, warnings("serve"))
}

func TestATimeoutIsExplained(t *testing.T) {
	p := &program{ctx: t.Context()}
	require.Equal(t, "The server stopped answering.", p.explain(fmt.Errorf("no answer to a ping: %w", session.ErrTimeout)))
}
