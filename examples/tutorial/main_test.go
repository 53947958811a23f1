package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// host serves a game whose number is 42, until stop is called or the test ends.
func host(t *testing.T) (url string, stop func()) { return hostAt(t, "tcp://:0") }

func hostAt(t *testing.T, address string) (url string, stop func()) {
	listener, err := link.Listen(address, links)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- serve(ctx, listener, "sesame", func() int16 { return 42 }) }()
	t.Cleanup(func() { require.NoError(t, <-served) })
	return listener.URL(), stop
}

// A terminal is a player at the keyboard.
type terminal struct {
	*testing.T
	keys   io.Writer
	screen *bufio.Scanner
	ended  chan error
}

func sit(t *testing.T, url, player string) terminal {
	in, keys := io.Pipe()
	screen, out := io.Pipe()
	t.Cleanup(func() {
		keys.Close()
		screen.Close()
	})
	ended := make(chan error, 1)
	go func() {
		defer out.Close()
		ended <- play(t.Context(), url, player, "sesame", in, out)
	}()
	return terminal{t, keys, bufio.NewScanner(screen), ended}
}

func (t terminal) types(line string) { io.WriteString(t.keys, line+"\n") }

func (t terminal) sees(text string) {
	t.Helper()
	require.True(t, t.screen.Scan(), "the game ended before %s", text)
	require.Contains(t, t.screen.Text(), text)
}

const question = `"Which team?" ["red" "blue"]`

func TestTwoPlayersRace(t *testing.T) {
	url, _ := host(t)
	ada := sit(t, url, "ada")
	ada.sees(question)
	ada.types("green")
	ada.sees(question)
	ada.types("red")
	ada.types("500")
	ada.sees("out of range")
	ada.types("50")
	ada.sees(`"ada of red" tried 50: lower`)

	bo := sit(t, url, "bo")
	bo.sees(question)
	bo.types("blue")
	bo.types("25")
	bo.types("42")
	for _, player := range []terminal{ada, bo} {
		player.sees(`"bo of blue" tried 25: higher`)
		player.sees(`"bo of blue" tried 42: right`)
		require.NoError(t, <-player.ended)
	}
}

func TestWrongPassword(t *testing.T) {
	url, _ := host(t)
	err := play(t.Context(), url, "eve", "barley", strings.NewReader("red\n"), io.Discard)
	require.ErrorContains(t, err, "Wrong password.")
}

func TestPlayersHearOfAShutdown(t *testing.T) {
	url, stop := host(t)
	ada := sit(t, url, "ada")
	ada.sees(question)
	ada.types("red")
	ada.types("1")
	ada.sees("higher")
	stop()
	err := <-ada.ended
	require.ErrorIs(t, err, session.ErrQuit)
	require.ErrorContains(t, err, "The server is shutting down.")
}

// A newcomer may well read it, so it has the game's own types and no copy of the session's.
func TestTheGeneratedFileIsShort(t *testing.T) {
	code, err := os.ReadFile("guess.dusk.go")
	require.NoError(t, err)
	require.LessOrEqual(t, strings.Count(string(code), "\n"), 400)
}
