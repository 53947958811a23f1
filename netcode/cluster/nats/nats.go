// Package nats keeps a cluster's directory on NATS with JetStream on.
//
// Leases, rooms and hand-overs are entries in one key-value bucket. Requests for seats and
// the game's messages are plain NATS messages. Play never passes through either.
package nats

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
)

// Options configure a connection. The zero value suits a server that asks for nothing.
type Options struct {
	// Name keeps apart the clusters that share a NATS account: "dusk". It is the name of the
	// bucket and the first token of each subject, in letters, digits, "-" and "_".
	Name string
	// Replicas is how many servers hold a bucket that has to be created. The default is 3
	// on a NATS cluster, and otherwise 1.
	Replicas int

	// TLS, if it is set, is required of the server. It can hold a client's certificate.
	TLS *tls.Config
	// User and Password, or Token, may be given here or in the URL.
	User, Password string
	Token          string
	// CredentialsFile is the path of a ".creds" file, with a user's JWT and seed.
	CredentialsFile string
	// NKeyFile is the path of a file with a user's seed alone.
	NKeyFile string

	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Format prints the name for every verb, and no secret.
func (o Options) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "options of cluster %q", o.Name) }

// LogValue logs what Format prints.
func (o Options) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(o)) }

// An engine is a directory on one connection.
//
// The library holds that connection's lock while it dials, and while a write to a full
// socket waits. A room's loop must not wait for that, so the calls that take no context
// only queue their work, and one goroutine does it in order.
type engine struct {
	options   Options
	conn      *nats.Conn
	jetStream jetstream.JetStream
	bucket    jetstream.KeyValue
	connected atomic.Bool
	repairing sync.Mutex // held while a bucket that may be missing is looked for

	outbox outbox
	ctx    context.Context // ends with Close
	cancel context.CancelFunc
}

// Connect returns the directory at a URL such as "nats://127.0.0.1:4222", or at several
// with commas between them. It creates the bucket if there is none, and for a NATS cluster
// that is still choosing its leader it waits, until ctx ends.
//
// From then on it reconnects by itself, however long an outage lasts.
func Connect(ctx context.Context, address string, options Options) (*cluster.Directory, error) {
	options.Name = cmp.Or(options.Name, "dusk")
	options.Logger = cmp.Or(options.Logger, slog.Default())
	e := &engine{options: options}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.outbox.ready = make(chan struct{}, 1)
	if err := e.connect(ctx, address); err != nil {
		e.cancel()
		return nil, fmt.Errorf("cluster: NATS: %w", err)
	}
	go e.outbox.run(e.ctx)
	return directory.New(e), nil
}

func (e *engine) connect(ctx context.Context, address string) error {
	if strings.Trim(address, " ,") == "" {
		return errors.New("the URL is empty") // the library would try a default
	}
	settings, err := e.settings()
	if err != nil {
		return err
	}
	e.connected.Store(true)
	e.conn, err = nats.Connect(address, settings...)
	if err != nil {
		return withoutURL(err)
	}
	e.jetStream, err = jetstream.New(e.conn)
	if err == nil {
		e.bucket, err = e.awaitBucket(ctx)
	}
	if err != nil {
		e.conn.Close()
	}
	return err
}

// withoutURL leaves out what [url.Parse] quotes, since that may have a password.
func withoutURL(err error) error {
	if _, isMalformed := errors.AsType[*url.Error](err); isMalformed {
		return errors.New("the URL is malformed: it should look like nats://HOST:PORT")
	}
	return err
}

func (e *engine) settings() ([]nats.Option, error) {
	o := e.options
	settings := []nats.Option{
		nats.Name(o.Name),
		nats.UserInfo(o.User, o.Password),
		nats.Token(o.Token),

		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond),
		// With a buffer, a swap that had failed would take effect after the reconnect.
		nats.ReconnectBufSize(-1),
		// A server that has frozen is left after 6 seconds, well within a lease.
		nats.PingInterval(2 * time.Second),
		nats.FlusherTimeout(directory.Timeout),
		nats.ReconnectOnFlusherError(),

		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			e.connected.Store(false)
			o.Logger.Warn("NATS is disconnected", "error", err)
		}),
		nats.ReconnectHandler(func(*nats.Conn) {
			e.connected.Store(true)
			o.Logger.Info("NATS is connected again")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { o.Logger.Error("NATS error", "error", err) }),
	}
	if o.TLS != nil {
		settings = append(settings, nats.Secure(o.TLS))
	}
	if o.CredentialsFile != "" {
		settings = append(settings, nats.UserCredentials(o.CredentialsFile))
	}
	if o.NKeyFile != "" {
		nkey, err := nats.NkeyOptionFromSeed(o.NKeyFile)
		if err != nil {
			return nil, err
		}
		settings = append(settings, nkey)
	}
	return settings, nil
}

// Close sends what is queued, if it can, and ends the connection.
func (e *engine) Close() {
	flushed := make(chan struct{})
	e.outbox.add(func() { close(flushed) })
	select {
	case <-flushed:
	case <-e.ctx.Done():
	case <-time.After(directory.Timeout):
	}
	e.cancel()
	e.connected.Store(false)
	e.conn.Close()
}
