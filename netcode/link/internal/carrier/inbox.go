package carrier

import (
	"bytes"
	"os"
	"sync"
	"time"
)

const (
	// inboxSize is how far a transport reads ahead of the link. That lets it
	// confirm a peer's last messages before the application asks for them.
	inboxSize = 64 << 10
	// chunkCost counts a chunk's bookkeeping, so that empty ones are bounded too.
	chunkCost = 32
)

// An Inbox gives [Conn.Read] and its deadline to a transport that has to read
// in goroutines of its own. It holds bytes, not messages: none is judged against
// a limit before the application asks for it.
type Inbox struct {
	mu              sync.Mutex
	filled, emptied sync.Cond
	chunks          []Chunk
	size            int
	deadline        time.Time
	err             error
}

// NewInbox returns an empty Inbox.
func NewInbox() *Inbox {
	in := new(Inbox)
	in.filled.L, in.emptied.L = &in.mu, &in.mu
	return in
}

// Put waits for room, and adds a copy of c. It reports false after [Inbox.Fail].
func (in *Inbox) Put(c Chunk) bool {
	c.Data = bytes.Clone(c.Data)
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.size >= inboxSize && in.err == nil {
		in.emptied.Wait()
	}
	return in.add(c)
}

// Offer adds c itself if that needs no wait. It has room that Put doesn't use,
// so that a busy stream can't shut datagrams out.
func (in *Inbox) Offer(c Chunk) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.size < 4*inboxSize && in.add(c)
}

func (in *Inbox) add(c Chunk) bool {
	if in.err != nil {
		return false
	}
	in.chunks = append(in.chunks, c)
	in.size += len(c.Data) + chunkCost
	in.filled.Signal()
	return true
}

// Fail has Read return err once the Inbox is empty. The first error stays.
func (in *Inbox) Fail(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err == nil {
		in.err = err
	}
	in.filled.Signal()
	in.emptied.Broadcast()
}

// Read implements [Conn.Read].
func (in *Inbox) Read() (Chunk, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.chunks) == 0 {
		switch left := time.Until(in.deadline); {
		case in.err != nil:
			return Chunk{}, in.err
		case in.deadline.IsZero():
			in.filled.Wait()
		case left <= 0:
			return Chunk{}, os.ErrDeadlineExceeded
		default:
			timer := time.AfterFunc(left, in.wake)
			in.filled.Wait()
			timer.Stop()
		}
	}
	c := in.chunks[0]
	in.chunks[0] = Chunk{}
	in.chunks = in.chunks[1:]
	in.size -= len(c.Data) + chunkCost
	in.emptied.Broadcast()
	return c, nil
}

func (in *Inbox) wake() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.filled.Signal()
}

// SetReadDeadline implements [Conn.SetReadDeadline].
func (in *Inbox) SetReadDeadline(t time.Time) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.deadline = t
	in.filled.Signal()
	return nil
}
