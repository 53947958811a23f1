package terminal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var (
	errNoInput  = errors.New("the input has ended")
	errDeclined = errors.New("the question was declined")
	errAsked    = errors.New("a query has come")
)

// A dialogue is the game in plain lines. A line of input answers the question that
// was printed last, if one is open, and otherwise it is a command.
type dialogue struct {
	in     *input
	out    *bufio.Writer
	client *client.Client // nil until login
	heard  int            // how much chat has been printed
	pass   string
}

func playLines(ctx context.Context, address string, in io.Reader, out io.Writer) (err error) {
	d := &dialogue{in: newInput(in), out: bufio.NewWriter(out)}
	defer d.in.close()
	defer func() { err = cmp.Or(err, d.out.Flush()) }()
	if err := d.logIn(ctx, address); err != nil {
		return failure(ctx, "no login", err)
	}
	defer d.client.Close()

	err = d.client.Finish(ctx) // the welcome comes before any command
	for err == nil {
		if d.client.Query != nil {
			err = d.answer(ctx)
		} else {
			err = d.command(ctx)
		}
	}
	if errors.Is(err, errNoInput) || isCleanQuit(err) {
		return nil
	}
	return failure(ctx, "left the game", err)
}

func failure(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %s", what, explain(err))
}

func (d *dialogue) logIn(ctx context.Context, address string) error {
	who, err := d.ask(ctx, credentials)
	if err != nil {
		return err
	}
	d.pass = who[askPass]
	d.client, err = client.Dial(ctx, address, client.Options{
		Player: playerName(who),
		Pass:   d.pass,
		Answer: func(ctx context.Context, questions []session.Question) (session.Answers, error) {
			fmt.Fprintln(d.out, newPlayerNotice(who))
			return d.ask(ctx, questions)
		},
		OnMessage: func(dusk.Message) { d.printChat() },
	})
	return err
}

func (d *dialogue) printChat() {
	for _, line := range d.client.ChatSince(d.heard) {
		fmt.Fprintln(d.out, line)
	}
	d.heard = d.client.Heard
	d.out.Flush() // an error sticks, and read finds it
}

// command carries out the next line, unless a query comes first.
func (d *dialogue) command(ctx context.Context) error {
	text, err := d.read(ctx, false)
	if errors.Is(err, errAsked) {
		return nil
	} else if err != nil {
		return err
	}
	// A script that once made a new player still gives the password twice.
	if text == d.pass {
		fmt.Fprintln(d.out, "That is your password, so it wasn't sent. If it is also a command, add a space.")
		return nil
	}
	// A command such as "talk Tallow" sets the player walking, and a script's next line
	// is meant for the end of that walk.
	return d.client.Finish(ctx, text)
}

func (d *dialogue) answer(ctx context.Context) error {
	query := d.client.Query
	asked := time.Now()
	answers, err := d.ask(ctx, query.Questions)
	if errors.Is(err, errAsked) {
		return nil // a newer query has taken its place
	} else if err != nil && !errors.Is(err, errDeclined) {
		return err
	}
	if query.Timeout > 0 && time.Since(asked) > query.Timeout {
		fmt.Fprintln(d.out, tooLate)
		answers = nil
	}
	if err := d.client.Answer(answers); err != nil {
		return err
	}
	return d.client.Finish(ctx)
}

// ask prints each question, and reads its answer. An empty line declines them all.
func (d *dialogue) ask(ctx context.Context, questions []session.Question) (session.Answers, error) {
	answers := session.Answers{}
	for len(questions) > 0 {
		q := questions[0]
		fmt.Fprintln(d.out, "?", dialect.Visible(q.Prompt))
		for i, option := range q.Options {
			fmt.Fprintf(d.out, "  %d. %s\n", i+1, dialect.Visible(option))
		}
		text, err := d.read(ctx, q.Hidden)
		if err != nil {
			return nil, err
		} else if text == "" {
			return nil, errDeclined
		}
		if !q.Hidden {
			text = strings.TrimPrefix(text, "answer ") // as it would be typed with no query open
		}
		if answer, ok := choose(q.Options, text); ok {
			answers[q.Name] = answer
			questions = questions[1:]
		} else {
			fmt.Fprintln(d.out, "Give one of those or its number, or an empty line to decline.")
		}
	}
	return answers, nil
}

// choose returns the option that text names or numbers. With no options, any text will do.
func choose(options []string, text string) (answer string, ok bool) {
	if len(options) == 0 {
		return text, true
	}
	text = strings.TrimSpace(text)
	if i := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, text) }); i >= 0 {
		return options[i], true
	}
	if n, err := strconv.Atoi(text); err == nil && 1 <= n && n <= len(options) {
		return options[n-1], true
	}
	return "", false
}

// read waits for a line. Meanwhile it polls the client, which prints chat and answers
// pings, and it gives up with errAsked if that brings a query.
func (d *dialogue) read(ctx context.Context, hidden bool) (string, error) {
	var ready <-chan struct{} // never, before login
	var open *session.Query
	if d.client != nil {
		ready, open = d.client.Ready(), d.client.Query
	}
	for {
		if d.client != nil {
			if err := d.client.Poll(); err != nil {
				return "", err
			} else if d.client.Query != open {
				return "", errAsked
			}
		}
		if err := d.out.Flush(); err != nil {
			return "", err
		}
		select {
		case l := <-d.in.next(hidden):
			d.in.taken()
			if l.err == io.EOF {
				return "", errNoInput
			}
			return l.text, l.err
		case <-ready:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
