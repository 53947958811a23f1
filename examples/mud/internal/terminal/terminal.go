// Package terminal is the game in a terminal: a full screen for a person, and plain
// lines for a pipe. Both are a thin layer over package client.
//
// Read lines.go first, which is the whole life of a client as straight-line code. The
// screen is a Bubble Tea program: app.go logs in, game.go plays, and draw.go draws.
package terminal

import (
	"context"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Play joins the server at address, and returns when the player leaves.
func Play(ctx context.Context, address string, in io.Reader, out io.Writer) error {
	_, keyboard := descriptor(in)
	_, screen := descriptor(out)
	if keyboard && screen && os.Getenv("TERM") != "dumb" {
		return playScreen(ctx, address, in, out)
	}
	return playLines(ctx, address, in, out)
}

// descriptor returns the file descriptor of a stream, if that is a terminal.
func descriptor(stream any) (fd int, ok bool) {
	if file, ok := stream.(*os.File); ok {
		fd = int(file.Fd())
		return fd, term.IsTerminal(fd)
	}
	return 0, false
}

// credentials are asked for in the same way as the server's own questions.
var credentials = []session.Question{
	{Name: askName, Prompt: "Name"},
	{Name: askPass, Prompt: "Password", Hidden: true},
}

const askName, askPass = 0, 1

func playerName(who session.Answers) string { return strings.TrimSpace(who[askName]) }

// newPlayerNotice shows the name, so that a mistyped one isn't made into a player unseen.
func newPlayerNotice(who session.Answers) string {
	return "Nobody is called " + dialect.Visible(playerName(who)) + " yet. Answer to create that player."
}

const tooLate = "The question went unanswered for too long."
