package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An input reads lines in the background, so that the game goes on meanwhile. It
// never reads ahead, since the next line may be one that a keyboard mustn't echo.
type input struct {
	scanner  *bufio.Scanner
	fd       int
	keyboard *term.State // as it was at the start, or nil for a pipe
	number   int
	afterCR  bool
	pending  chan line
}

// A line has text, or else an error, which is io.EOF at the end.
type line struct {
	text string
	err  error
}

func newInput(r io.Reader) *input {
	in := &input{}
	if fd, ok := descriptor(r); ok {
		in.fd = fd
		in.keyboard, _ = term.GetState(fd)
	} else { // a script may have been saved with a byte order mark, or as UTF-16
		r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	in.scanner = bufio.NewScanner(r)
	in.scanner.Split(in.split)
	return in
}

// split ends a line at LF, CRLF or CR. It doesn't wait to see what follows a CR.
func (in *input) split(data []byte, atEOF bool) (advance int, text []byte, err error) {
	start := 0
	if in.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	if n := bytes.IndexAny(data[start:], "\r\n"); n >= 0 {
		in.afterCR = data[start+n] == '\r'
		return start + n + 1, data[start : start+n], nil
	}
	if atEOF && len(data) > start {
		return len(data), data[start:], nil
	}
	return 0, nil, nil
}

// next returns the channel on which the next line will come. Call taken once it has.
func (in *input) next(hidden bool) <-chan line {
	if in.pending == nil {
		pending := make(chan line, 1)
		in.pending = pending
		go func() { pending <- in.read(hidden) }()
	}
	return in.pending
}

func (in *input) taken() { in.pending = nil }

func (in *input) read(hidden bool) line {
	in.number++
	if hidden && in.keyboard != nil {
		text, err := term.ReadPassword(in.fd)
		return line{string(text), err}
	}
	if in.scanner.Scan() {
		if !utf8.Valid(in.scanner.Bytes()) {
			return line{err: fmt.Errorf("line %d of the input is not UTF-8", in.number)}
		}
		return line{text: in.scanner.Text()}
	}
	if err := in.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return line{err: fmt.Errorf("line %d of the input is over %d bytes", in.number, bufio.MaxScanTokenSize)}
	} else if err != nil {
		return line{err: fmt.Errorf("line %d of the input: %w", in.number, err)}
	}
	return line{err: io.EOF}
}

// close turns the echo back on, in case a password was interrupted.
func (in *input) close() {
	if in.keyboard != nil {
		term.Restore(in.fd, in.keyboard)
	}
}
