// Package directory says what a cluster needs of the system that its nodes share: values
// that change by compare-and-swap, and messages that arrive at most once.
package directory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"
)

const (
	// Retention is how long an engine keeps a value after its last write.
	Retention = time.Hour
	// Timeout bounds each call of an engine that waits.
	Timeout = 2 * time.Second
)

var (
	// ErrConflict means that a swap had no effect, since the key has another revision or
	// is being written. After any other error the swap may have taken effect, or not.
	ErrConflict = errors.New("cluster: the directory's entry has changed")
	// ErrNobody means that a request's subject has no subscriber.
	ErrNobody = errors.New("cluster: nobody is there")
	// ErrUnavailable means that the directory is out of reach.
	ErrUnavailable = errors.New("cluster: the directory is out of reach")
)

// An Entry is a key's value. A key that was never written, or has expired, has revision 0.
// Nothing is ever deleted: an empty value stands for that.
type Entry struct {
	Value    []byte
	Revision uint64
}

// A Handler takes a message, whose data it must not change. Reply is nil unless that is a
// request, and may be called later. A handler must not block, and may run on the sender's goroutine.
type Handler func(data []byte, reply func([]byte))

// An Engine is safe for any goroutine. Only the methods that take a context wait.
type Engine interface {
	// Get may return an entry that is out of date. Only Swap decides anything.
	Get(ctx context.Context, key string) (Entry, error)
	// Swap writes a value if the key has this revision, and returns the new one, which is
	// higher than any before it.
	Swap(ctx context.Context, key string, revision uint64, value []byte) (uint64, error)

	// Publish gives data to each subscriber of a subject, at most once.
	Publish(subject string, data []byte) error
	// Request is Publish, and returns the first reply.
	Request(ctx context.Context, subject string, data []byte) ([]byte, error)
	// Subscribe lasts through any outage, until stop is called.
	Subscribe(subject string, h Handler) (stop func())
	// Share is Subscribe for a subject where each message goes to just one subscriber.
	Share(subject string, h Handler) (stop func())

	Close()
}

// A Directory is an engine that shows none of its methods to a game.
type Directory struct{ engine Engine }

// New wraps an engine.
func New(e Engine) *Directory { return &Directory{engine: e} }

// EngineOf unwraps one.
func EngineOf(d *Directory) Engine { return d.engine }

// Close ends the connection to the directory. Shut its nodes down first.
func (d *Directory) Close() { d.engine.Close() }

// Name returns the key or subject for a name that a user chose. It has a hash of that
// name, so that no text is too long, or can act as a wildcard.
func Name(class, name string) string {
	sum := sha256.Sum256([]byte(name))
	return class + "." + hex.EncodeToString(sum[:16])
}
