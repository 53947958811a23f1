package carrier

import (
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
	// The pause between probes of a full window doubles, up to two minutes. From
	// Linux 6.15 it can be capped, so that enough of them fit in the timeout.
	const tcpRTOMaxMS = 44
	longestPause := min(max(timeout/(keepAliveProbes+1), time.Second), 2*time.Minute)
	control(conn, func(fd int) {
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentLimit)
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, tcpRTOMaxMS, int(longestPause.Milliseconds()))
	})
}

// tcpInfo returns nil unless conn is an open TCP socket.
func tcpInfo(conn net.Conn) (info *unix.TCPInfo) {
	control(conn, func(fd int) {
		if got, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			info = got
		}
	})
	return info
}

// hasVanished reports whether the peer owes an answer, and has sent nothing for
// the timeout. A peer that has only paused its reading answers the system's probes.
func hasVanished(conn net.Conn, timeout time.Duration) bool {
	info := tcpInfo(conn)
	if info == nil || info.State == unix.BPF_TCP_CLOSE {
		return false
	}
	silence := time.Duration(min(info.Last_ack_recv, info.Last_data_recv)) * time.Millisecond
	resending := info.Retransmits > 0 && info.Snd_wnd > 0
	return silence >= timeout && (resending || info.Probes >= keepAliveProbes)
}

// isDisconnected reports whether the system is done with the connection.
func isDisconnected(conn net.Conn) bool {
	info := tcpInfo(conn)
	return info != nil && info.State == unix.BPF_TCP_CLOSE
}

// disconnect makes writes fail, and reads end after the bytes that have arrived.
// Closing the socket then resets it.
func disconnect(conn net.Conn) {
	control(conn, func(fd int) {
		unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
		unix.Shutdown(fd, unix.SHUT_RDWR)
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
func Measure(conn net.Conn) Path {
	info := tcpInfo(Socket(conn))
	if info == nil {
		return Path{}
	}
	return Path{
		RTT:         time.Duration(info.Rtt) * time.Microsecond,
		PacketsSent: uint64(info.Segs_out),
		PacketsLost: uint64(info.Total_retrans),
	}
}
