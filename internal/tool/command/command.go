// Package command is what the project's programs share: flags in, and messages
// and an exit code out.
package command

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"
)

// The exit codes.
const (
	success   = 0
	badInput  = 1
	wrongCall = 2
)

const outputSize = 64 << 10

// Streams are a program's standard input, output and error.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// System returns the streams of this process.
func System() Streams {
	surviveBrokenPipe()
	return Streams{os.Stdin, os.Stdout, os.Stderr}
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// EnableEscapes prepares w for escape sequences, such as colours, and reports whether
// it is a terminal that obeys them.
func EnableEscapes(w io.Writer) bool {
	return IsTerminal(w) && os.Getenv("TERM") != "dumb" && enableEscapes(w.(*os.File))
}

// A Session is what a command's Run method is given.
type Session struct {
	Streams
	Out  *bufio.Writer // buffers Stdout
	name string
	bar  *bar
}

// ErrReported makes a command fail without a further message.
var ErrReported = errors.New("reported already")

type usageError struct{ error }

// WrongCall returns an error in the arguments, as opposed to one in the input.
func WrongCall(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsWrongCall reports whether err is, or wraps, an error of [WrongCall].
func IsWrongCall(err error) bool {
	_, ok := errors.AsType[usageError](err)
	return ok
}

// Run fills grammar, a struct with kong's tags, from args. It calls the Run
// method of the chosen command with a *Session, and returns the exit code.
func Run(name, description string, grammar any, args []string, streams Streams) int {
	s := &Session{Streams: streams, name: name, bar: &bar{terminal: streams.Stderr}}
	if IsTerminal(streams.Stdout) {
		s.Out = bufio.NewWriterSize(belowBar{s.bar, streams.Stdout}, outputSize)
	} else {
		s.Out = bufio.NewWriterSize(streams.Stdout, outputSize)
	}
	answered := false // by --help or --version
	var common struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	parser := kong.Must(grammar, kong.Name(name), kong.Description(description), kong.Embed(&common),
		kong.Vars{"version": name + " " + version()}, kong.Writers(streams.Stdout, streams.Stderr),
		kong.Help(printHelp), kong.Exit(func(int) { answered = true }))
	var chosen *kong.Context
	args, err := subcommandFirst(parser.Model.Node, args)
	if err == nil {
		chosen, err = parser.Parse(args)
	}
	if answered || isBrokenPipe(err) {
		return success
	}
	if err != nil {
		err = usageError{err}
	} else {
		err = chosen.Run(s)
		err = cmp.Or(s.Out.Flush(), err) // a failed write is the likely cause of any other error
	}

	if err == nil || isBrokenPipe(err) {
		return success
	}
	if IsWrongCall(err) {
		s.Warn("%v\nTry '%s --help'.", err, name)
		return wrongCall
	}
	s.Report(err)
	return badInput
}

// printHelp adds the default command's flags to the first page of help.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if root := ctx.Model.Node; ctx.Selected() == nil && root.DefaultCmd != nil {
		root.Flags = append(root.Flags, root.DefaultCmd.Flags...)
		root.DefaultCmd.Flags = nil
	}
	return kong.DefaultHelpPrinter(options, ctx)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return "(unknown)"
}

// Report writes an error to standard error.
func (s *Session) Report(err error) {
	if !errors.Is(err, ErrReported) {
		s.Warn("%v", err)
	}
}

// Warn writes a line to standard error, after the output so far.
func (s *Session) Warn(format string, args ...any) {
	s.Out.Flush() // its error sticks, and is reported at the end
	s.bar.erase()
	fmt.Fprintf(s.Stderr, "%s: %s\n", s.name, strings.TrimSuffix(fmt.Sprintf(format, args...), "\n"))
}

// Prompt returns a reader of input that flushes the output before each read, so
// that nothing waits in the buffer while the input is silent.
func (s *Session) Prompt(input io.Reader) io.Reader { return prompt{input, s.Out} }

type prompt struct {
	input  io.Reader
	output *bufio.Writer
}

func (p prompt) Read(b []byte) (int, error) {
	if err := p.output.Flush(); err != nil {
		return 0, err
	}
	return p.input.Read(b)
}
