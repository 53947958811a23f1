package terminal

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/clienttest"
)

const up, down, right, escape = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[27u"

// A console runs the app, and gives it the bytes that a terminal would.
type console struct {
	t       *testing.T
	program *tea.Program
	keys    io.Writer
	done    chan struct{}
}

// A peek runs on the program's goroutine.
type peek func(*app)

func open(t *testing.T, address string, width, height int) *console {
	ctx, cancel := context.WithCancel(t.Context())
	a := newApp(ctx, address)
	in, keys := io.Pipe()
	c := &console{t: t, keys: keys, done: make(chan struct{})}
	c.program = tea.NewProgram(a, tea.WithInput(in), tea.WithOutput(io.Discard), tea.WithWindowSize(width, height), tea.WithoutSignalHandler(),
		tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
			if look, ok := msg.(peek); ok {
				look(a)
				return nil
			}
			return msg
		}))
	go func() {
		_, err := c.program.Run()
		assert.NoError(t, err)
		a.leave()
		close(c.done)
	}()
	t.Cleanup(func() {
		c.program.Quit()
		<-c.done
		cancel()
		keys.Close()
	})
	return c
}

func (c *console) press(keys string) { io.WriteString(c.keys, keys) }

// screen returns what is shown, with its styles.
func (c *console) screen() string {
	content := make(chan string, 1)
	c.program.Send(peek(func(a *app) { content <- a.View().Content }))
	select {
	case s := <-content:
		return s
	case <-c.done:
		return "the program has ended"
	}
}

// await returns the screen once it shows every text.
func (c *console) await(texts ...string) (screen string) {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		screen = c.screen()
		for _, text := range texts {
			assert.Contains(t, ansi.Strip(screen), text)
		}
	}, time.Minute, 10*time.Millisecond)
	return screen
}

// requireFits checks the screen at sizes on both sides of each change of layout.
func (c *console) requireFits() {
	c.t.Helper()
	for _, width := range []int{1, 5, 20, 69, 70, 200} {
		for _, height := range []int{1, 2, 3, 8, 17, 18, 60} {
			c.program.Send(tea.WindowSizeMsg{Width: width, Height: height})
			lines := strings.Split(c.screen(), "\n")
			require.Len(c.t, lines, height)
			for _, line := range lines {
				require.Equal(c.t, width, ansi.StringWidth(line), "%q", line)
			}
		}
	}
}

func TestAnEveningOnTheScreen(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Game(t, listener)
	other := clienttest.Join(t, listener, "Bea")
	c := open(t, listener.URL(), 120, 36)

	c.press("Ada\rsesame")
	require.NotContains(t, c.await("> Ada", "> ******"), "sesame")
	c.press("\r")
	c.await("Nobody is called Ada yet", "Choose your race")
	c.press(down + "\rsesame\r")
	c.await("Ada, level 1", "32/32", "Welcome to Lanternwick", "@ Bea", "Pack: 1 stick, 1 pebble")

	c.press(right)
	c.await("road at 11 10")
	c.press("goto 12 10\rbuy cap\r")
	c.await("For sale: cap 30 gp", "1 cap", "20 gp")

	require.NoError(t, other.Do(t.Context(), "say "+clienttest.Nasty))
	c.await("Bea says: " + clienttest.Tamed)

	c.press("attack Bea\r")
	c.await("Fighting: Bea █", "@!")
	c.press("flee\rtalk Tallow\r")
	c.await("A question", "● 1. light")
	c.press("3" + up + up + "\r")
	c.await("A scholar!")
	c.requireFits()

	c.press("quit\r")
	c.await("the program has ended")
}

func TestTheLoginFormComesBack(t *testing.T) {
	listener := clienttest.Listen(t)
	stop := clienttest.Game(t, listener)
	clienttest.Join(t, listener, "Bea").Close()
	c := open(t, listener.URL(), 80, 24)

	c.press("Bea\rwrong\r")
	c.await("Wrong password.", "> Bea")
	c.requireFits()
	c.press("pw")
	require.NotContains(t, c.await("> Bea ", "> **"), "pw")
	c.press("\r")
	c.await("Bea, level 1")
	stop()
	c.await("Disconnected.", "> Bea")
	c.press("pw\r")
	c.await("No server answers at", "> Bea ")
	c.press(escape)
	c.await("the program has ended")
}

func TestTheScreenTamesTheServersText(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Prankster(t, listener)
	c := open(t, listener.URL(), 200, 40)
	tame := func(texts ...string) {
		t.Helper()
		screen := c.await(texts...)
		for _, harm := range []string{"\x1b[2J", "\u202e", "swordfish"} {
			require.NotContains(t, screen, harm)
		}
	}

	c.press("nobody\rpw\r")
	tame("no " + clienttest.Tamed)
	c.press(up + "\x15Ada\rpw\r")
	tame("chat "+clienttest.Tamed, "prompt "+clienttest.Tamed, "option "+clienttest.Tamed, "me <script>", "it <script>")
	c.press("2\ronward\rswordfish")
	tame("> onward", "> *********")
	c.requireFits()
	c.press("\r")
	tame("Told: tea, onward, and a secret of 9.", "item "+clienttest.Tamed, "ware "+clienttest.Tamed)

	c.press("again\r")
	c.await("Your motto")
	c.press(escape)
	c.await("the query was declined")
}

func TestTheScreenWithTheOriginalServer(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Original(t, listener)
	c := open(t, listener.URL(), 80, 24)

	c.press("x1\rpw\r")
	c.await("Not that name.")
	c.press("\x15Ada\rpw\r") // the cursor is in the name, which is at fault
	c.await("Chat")
	c.press("look\r")
	c.await("Done: look")
	c.press("quit\r")
	c.await("the program has ended")
}

func TestALineOverTheLimitIsKept(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Original(t, listener)
	c := open(t, listener.URL(), 80, 24)
	c.press("Ada\rpw\r")
	c.await("Chat")

	c.program.Send(tea.PasteMsg{Content: strings.Repeat("é", 500) + "!"})
	c.press("\r")
	c.await("1001 bytes, and the limit is 1000", "éé!")
	c.press("\x7f\r")
	c.await("Done:")
}

func TestAQuestionWaitsForTheEndOfALine(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Game(t, listener)
	clienttest.Join(t, listener, "Bea").Close()
	c := open(t, listener.URL(), 120, 36)
	c.press("Bea\rpw\r")
	c.await("Bea, level 1")

	c.program.Send(peek(func(a *app) {
		a.game.command.SetValue("say half a")
		a.game.report(a.game.Send("talk Tallow"))
	}))
	c.await("A question")
	c.press(" thought\r")
	c.await("Bea says: half a thought", "A question")
	c.press("say 2 more\r")
	c.await("Bea says: 2 more", "A question")
	c.press("\r")
	c.await("A scholar!")
}
