package link_test

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A vanishing is the system's network, whose last dialled socket can be made deaf.
type vanishing struct {
	carrier.System
	socket *net.TCPConn
}

func (v *vanishing) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := v.System.DialContext(ctx, network, address)
	v.socket, _ = conn.(*net.TCPConn)
	return conn, err
}

// vanish has the socket drop every packet that comes, and send nothing more.
func (v *vanishing) vanish(t *testing.T) {
	require.NoError(t, v.socket.SetKeepAlive(false))
	raw, err := v.socket.SyscallConn()
	require.NoError(t, err)
	// With a part of its handshake unacknowledged, it would resend that, and then hang up.
	require.Eventually(t, func() bool {
		unacknowledged := -1
		raw.Control(func(fd uintptr) { unacknowledged, _ = unix.IoctlGetInt(int(fd), unix.SIOCOUTQ) })
		return unacknowledged == 0
	}, patience, time.Millisecond)
	// No packet has so high a TTL. Unlike a socket filter, this needs no privilege.
	raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MINTTL, 255) })
	require.NoError(t, err)
}

// onKernelStreams runs a test on TCP, TLS and WebSocket at once, as it takes real time.
func onKernelStreams(t *testing.T, test func(b *bed, network *vanishing)) {
	for _, tr := range transports[:3] {
		t.Run(tr.name, func(t *testing.T) {
			t.Parallel()
			network := new(vanishing)
			b := newBed(t, tr, nil)
			b.options.Network = network
			b.options.PeerTimeout = time.Second
			b.options.QueueLimit = 64 << 20
			test(b, network)
		})
	}
}

// backUp sends more than the sockets hold, and returns how many messages that is.
func (b *bed) backUp(l *link.Link) int {
	const count = 32
	large := noise(1, 500<<10)
	for range count {
		b.send(l, large)
	}
	return count
}

func TestAFullWindowIsNotAVanishedPeer(t *testing.T) {
	onKernelStreams(t, func(b *bed, _ *vanishing) {
		client, server := b.pair()
		count := b.backUp(server)
		pause, cancel := context.WithTimeout(b.ctx, 3*b.options.PeerTimeout)
		defer cancel()
		require.Equal(b, context.DeadlineExceeded, server.Flush(pause))
		for range count {
			b.receive(client)
		}
	})
}

func TestAPeerThatVanishesWhileThisEndSendsIsATimeout(t *testing.T) {
	onKernelStreams(t, func(b *bed, network *vanishing) {
		_, server := b.pair()
		network.vanish(b.T)
		b.backUp(server)
		require.ErrorIs(b, server.Flush(b.ctx), link.ErrTimeout)
		require.ErrorIs(b, b.end(server), link.ErrTimeout)
	})
}

func TestAPeerThatVanishesAfterAShortWriteIsATimeout(t *testing.T) {
	onKernelStreams(t, func(b *bed, network *vanishing) {
		_, server := b.pair()
		network.vanish(b.T)
		b.send(server, hello)
		require.ErrorIs(b, b.end(server), link.ErrTimeout)
	})
}

func TestAPeerThatVanishesWithAFullWindowIsATimeout(t *testing.T) {
	network := new(vanishing)
	b := newBed(t, transports[0], nil)
	b.options.Network = network
	b.options.PeerTimeout = time.Second
	b.options.QueueLimit = 64 << 20
	_, server := b.pair()
	b.backUp(server)
	pause, cancel := context.WithTimeout(b.ctx, 150*time.Millisecond)
	defer cancel()
	require.Equal(t, context.DeadlineExceeded, server.Flush(pause))
	network.vanish(t)
	require.ErrorIs(t, b.end(server), link.ErrTimeout)
}
