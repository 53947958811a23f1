// Command run fuzzes each target of a package in turn, and prints a table of
// executions and findings. It exits with 1 if there is a finding.
//
//	go run ./fuzz/run --for 10s
//	go run ./fuzz/run --for 5m json text
//
// In another module, after go get -tool github.com/duskmsg/duskmsg/fuzz/run:
//
//	go tool run --package ./server
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type arguments struct {
	Patterns []string      `arg:"" optional:"" name:"pattern" help:"Fuzz only the targets that match one of these regular expressions, in any case."`
	For      time.Duration `default:"10s" help:"How long to fuzz each target."`
	Workers  int           `help:"Processes that fuzz at once. The default is one for each processor."`
	Package  string        `default:"github.com/duskmsg/duskmsg/fuzz" help:"The package whose Fuzz functions to run."`
}

func main() {
	const description = "Fuzz every target, and print a table of executions and findings."
	os.Exit(command.Run("run", description, &arguments{}, os.Args[1:], command.System()))
}

func (a *arguments) Run(s *command.Session) error {
	if a.For <= 0 || a.Workers < 0 {
		return command.WrongCall("--for must be above zero, and --workers not below it")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "fuzz")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	s.Warn("building %s", a.Package)
	var tests testBinary
	showProgress(s, func() { tests, err = build(ctx, a.Package, scratch) })
	if err != nil {
		return err
	}
	return a.fuzzAll(ctx, tests, s)
}

// showProgress calls build, and says every few seconds that it goes on.
func showProgress(s *command.Session, build func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		build()
	}()
	start := time.Now()
	ticks := time.Tick(5 * time.Second)
	for {
		select {
		case <-done:
			return
		case <-ticks:
			s.Warn("still building, after %v; later runs reuse what is compiled", time.Since(start).Round(time.Second))
		}
	}
}

func (a *arguments) fuzzAll(ctx context.Context, tests testBinary, s *command.Session) error {
	targets, err := a.choose(ctx, tests)
	if err != nil {
		return err
	}
	width := len(slices.MaxFunc(targets, func(a, b string) int { return len(a) - len(b) }))
	row := func(target string, cells ...any) {
		fmt.Fprintf(s.Out, "%-*s", width, target)
		fmt.Fprintf(s.Out, "  %11v  %8v  %6v  %v\n", cells...)
		s.Out.Flush() // its error sticks, and is reported at the end
	}
	row("target", "executions", "CPU time", "corpus", "finding")

	var reports []string
	for _, target := range targets {
		r := tests.fuzz(ctx, target, a.For, a.Workers)
		if ctx.Err() != nil {
			reports = append(reports, "interrupted during "+target)
			break
		}
		row(target, r.executions, r.cpu.Round(time.Second/10), r.corpus, r.finding)
		if r.report != "" {
			reports = append(reports, r.report)
		}
	}
	for _, report := range reports {
		s.Warn("%s", report)
	}
	if len(reports) > 0 {
		return command.ErrReported
	}
	return nil
}

// choose returns the targets that the patterns ask for. Each must match one.
func (a *arguments) choose(ctx context.Context, tests testBinary) ([]string, error) {
	all, err := tests.targets(ctx)
	if err != nil || len(a.Patterns) == 0 {
		return all, err
	}
	var chosen []string
	for _, pattern := range a.Patterns {
		wanted, err := regexp.Compile("(?i)" + pattern)
		if err != nil {
			return nil, command.WrongCall("%q is not a regular expression", pattern)
		}
		matches := slices.DeleteFunc(slices.Clone(all), func(target string) bool { return !wanted.MatchString(target) })
		if len(matches) == 0 {
			return nil, command.WrongCall("no target matches %q; there are %s", pattern, strings.Join(all, ", "))
		}
		chosen = append(chosen, matches...)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
