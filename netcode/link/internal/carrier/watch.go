package carrier

import (
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A watched is a connection whose failure always reaches its reader.
//
// Linux reports a reset or a timeout to one call only. If that is a write, reads
// see what looks like an orderly end. So a watched keeps the write's error, and
// gives it to the reader in place of io.EOF.
//
// It also finds a peer that vanishes while bytes wait for it, when the system sends
// no keep-alive probes. TCP_USER_TIMEOUT would do that, but would also drop a live
// peer that has paused its reading.
type watched struct {
	net.Conn
	failure atomic.Pointer[error]
	writes  sync.RWMutex // each Write shares it, so Lock waits for them all

	peerTimeout time.Duration
	timer       *time.Timer // calls checkPeer; nil if the system can't tell of the peer
	checking    atomic.Bool // the timer is running
}

// KeepFailure returns conn with a Read that doesn't take a failure for io.EOF,
// even if a Write met that failure first.
func KeepFailure(conn net.Conn) net.Conn { return &watched{Conn: conn} }

func (w *watched) NetConn() net.Conn { return w.Conn }

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if err != io.EOF {
		return n, err
	}
	if isDisconnected(Socket(w.Conn)) {
		// A Write may have the error and be about to keep it. None can block now.
		w.writes.Lock()
		defer w.writes.Unlock()
	}
	return n, w.failureOr(err)
}

func (w *watched) Write(p []byte) (int, error) {
	w.writes.RLock()
	defer w.writes.RUnlock()
	if w.timer != nil && w.checking.CompareAndSwap(false, true) {
		w.checkLater()
	}
	n, err := w.Conn.Write(p)
	if err == nil {
		return n, nil
	}
	// EPIPE says only that the connection had ended, perhaps in good order.
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errno != syscall.EPIPE {
		w.fail(err)
	}
	return n, w.failureOr(err)
}

func (w *watched) fail(err error) { w.failure.CompareAndSwap(nil, &err) }

func (w *watched) failureOr(err error) error {
	if failure := w.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

// watchPeer has each Write start the checks on the peer, unless they are running.
func (w *watched) watchPeer(timeout time.Duration) {
	w.peerTimeout = timeout
	w.timer = time.AfterFunc(time.Hour, w.checkPeer)
	w.timer.Stop()
}

func (w *watched) checkLater() {
	const checksPerTimeout = 16
	// The timer keeps a closed connection in memory until the next check.
	const longestPause = 2 * time.Second
	w.timer.Reset(min(max(w.peerTimeout/checksPerTimeout, time.Millisecond), longestPause))
}

// checkPeer runs now and then, for as long as bytes wait for the peer.
func (w *watched) checkPeer() {
	socket := Socket(w.Conn)
	if hasVanished(socket, w.peerTimeout) {
		w.fail(syscall.ETIMEDOUT)
		disconnect(socket)
		return
	}
	if w.writes.TryLock() {
		defer w.writes.Unlock()
		if n, _ := unacknowledged(socket); n == 0 || isDisconnected(socket) {
			w.checking.Store(false)
			return
		}
	}
	w.checkLater()
}
