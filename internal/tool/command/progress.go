package command

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	barDelay    = 500 * time.Millisecond // so that a short file has no bar
	barInterval = 100 * time.Millisecond
)

// A bar is the last line of a terminal.
type bar struct {
	terminal io.Writer
	drawn    bool
}

// draw fits 40 columns, since a line that wraps can't be erased.
func (b *bar) draw(done, size int64) {
	const columns = 20
	share := min(float64(done)/float64(size), 1)
	full := int(columns * share)
	fmt.Fprintf(b.terminal, "\r%s%s %3d%% of %d MB\x1b[K", strings.Repeat("█", full), strings.Repeat("░", columns-full), int(100*share), (size+999_999)/1e6)
	b.drawn = true
}

func (b *bar) erase() {
	if b.drawn {
		fmt.Fprint(b.terminal, "\r\x1b[K")
		b.drawn = false
	}
}

// belowBar is output that shares a terminal with a bar.
type belowBar struct {
	bar    *bar
	output io.Writer
}

func (w belowBar) Write(b []byte) (int, error) {
	w.bar.erase()
	return w.output.Write(b)
}

// Progress returns a reader of file, which has this size, that draws a bar while
// the reading is long and standard error is a terminal. Call done to erase it.
func (s *Session) Progress(file io.Reader, size int64) (_ io.Reader, done func()) {
	if size <= 0 || isPipe(s.Stdout) || !EnableEscapes(s.Stderr) {
		return file, func() {}
	}
	return s.progress(file, size), s.bar.erase
}

// isPipe reports whether another program, such as a pager, may be using the terminal.
func isPipe(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func (s *Session) progress(file io.Reader, size int64) io.Reader {
	return &progress{session: s, file: file, size: size, due: time.Now().Add(barDelay)}
}

type progress struct {
	session    *Session
	file       io.Reader
	done, size int64
	due        time.Time
}

func (p *progress) Read(b []byte) (int, error) {
	if now := time.Now(); !now.Before(p.due) {
		p.session.Out.Flush() // to the end of a line; its error sticks
		p.session.bar.draw(p.done, p.size)
		p.due = now.Add(barInterval)
	}
	n, err := p.file.Read(b)
	p.done += int64(n)
	return n, err
}
