package carrier

import (
	"math"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// unsentLimit keeps a backlog in the link's queue, where an urgent message can
// pass it, and out of the kernel's, which would take megabytes.
const unsentLimit = 32 << 10

// control calls f with conn's descriptor, if it has one.
func control(conn net.Conn, f func(fd int)) {
	if c, ok := conn.(syscall.Conn); ok {
		if raw, err := c.SyscallConn(); err == nil {
			raw.Control(func(fd uintptr) { f(int(fd)) })
		}
	}
}

func tuneSystem(conn net.Conn, timeout time.Duration) {
	control(conn, func(fd int) {
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentLimit)
		// Keep-alive probes are not sent while data waits to be acknowledged.
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(min(timeout.Milliseconds(), math.MaxInt32)))
	})
}

func unacknowledged(conn net.Conn) (n int, known bool) {
	control(conn, func(fd int) {
		var err error
		n, err = unix.IoctlGetInt(fd, unix.SIOCOUTQ)
		known = err == nil
	})
	return n, known
}

// Measure returns what the system knows of a TCP connection.
func Measure(conn net.Conn) (path Path) {
	control(Socket(conn), func(fd int) {
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			path.RTT = time.Duration(info.Rtt) * time.Microsecond
			path.PacketsSent, path.PacketsLost = uint64(info.Segs_out), uint64(info.Total_retrans)
		}
	})
	return path
}
