// Package pasted reads bytes out of hex, base64 and programs' literals, as people
// paste them. Its errors give a line and a column, and quote nothing: the text may spell a secret.
package pasted

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/textfile"
)

// An Error says where text stops spelling bytes, and why.
type Error struct {
	Line, Column int
	Cause        string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// lines gives text a line at a time, and a very long line in parts.
type lines struct {
	source *bufio.Reader
	text   []byte
	whole  bool // text runs to the end of its line
	line   int
	before int // the characters of the line that came before text
}

// A decoder appends the bytes that l.text spells. If that isn't whole, it may
// leave a few characters for the next call, and returns how many it used.
type decoder interface {
	decode(dst []byte, l *lines) (_ []byte, used int, err error)
	finish(dst []byte, l *lines) ([]byte, error)
}

func (l *lines) errorAt(i int, format string, args ...any) error {
	return &Error{l.line, 1 + l.before + utf8.RuneCount(l.text[:min(i, len(l.text))]), fmt.Sprintf(format, args...)}
}

// advance drops the used text and reads more. A line ends with LF, CR or both.
func (l *lines) advance(used int) error {
	afterCR := l.whole && bytes.HasSuffix(l.text, []byte("\r"))
	if l.whole {
		l.line++
		l.before = 0
		l.text = l.text[:0]
	} else {
		l.before += utf8.RuneCount(l.text[:used])
		l.text = append(l.text[:0], l.text[used:]...)
	}
	const partSize = 4096
	l.whole = false
	for ; !l.whole && len(l.text) < partSize; afterCR = false {
		if _, err := l.source.Peek(1); err != nil {
			l.whole = true
			return err
		}
		ready, _ := l.source.Peek(l.source.Buffered())
		if afterCR && ready[0] == '\n' {
			l.source.Discard(1)
			continue
		}
		if end := bytes.IndexAny(ready, "\r\n"); end >= 0 {
			ready = ready[:end+1]
			l.whole = true
		}
		l.text = append(l.text, ready...)
		l.source.Discard(len(ready))
	}
	return nil
}

// colour matches what xxd and grep add for a terminal.
var colour = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

type reader struct {
	lines
	decoder decoder
	used    int
	buffer  []byte
	ready   []byte
	err     error
}

func newReader(text io.Reader, d decoder) io.Reader {
	return &reader{lines: lines{source: bufio.NewReader(textfile.NewReader(text)), whole: true}, decoder: d}
}

func (r *reader) Read(b []byte) (int, error) {
	for len(r.ready) == 0 && r.err == nil {
		end := r.advance(r.used)
		if r.whole && bytes.IndexByte(r.text, '\x1b') >= 0 {
			r.text = colour.ReplaceAll(r.text, nil)
		}
		r.buffer, r.used, r.err = r.decoder.decode(r.buffer[:0], &r.lines)
		if r.err == nil && end == io.EOF {
			r.buffer, r.err = r.decoder.finish(r.buffer, &r.lines)
		}
		r.ready = r.buffer
		if r.err == nil || end != nil && end != io.EOF {
			r.err = end
		}
	}
	if len(r.ready) == 0 {
		return 0, r.err
	}
	n := copy(b, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}
