package link

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/netcode/internal/borrow"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	// maxUnwritten is how far a Recorder's file may fall behind its links.
	maxUnwritten = 64 << 20
	// recordCost is about what a record takes in memory, beside its message.
	recordCost = 160
)

// A Recorder writes the messages of any number of links to a file that duskdump
// reads. It has them as the application does, before encryption and compression,
// so the file holds passwords: duskdump hides them, and only its owner can read it.
// On Windows, though, the file is as open as its folder.
//
// No link waits for the disk. If that falls 64 MiB behind, or fails, the
// recording stops there, and [Recorder.Close] says so.
type Recorder struct {
	file    io.Closer
	writer  *recording.Writer
	running sync.WaitGroup

	mu        sync.Mutex
	links     int
	pending   []recording.Record
	unwritten int
	closed    bool
	err       error
}

// NewRecorder starts a recording in a new file. It fails if the file exists.
func NewRecorder(path string) (*Recorder, error) {
	file, err := recording.Create(path)
	if err != nil {
		return nil, fmt.Errorf("link: %w", err)
	}
	return newRecorder(file)
}

func newRecorder(file io.WriteCloser) (*Recorder, error) {
	writer, err := recording.NewWriter(file)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("link: %w", err)
	}
	return &Recorder{file: file, writer: writer}, nil
}

// Close completes the file, and returns an error if it lacks any message. Links
// that were being recorded go on without.
func (r *Recorder) Close() error {
	r.mu.Lock()
	first := !r.closed
	r.closed = true
	r.mu.Unlock()
	r.running.Wait()

	r.mu.Lock()
	defer r.mu.Unlock()
	if first {
		r.err = cmp.Or(r.err, r.file.Close())
	}
	if r.err != nil {
		return fmt.Errorf("link: the recording stopped early: %w", r.err)
	}
	return nil
}

func (r *Recorder) add(record recording.Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unwritten > maxUnwritten && r.err == nil && !r.closed {
		r.err = fmt.Errorf("the file fell %d MiB behind", maxUnwritten>>20)
	}
	if r.closed || r.err != nil {
		return
	}
	if r.unwritten == 0 {
		r.running.Go(r.write)
	}
	record.Time = time.Now()
	r.pending = append(r.pending, record)
	r.unwritten += recordCost + len(record.Message.Wire())
}

// write runs for as long as anything is unwritten.
func (r *Recorder) write() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.unwritten > 0 {
		records, size := r.pending, r.unwritten
		r.pending = nil
		r.mu.Unlock()
		var err error
		for some := range slices.Chunk(records, 256) {
			err = r.writer.Write(some...) // an error sticks
		}
		r.mu.Lock()
		r.unwritten -= size
		r.err = cmp.Or(r.err, err)
	}
}

// A tap joins a link to a Recorder.
type tap struct {
	recorder       *Recorder
	sent, received recording.Record // all but the time and message
}

func (t *tap) record(r recording.Record, m dusk.Message) {
	if len(m.Wire()) <= borrow.MaxSize {
		m = m.Clone() // it may be borrowed
	}
	r.Message = m
	t.recorder.add(r)
}

// Record sends the link's messages to r from now on, as Send takes them and as
// Receive returns them. Nil stops that.
func (l *Link) Record(r *Recorder) {
	if r == nil {
		l.tap.Store(nil)
		return
	}
	if t := l.tap.Load(); t != nil && t.recorder == r {
		return
	}
	r.mu.Lock()
	r.links++
	conn := r.links
	r.mu.Unlock()

	local, remote := l.conn.Addrs()
	self, peer := schema.FromClient, schema.FromServer
	if l.server {
		self, peer = peer, self
	}
	l.tap.Store(&tap{
		recorder: r,
		sent:     recording.Record{Conn: conn, From: self, Source: local, Destination: remote},
		received: recording.Record{Conn: conn, From: peer, Source: remote, Destination: local},
	})
}
