package capture_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const patience = time.Minute

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// A tapped server has a proxy in front of it.
type tapped struct {
	address string
	events  chan capture.Event
	record  bytes.Buffer
	stop    func() result
}

func tap(t *testing.T, server string) *tapped { return tapAt(t, listen(t), server) }

func tapAt(t *testing.T, listener net.Listener, server string) *tapped {
	p := &tapped{address: listener.Addr().String(), events: make(chan capture.Event, 1000)}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan result)
	go func() {
		var r result
		proxy := capture.Proxy{Server: server, Options: duskz, Record: &p.record}
		r.err = proxy.Serve(ctx, listener, func(e capture.Event) error {
			select {
			case p.events <- e:
			default:
			}
			return r.add(e)
		})
		done <- r
	}()
	p.stop = sync.OnceValue(func() result { cancel(); return <-done })
	t.Cleanup(func() { require.NoError(t, p.stop().err) })
	return p
}

func dial(t *testing.T, address string) *net.TCPConn {
	conn, err := net.Dial("tcp", address)
	return keep(t, conn, err)
}

func accept(t *testing.T, listener net.Listener) *net.TCPConn {
	conn, err := listener.Accept()
	return keep(t, conn, err)
}

func keep(t *testing.T, conn net.Conn, err error) *net.TCPConn {
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	conn.SetDeadline(time.Now().Add(patience))
	return conn.(*net.TCPConn)
}

// pass requires that data, written to one end, comes out of the other.
func pass(t *testing.T, from, to net.Conn, data []byte) {
	go from.Write(data)
	got := make([]byte, len(data))
	_, err := io.ReadFull(to, got)
	require.NoError(t, err)
	require.True(t, bytes.Equal(data, got))
}

func TestProxyShowsBothDirectionsLiveAndRecordsThem(t *testing.T) {
	server := listen(t)
	p := tap(t, server.Addr().String())
	var players, peers []net.Conn
	for range 20 {
		players, peers = append(players, dial(t, p.address)), append(peers, accept(t, server))
	}
	for i := len(players) - 1; i >= 0; i-- {
		pass(t, players[i], peers[i], wire(login("ada")))
		e := <-p.events
		require.Equal(t, line(i+1, schema.FromClient, login("ada")), line(e.Origin.Conn, e.Origin.From, e.Message))
		require.Equal(t, players[i].LocalAddr().String(), e.Origin.Source.String())
		require.Equal(t, server.Addr().String(), e.Origin.Destination.String())

		pass(t, peers[i], players[i], wire(welcome(1)))
		e = <-p.events
		require.Equal(t, line(i+1, schema.FromServer, welcome(1)), line(e.Origin.Conn, e.Origin.From, e.Message))
	}
	live := p.stop()
	replayed := read(p.record.Bytes(), duskz)
	require.Empty(t, live.notes+replayed.notes)
	require.Equal(t, live.lines, replayed.lines)
}

func TestProxyForwardsWhatItCanNotDecode(t *testing.T) {
	server := listen(t)
	p := tap(t, server.Addr().String())
	player, peer := dial(t, p.address), accept(t, server)
	noise := make([]byte, 1<<20)
	rand.NewChaCha8([32]byte{}).Read(noise)
	pass(t, player, peer, noise)
	pass(t, peer, player, wire(chat("What?")))
	r := p.stop()
	require.True(t, r.loss)
	require.Equal(t, wire(chat("What?")), r.wire(schema.FromServer))
}

func TestProxyPassesOnAHalfCloseAndAReset(t *testing.T) {
	server := listen(t)
	p := tap(t, server.Addr().String())
	player, peer := dial(t, p.address), accept(t, server)
	require.NoError(t, player.CloseWrite())
	_, err := peer.Read(make([]byte, 1))
	require.Equal(t, io.EOF, err)
	pass(t, peer, player, wire(chat("Still here.")))
	peer.Close()
	_, err = player.Read(make([]byte, 1))
	require.Equal(t, io.EOF, err)

	player, peer = dial(t, p.address), accept(t, server)
	pass(t, peer, player, wire(chat("Going down.")))
	peer.SetLinger(0)
	peer.Close()
	_, err = player.Read(make([]byte, 1))
	e, ok := errors.AsType[*net.OpError](err)
	require.True(t, ok && !e.Timeout(), "%v is not a reset", err)
}

// A lateListener's connections don't read until a write has failed. The system reports
// a reset once, so the write then takes it, as it may on any busy connection.
type lateListener struct{ net.Listener }

type lateReader struct {
	*net.TCPConn
	failed chan struct{}
}

func (l lateListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return lateReader{conn.(*net.TCPConn), make(chan struct{})}, nil
}

func (c lateReader) Read(b []byte) (int, error) {
	<-c.failed
	return c.TCPConn.Read(b)
}

// Write repeats itself until the reset has arrived.
func (c lateReader) Write(b []byte) (n int, err error) {
	defer close(c.failed)
	for err == nil {
		n, err = c.TCPConn.Write(b)
	}
	return n, err
}

func TestProxyPassesOnAResetThatAWriteFinds(t *testing.T) {
	server := listen(t)
	p := tapAt(t, lateListener{listen(t)}, server.Addr().String())
	player := dial(t, p.address)
	peer := accept(t, server)
	require.NoError(t, player.SetLinger(0))
	require.NoError(t, player.Close())
	_, err := peer.Write(wire(chat("Anyone there?")))
	require.NoError(t, err)
	_, err = peer.Read(make([]byte, 1))
	e, ok := errors.AsType[*net.OpError](err)
	require.True(t, ok && !e.Timeout(), "%v is not a reset", err)
}

func TestProxyFreesAServerThatWritesToAClientThatIsGone(t *testing.T) {
	server := listen(t)
	p := tap(t, server.Addr().String())
	player, peer := dial(t, p.address), accept(t, server)
	bulk := wire(dusk.Bytes(77, make([]byte, 1<<20)))
	flood := func(conn net.Conn, wait time.Duration) (err error) {
		for err == nil {
			conn.SetWriteDeadline(time.Now().Add(wait))
			_, err = conn.Write(bulk)
		}
		return err
	}
	flood(player, 200*time.Millisecond) // the server isn't reading
	player.SetLinger(0)
	player.Close()
	require.NotErrorIs(t, flood(peer, patience), os.ErrDeadlineExceeded)
}

func TestProxyOutlivesAServerThatIsDown(t *testing.T) {
	p := tap(t, "127.0.0.1:0") // nothing can listen there
	for range 2 {
		_, err := dial(t, p.address).Read(make([]byte, 1))
		require.Equal(t, io.EOF, err)
		require.Contains(t, (<-p.events).Note, "turned away 127.0.0.1:")
	}
}

func TestProxyStopsWhenItsHandlerFails(t *testing.T) {
	server := listen(t)
	listener := listen(t)
	full := errors.New("full")
	dial(t, listener.Addr().String()).Write(wire(command("n")))
	proxy := capture.Proxy{Server: server.Addr().String()}
	require.ErrorIs(t, proxy.Serve(t.Context(), listener, func(capture.Event) error { return full }), full)
}

func TestWiresharkReadsTheProxysRecording(t *testing.T) {
	if _, err := exec.LookPath("tshark"); err != nil {
		require.Empty(t, os.Getenv("DUSK_REQUIRE_TSHARK"), "tshark is required, and is not installed")
		t.Skip("tshark is not installed")
	}
	server := listen(t)
	p := tap(t, server.Addr().String())
	player, peer := dial(t, p.address), accept(t, server)
	pass(t, player, peer, wire(login("ada")))
	pass(t, peer, player, wire(welcome(1)))
	p.stop()

	tshark := exec.Command("tshark", "-n", "-r", "-", "-o", "tcp.check_checksum:TRUE", "-Y", "tcp.len > 0 || tcp.analysis.flags",
		"-T", "fields", "-e", "tcp.stream", "-e", "tcp.seq", "-e", "tcp.checksum.status", "-e", "tcp.payload")
	tshark.Stdin = &p.record
	out, err := tshark.Output()
	require.NoError(t, err)
	require.Equal(t, strings.Fields(fmt.Sprintf("0 1 1 %x 0 1 1 %x", wire(login("ada")), wire(welcome(1)))), strings.Fields(string(out)))
}
