package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/duskmsg/duskmsg/netcode/session"
)

// play reads a player's answers and guesses from in, until someone finds the number.
func play(ctx context.Context, url, player, pass string, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	answer := func(_ context.Context, questions []session.Question) (session.Answers, error) {
		answers := session.Answers{}
		for _, q := range questions {
			for asking := true; asking; asking = !q.Accepts(answers[q.Name]) {
				fmt.Fprintf(out, "%q %q\n", q.Prompt, q.Options)
				if !lines.Scan() {
					return nil, io.ErrUnexpectedEOF
				}
				answers[q.Name] = lines.Text()
			}
		}
		return answers, nil
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	loop := session.NewLoop()
	loop.OnLeave(func(*session.Session, error) { stop() })
	session.Handle(loop, func(s *session.Session, verdict MsgVerdict) {
		fmt.Fprintf(out, "%q tried %d: %v\n", verdict.Player, verdict.Number, verdict.Hint)
		if verdict.Hint == HINT_RIGHT {
			s.Quit("")
		}
	})
	client, err := session.Dial(ctx, url, loop, session.ClientOptions{
		Schema: Schema(), Player: player, Pass: pass, Answer: answer, Link: links,
	})
	if err != nil {
		return err
	}
	defer client.Close()

	go func() {
		for lines.Scan() {
			n, _ := strconv.ParseInt(lines.Text(), 10, 16) // what isn't a number is out of range
			if err := session.Send(client, MsgGuess{Value: int16(n)}); err != nil {
				loop.Do(func() { fmt.Fprintln(out, err) })
			}
		}
	}()
	loop.Run(ctx)
	if errors.Is(client.Err(), session.ErrClosed) {
		return nil // this end quit
	}
	return client.Err()
}
