package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/protocol"
)

// Reasons for a session to end, for [errors.Is]. The others are those of package
// link, such as [io.EOF] when the peer closed the connection.
var (
	// ErrClosed means that this end called [Session.Quit] or [Session.Close].
	ErrClosed = errors.New("session: closed")
	// ErrQuit means that the peer sent MSG_QUIT. If a server said why, the error
	// also wraps a [*Refusal].
	ErrQuit = errors.New("session: the peer quit")
	// ErrShutdown means that the server is draining, or has shut down.
	ErrShutdown = errors.New("session: the server is shutting down")
	// ErrTimeout means that a login, or the answer to a ping, query or call, didn't come in time.
	ErrTimeout = errors.New("session: timed out")
	// ErrLimit means that one of the [Limits] was reached.
	ErrLimit = errors.New("session: over a limit")
	// ErrDistrusted means that the peer's [Trust] ran out.
	ErrDistrusted = errors.New("session: the peer is not trusted")
	// ErrVersion means that the peer's version is below this end's MinVersion.
	ErrVersion = errors.New("session: the peer is too old")
	// ErrPanic means that a handler, or the check of a login, panicked.
	ErrPanic = errors.New("session: panic")
	// ErrSeatLost means that a session couldn't [Resume]: it was away for too long, more
	// was missed than a buffer holds, or the server has restarted. Messages may have been
	// lost, and the player starts afresh.
	ErrSeatLost = errors.New("session: the seat is lost")
	// ErrReplaced means that the player logged in again, under [ReplaceFirst].
	ErrReplaced = errors.New("session: replaced by a second login")
)

var (
	// ErrUnsupported is the error for sending a type code above 18, or MSG_QUERY,
	// to a peer that has given no version. Nothing is sent, and the session goes on.
	ErrUnsupported = errors.New("session: the original DuskZ can't take this")
	// ErrDeclined means that the client declined a query.
	ErrDeclined = errors.New("session: the query was declined")
	// ErrAnswer means an answer that is missing, wasn't asked for, or is not among the options.
	ErrAnswer = errors.New("session: bad answer")
	// ErrRejected means that the server gave a [Call] to no handler, so it has had no effect.
	ErrRejected = errors.New("session: the call was rejected")
	// ErrRedirect means a [Redirect] that the client won't follow: it follows none, or
	// has followed too many, or would go from an encrypted link to a clear one.
	ErrRedirect = errors.New("session: the redirect isn't followed")
)

// A Refusal is a server's "no" to a login, or its reason for ending a session. A
// [ServerOptions.Login] returns one, and the client gets the same as its error.
type Refusal struct {
	// Result is AUTH_LOGIN_FAILED, _EXISTS or _INCOMPLETE. Zero is sent as the first.
	Result protocol.AuthLogin
	// Reason is for the player to read.
	Reason string
	// Questions are what an incomplete login must answer. See [Login.Ask].
	Questions []Question
	// RetryAfter, unless it is zero, says that the same login may succeed after
	// this long. Such a refusal doesn't count as a failed login.
	RetryAfter time.Duration

	redirect *Redirect // where the client should go instead
	ended    bool      // it answers a resume, with the reason that the session ended
}

// Refuse returns the [*Refusal] for wrong credentials.
func Refuse(reason string) error {
	return &Refusal{Result: protocol.AUTH_LOGIN_FAILED, Reason: reason}
}

// Error quotes the reason, since it is the peer's text.
func (r *Refusal) Error() string { return fmt.Sprintf("session: refused: %q", r.Reason) }

// temporaryRefusal returns the refusal for a condition that will pass.
func temporaryRefusal(reason string, wait time.Duration) *Refusal {
	return &Refusal{Result: protocol.AUTH_LOGIN_FAILED, Reason: reason, RetryAfter: wait}
}

// A quitError is [ErrQuit] with the server's reason.
type quitError struct{ why *Refusal }

func (e quitError) Error() string   { return fmt.Sprintf("%v: %q", ErrQuit, e.why.Reason) }
func (e quitError) Unwrap() []error { return []error{ErrQuit, e.why} }
