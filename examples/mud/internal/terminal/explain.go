package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// isCleanQuit reports whether a session ended as it does after "quit".
func isCleanQuit(err error) bool {
	_, kicked := errors.AsType[*session.Refusal](err)
	return errors.Is(err, session.ErrClosed) || errors.Is(err, session.ErrQuit) && !kicked
}

// explain says why a login failed or a session ended, in words that are safe to print.
func explain(err error) string {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		return cmp.Or(dialect.Visible(refusal.Reason), "The server refused, and gave no reason.")
	}
	if dial, ok := errors.AsType[*client.DialError](err); ok {
		return dialect.Visible(explainDial(dial.Err))
	}
	_, broken := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.EOF):
		return "The server has closed the connection."
	case errors.Is(err, session.ErrTimeout):
		return "The server has stopped answering."
	case broken:
		return "The connection was lost."
	}
	return dialect.Visible(err.Error())
}

func explainDial(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Sprintf("Can't find %s. Check the address.", lookup.Name)
	}
	failure, ok := errors.AsType[*net.OpError](err)
	if ok && failure.Op == "dial" && failure.Addr != nil {
		return fmt.Sprintf("No server answers at %s. Is it running?", failure.Addr)
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return "No server answered in time. Is it running?"
	}
	// What is left, such as a bad URL or certificate, is best told by its own words.
	return fmt.Sprintf("Can't connect: %v", cmp.Or(errors.Unwrap(err), err))
}
