package link_test

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

// patience is how long a test waits for what should happen at once.
const patience = 2 * time.Minute

type transport struct {
	name, scheme string
	link.Transport
}

var transports = []transport{
	{"tcp", "tcp", carrier.TCP{}},
	{"tls", "tls", carrier.TCP{}},
	{"ws", "ws", ws.Transport(ws.Options{})},
	{"wss", "wss", ws.Transport(ws.Options{})},
	{"json", "ws", ws.Transport(ws.Options{JSON: true})},
	{"quic", "quic", quic.Transport(quic.Options{})},
}

func (t transport) secure() bool {
	_, secure := t.Scheme(t.scheme)
	return secure
}

// A bed is one transport on one network. What it makes ends with the test.
type bed struct {
	*testing.T
	transport
	ctx     context.Context
	network *sim.Network // nil on real sockets
	options link.Options
}

func newBed(t *testing.T, tr transport, network *sim.Network) *bed {
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	t.Cleanup(cancel)
	b := &bed{T: t, transport: tr, ctx: ctx, network: network}
	b.options.Transports = []link.Transport{tr.Transport}
	if network != nil {
		b.options.Network = network
	} else {
		b.options.HandshakeTimeout, b.options.CloseTimeout = patience, patience
	}
	return b
}

// onSockets runs a test on each transport over loopback.
func onSockets(t *testing.T, test func(*bed)) {
	for _, tr := range transports {
		t.Run(tr.name, func(t *testing.T) {
			requireNoLeak(t)
			test(newBed(t, tr, nil))
		})
	}
}

// simulated runs a test on each transport in a bubble, where time is exact and a
// goroutine that is left fails the test.
func simulated(t *testing.T, c sim.Conditions, test func(*bed)) {
	for _, tr := range transports {
		t.Run(tr.name+"-sim", func(t *testing.T) { simulate(t, tr, 1, c, test) })
	}
}

func simulate(t *testing.T, tr transport, seed uint64, c sim.Conditions, test func(*bed)) {
	synctest.Test(t, func(t *testing.T) { test(newBed(t, tr, sim.New(seed, c))) })
}

var nearby = sim.Conditions{Lag: 5 * time.Millisecond}

func everywhere(t *testing.T, test func(*bed)) {
	onSockets(t, test)
	simulated(t, nearby, test)
}

// requireNoLeak fails a test that leaves a goroutine, or on Linux a socket.
func requireNoLeak(t *testing.T) {
	sockets := func() (n int) {
		all, _ := os.ReadDir("/proc/self/fd")
		for _, fd := range all {
			if target, _ := os.Readlink("/proc/self/fd/" + fd.Name()); strings.HasPrefix(target, "socket:") {
				n++
			}
		}
		return n
	}
	goroutines := runtime.NumGoroutine()
	open := sockets()
	t.Cleanup(func() {
		for start := time.Now(); runtime.NumGoroutine() > goroutines || sockets() > open; time.Sleep(time.Millisecond) {
			if time.Since(start) > patience/4 {
				stacks := make([]byte, 1<<20)
				t.Fatalf("%d sockets are left, and these goroutines run:\n%s", sockets()-open, stacks[:runtime.Stack(stacks, true)])
			}
		}
	})
}

func (b *bed) listen() *link.Listener {
	listener, err := link.Listen(b.scheme+"://:0", b.options)
	require.NoError(b, err)
	b.Cleanup(func() { listener.Close() })
	return listener
}

func (b *bed) own(l *link.Link, err error) *link.Link {
	b.Helper()
	require.NoError(b, err)
	b.Cleanup(func() {
		l.Abort(nil)
		<-l.Done()
	})
	return l
}

func (b *bed) connect(listener *link.Listener) (client, server *link.Link) {
	return b.own(link.Dial(b.ctx, listener.URL(), b.options)), b.own(listener.Accept(b.ctx))
}

func (b *bed) pair() (client, server *link.Link) { return b.connect(b.listen()) }

// rawPair returns a client that can write any bytes, and reads only when told to.
func (b *bed) rawPair() (client carrier.Conn, server *link.Link) {
	listener := b.listen()
	u, err := url.Parse(listener.URL())
	require.NoError(b, err)
	config := &carrier.Config{Network: b.options.Network, HandshakeTimeout: patience, PeerTimeout: patience}
	if b.network == nil {
		config.Network = carrier.System{}
	}
	u.Fragment = ""
	if b.secure() {
		config.TLS = &tls.Config{InsecureSkipVerify: true}
	}
	client, err = b.Dial(b.ctx, u, config)
	require.NoError(b, err)
	b.Cleanup(func() {
		client.Abort()
		client.Close()
	})
	return client, b.own(listener.Accept(b.ctx))
}

func (b *bed) send(l *link.Link, messages ...dusk.Message) {
	b.Helper()
	for _, m := range messages {
		require.NoError(b, l.Send(m))
	}
}

func (b *bed) receive(l *link.Link) dusk.Message {
	b.Helper()
	m, err := l.Receive(b.ctx)
	require.NoError(b, err)
	return m
}

func (b *bed) expect(l *link.Link, messages ...dusk.Message) {
	b.Helper()
	for i, want := range messages {
		if got := b.receive(l); !got.Equal(want) {
			b.Fatalf("message %d is %v, want %v", i, got, want)
		}
	}
}

// end returns the error of the next Receive, which must be the link's end.
func (b *bed) end(l *link.Link) error {
	b.Helper()
	_, err := l.Receive(b.ctx)
	require.Error(b, err)
	require.Equal(b, l.Err(), err)
	return err
}

// noise returns a message of about this size that doesn't compress.
func noise(name dusk.Name, size int) dusk.Message {
	content := make([]byte, size)
	rand.NewChaCha8([32]byte{byte(name)}).Read(content)
	return dusk.Bytes(name, content)
}

func numbered(name dusk.Name, count int) (all []dusk.Message) {
	for i := range count {
		all = append(all, dusk.Int(name, int32(i)))
	}
	return all
}

var hello = dusk.String(MSG_CHAT, "hello")
