package terminal

import (
	"context"
	"errors"
	"io"
	"maps"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// An app is the full screen. It shows a login form, nothing while that is being
// checked, and then the game, and it goes back to the form if the connection is lost.
type app struct {
	ctx           context.Context
	address       string
	width, height int

	form    *form
	notice  string          // what went wrong last
	who     session.Answers // to the credentials
	answers session.Answers // to the server's questions for a new player
	game    *game
}

// dialled is the outcome of a login.
type dialled struct {
	client *client.Client
	err    error
}

// left says that a session is over, and why.
type left struct{ err error }

func playScreen(ctx context.Context, address string, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := newApp(ctx, address)
	defer a.leave()
	_, err := tea.NewProgram(a, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler()).Run()
	return err
}

func newApp(ctx context.Context, address string) *app {
	a := &app{ctx: ctx, address: address, width: 80, height: 24}
	a.startOver("")
	return a
}

func (a *app) Init() tea.Cmd { return nil }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // a serial line doesn't know its size
			a.width, a.height = msg.Width, msg.Height
		}
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			return a, tea.Quit
		}
	case dialled:
		return a, a.arrive(msg)
	case left:
		a.leave()
		if isCleanQuit(msg.err) {
			return a, tea.Quit
		}
		a.startOver("Disconnected. " + explain(msg.err))
	}

	switch {
	case a.game != nil:
		return a, a.game.update(msg)
	case a.form != nil:
		return a, a.fillIn(msg)
	}
	return a, nil
}

// startOver shows the login form, and forgets all but the name. After a failure people
// type their password again without looking, so the cursor must be where that is hidden,
// unless it is the name that can't be right.
func (a *app) startOver(notice string) {
	a.form = newForm(credentials)
	a.notice = notice
	a.form.fields[askName].text.SetValue(a.who[askName])
	if notice != "" && dialect.ValidName.MatchString(playerName(a.who)) {
		a.form.moveFocus(1)
	}
	a.who, a.answers = nil, session.Answers{}
}

func (a *app) fillIn(msg tea.Msg) tea.Cmd {
	switch outcome := a.form.update(msg); {
	case outcome == editing:
		return nil
	case outcome == declined && a.who == nil:
		return tea.Quit
	case outcome == declined:
		a.startOver("")
		return nil
	case a.who == nil:
		a.who = a.form.answers()
	default:
		maps.Copy(a.answers, a.form.answers())
	}
	a.form = nil
	a.notice = ""
	return dial(a.ctx, a.address, a.who, a.answers)
}

// dial logs in with the answers so far. If the server wants more, its questions come
// back in a refusal, so no connection waits while a person thinks.
func dial(ctx context.Context, address string, who, answers session.Answers) tea.Cmd {
	options := client.Options{Player: playerName(who), Pass: who[askPass]}
	options.Answer = func(_ context.Context, questions []session.Question) (session.Answers, error) {
		for _, q := range questions {
			if _, ok := answers[q.Name]; !ok {
				return nil, &session.Refusal{Result: protocol.AUTH_LOGIN_INCOMPLETE, Questions: questions}
			}
		}
		return answers, nil
	}
	return func() tea.Msg {
		c, err := client.Dial(ctx, address, options)
		return dialled{c, err}
	}
}

func (a *app) arrive(d dialled) tea.Cmd {
	refusal, refused := errors.AsType[*session.Refusal](d.err)
	if refused && refusal.Result == protocol.AUTH_LOGIN_INCOMPLETE && len(refusal.Questions) > 0 {
		a.form = newForm(refusal.Questions)
		return nil
	} else if d.err != nil {
		a.startOver(explain(d.err))
		return nil
	}
	a.game = newGame(a.ctx, d.client)
	return a.game.poll()
}

func (a *app) leave() {
	if a.game != nil {
		a.game.Close()
		a.game = nil
	}
}

func (a *app) View() tea.View {
	var lines []string
	if a.game != nil {
		lines = a.game.draw(a.width, a.height)
	} else {
		lines = a.drawLogin()
	}
	view := tea.NewView(strings.Join(fit(lines, a.width, a.height), "\n"))
	view.AltScreen = true
	view.WindowTitle = "Lanternwick"
	return view
}

func (a *app) drawLogin() []string {
	width := min(a.width, 48)
	title := "Lanternwick"
	about := "Log in, or give a new name to make a player."
	keys := "Enter: next   Tab: other field   Esc: leave"
	if a.who != nil {
		title = "A new player"
		about = newPlayerNotice(a.who)
		keys = "↑↓: choose   Enter: next   Esc: back"
	}
	if a.form == nil {
		return centre([]string{"Logging in…"}, a.width, a.height)
	}
	lines := wrap(dim, about, width-4)
	if a.notice != "" {
		lines = wrap(red, a.notice, width-4)
	}
	if room := a.height - len(lines) - 4; room >= 4 {
		lines = append(append(lines, ""), a.form.draw(width-4, room)...)
		lines = append(box(title, lines, width, len(lines)+2), dim.Render("  "+keys))
		return centre(lines, a.width, a.height)
	}
	heading := red.Render(a.notice)
	if a.who != nil {
		heading = dim.Render(about)
	}
	if a.notice == "" && a.who == nil || a.height < 3 {
		return a.form.draw(a.width, a.height)
	}
	return append([]string{heading}, a.form.draw(a.width, a.height-1)...)
}
