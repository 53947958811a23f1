package terminal

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A game is the screen of a player who has logged in. Bubble Tea calls update and
// draw on one goroutine, which is all that a [client.Client] asks.
type game struct {
	*client.Client
	ctx     context.Context
	command textinput.Model
	last    string // the command before this one
	scroll  int    // how many lines of chat lie below the screen
	notice  string

	asked *session.Query // what form is for
	form  *form
}

// arrived says that the client has messages to poll.
type arrived struct{}

// expired says that the server has stopped waiting for the answer to a query.
type expired struct{ query *session.Query }

const scrollBy = 4

var headings = map[string]string{"up": "n", "down": "s", "left": "w", "right": "e"}

func newGame(ctx context.Context, c *client.Client) *game {
	return &game{Client: c, ctx: ctx, command: newTextInput()}
}

// poll applies what has arrived, and returns the command that waits for more.
func (g *game) poll() tea.Cmd {
	if err := g.Poll(); err != nil {
		return func() tea.Msg { return left{err} }
	}
	wait := func() tea.Msg {
		select {
		case <-g.Ready():
		case <-g.ctx.Done():
		}
		return arrived{}
	}
	return tea.Batch(wait, g.openForm())
}

// openForm shows a query that is new, for as long as the server will wait.
func (g *game) openForm() tea.Cmd {
	query := g.Query
	if query == g.asked {
		return nil
	}
	if len(query.Questions) == 0 {
		g.closeForm(nil)
		return nil
	}
	g.asked, g.form = query, newForm(query.Questions)
	if query.Timeout == 0 {
		return nil
	}
	return tea.Tick(query.Timeout, func(time.Time) tea.Msg { return expired{query} })
}

func (g *game) closeForm(answers session.Answers) {
	g.report(g.Answer(answers))
	g.asked, g.form = nil, nil
}

// answering reports whether a question has the keyboard. It doesn't take that from a
// player in mid-sentence, whose Enter would answer it unread.
func (g *game) answering() bool { return g.form != nil && g.command.Value() == "" }

// startsSentence reports whether msg is a letter typed at a choice, which has no use for
// one. The player has probably not seen the question.
func (g *game) startsSentence(msg tea.Msg) bool {
	press, ok := msg.(tea.KeyPressMsg)
	choosing := len(g.form.fields[g.form.focus].Options) > 0
	return ok && choosing && strings.ContainsFunc(press.Text, unicode.IsLetter)
}

func (g *game) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case arrived:
		return g.poll()
	case expired:
		if msg.query == g.asked {
			g.closeForm(nil)
			g.notice = tooLate
		}
		return nil
	case tea.KeyPressMsg:
		g.notice = ""
		if !g.answering() && g.press(msg.String()) {
			return nil
		}
	}

	if !g.answering() || g.startsSentence(msg) {
		g.command, _ = g.command.Update(msg)
		return nil
	}
	switch g.form.update(msg) {
	case submitted:
		g.closeForm(g.form.answers())
	case declined:
		g.closeForm(nil)
	}
	return nil
}

// press reports whether a key is the game's, and not the command line's.
func (g *game) press(key string) bool {
	typed := g.command.Value()
	switch key {
	case "left", "right":
		if typed != "" {
			return false
		}
		fallthrough
	case "up", "down":
		g.report(g.Step(headings[key]))
	case "enter":
		if len(typed) > dialect.MAX_COMMAND {
			g.notice = fmt.Sprintf("That is %d bytes, and the limit is %d. Shorten it.", len(typed), dialect.MAX_COMMAND)
			break
		}
		if strings.TrimSpace(typed) != "" {
			g.report(g.Send(typed))
			g.last = typed
		}
		fallthrough
	case "esc":
		g.command.Reset()
		g.scroll = 0
	case "ctrl+p":
		g.command.SetValue(g.last)
		g.command.CursorEnd()
	case "pgup":
		g.scroll += scrollBy
	case "pgdown":
		g.scroll = max(g.scroll-scrollBy, 0)
	default:
		return false
	}
	return true
}

func (g *game) report(err error) {
	if err != nil {
		g.notice = explain(err)
	}
}
