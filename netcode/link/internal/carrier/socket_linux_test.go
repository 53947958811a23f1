package carrier

import (
	"net"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestARealSocketIsProbedAndMeasured(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	conn, err := Connect(t.Context(), listener.Addr().String(), &Config{Network: System{}, PeerTimeout: time.Minute})
	require.NoError(t, err)
	defer conn.Close()

	for option, want := range map[int]int{
		unix.TCP_KEEPIDLE: 30, unix.TCP_KEEPINTVL: 10, unix.TCP_KEEPCNT: 3,
		unix.TCP_NOTSENT_LOWAT: unsentLimit,
	} {
		got := -1
		control(Socket(conn), func(fd int) { got, _ = unix.GetsockoptInt(fd, unix.IPPROTO_TCP, option) })
		require.Equal(t, want, got)
	}
	require.NotZero(t, Measure(conn).RTT)
	require.NotZero(t, Measure(conn).PacketsSent)
}

func TestALongPeerTimeoutDoesNotKeepAClosedSocketInMemory(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	conn, err := Connect(t.Context(), listener.Addr().String(), &Config{Network: System{}, PeerTimeout: 24 * time.Hour})
	require.NoError(t, err)
	_, err = conn.Write([]byte("hello"))
	require.NoError(t, err)
	require.NoError(t, conn.Close())

	closed := weak.Make(conn.(*watched))
	require.Eventually(t, func() bool {
		runtime.GC()
		return closed.Value() == nil
	}, 2*time.Minute, 100*time.Millisecond)
}
