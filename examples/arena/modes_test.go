package main

import (
	"bufio"
	"context"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
)

func TestTheClientKnowsNothingOfTheMode(t *testing.T) {
	imports := func(tags string) string {
		listed, err := exec.Command("go", "list", "-deps", "-tags", tags, ".").Output()
		require.NoError(t, err)
		return string(listed)
	}
	require.Contains(t, imports(""), "arena/internal/modes/flag")
	require.NotContains(t, imports("nomodes"), "arena/internal/modes")

	for _, root := range []string{"arena.dusk", "internal/game", "internal/protocol", "internal/rules", "internal/screen", "internal/web/src"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "generated" {
				return fs.SkipDir
			}
			if err != nil || entry.IsDir() {
				return err
			}
			source, err := os.ReadFile(path)
			require.Empty(t, regexp.MustCompile(`(?i)flag|capture`).FindString(string(source)), path)
			return err
		}))
	}
}

// The player stands in for the page, and flies to whatever its frames point at.
func TestAClientBuiltWithoutTheModeScores(t *testing.T) {
	program := filepath.Join(t.TempDir(), "arena.exe")
	said, err := exec.Command("go", "build", "-tags", "nomodes", "-ldflags=-s -w", "-o", program, ".").CombinedOutput()
	require.NoError(t, err, string(said))

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	server := start(t, "serve", "--mode", "flag", "--listen", "tcp://:0", "--bots", "0", "--patience", "2m")
	client := exec.CommandContext(ctx, program, "join", server.url, "--patience", "2m")
	stdout, err := client.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, client.Start())
	defer func() {
		cancel()
		client.Wait()
	}()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	socket, _, err := websocket.Dial(ctx, regexp.MustCompile(`http://\S+`).FindString(line)+"/frames", nil)
	require.NoError(t, err)
	defer socket.CloseNow()

	var controls screen.Controls
	for range time.Tick(rules.Tick) {
		var f screen.Frame
		require.NoError(t, wsjson.Write(ctx, socket, controls))
		require.NoError(t, wsjson.Read(ctx, socket, &f))
		if len(f.Tallies) > 0 && f.Tallies[0].Value > 0 {
			require.Equal(t, "Capture the flag", f.Heading)
			return
		}
		for _, marker := range f.Markers {
			if marker.Pointer && f.You != nil {
				way := rules.Course(rules.At(f.You.X, f.You.Y), rules.At(marker.X, marker.Y))
				controls = screen.Controls{X: int8(math.Round(way.X)), Y: int8(math.Round(way.Y))}
				break
			}
		}
	}
}

func testScene(t *testing.T, page *browsertest.Page) {
	const markup = `<img src=x onerror=alert(1)>`
	stage(t, page, func(_ screen.Controls, f *screen.Frame) {
		corner := screen.Point{X: 300, Y: 300}
		f.Scene = screen.Scene{
			Heading: markup,
			Lines:   []screen.Line{{Text: markup}},
			Tallies: []screen.Tally{{Label: markup, Value: 2}, {Value: 65, Clock: true}},
			Markers: []screen.Marker{{Point: corner, Hue: 120, Outline: []int8{-50, -50, 50, -50, 0, 50}}},
			Camera:  &corner,
		}
	})
	page.Wait(`document.querySelector("#lines p")`)
	shown := browsertest.Eval[[]string](page, `["goal", "lines", "tallies"].map(id => document.getElementById(id).textContent)`)
	require.Equal(t, []string{markup, markup, markup + "21:05"}, shown)
	require.Zero(t, browsertest.Eval[int](page, `document.images.length`))
	// The camera has the green marker in the middle.
	page.Wait(`view.getContext("2d").getImageData(view.width / 2, view.height / 2, 1, 1).data[1] > 150`)
}
