package session

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

// maxTicket leaves a ticket room within the default [Limits.LoginSize].
const maxTicket = 4 << 10

var refusalCantFollow = &Refusal{Reason: "This client can't follow the server to another. Please update."}

// A Redirect sends a client to another server. [ServerOptions.Login] returns a *Redirect
// as its error, and in play there is [Session.Redirect].
type Redirect struct {
	// Address is a URL of [link.Dial], with its pin if it needs one. A client on an
	// encrypted link goes to no clear one.
	Address string
	// Ticket, of up to 4 KiB, is what the next server gets as [Login.Ticket], in place of
	// the password. The client can read and change it, so sign it or make it a random
	// key, and have it expire soon. Logs and dumps don't show it.
	Ticket []byte
}

// Error has the address, and not the ticket.
func (r *Redirect) Error() string { return fmt.Sprintf("session: redirected to %q", r.Address) }

// Format prints what Error does, for every verb.
func (r Redirect) Format(f fmt.State, _ rune) { fmt.Fprint(f, r.Error()) }

// LogValue logs what Format prints.
func (r Redirect) LogValue() slog.Value { return slog.StringValue(r.Error()) }

// refusal returns r as it is sent.
func (r Redirect) refusal() (*Refusal, error) {
	switch {
	case r.Address == "":
		return nil, errors.New("session: a redirect needs an address")
	case len(r.Ticket) > maxTicket:
		return nil, fmt.Errorf("session: a ticket may have %d bytes, not %d", maxTicket, len(r.Ticket))
	}
	r.Ticket = slices.Clone(r.Ticket)
	return &Refusal{Reason: "Please go to another server.", redirect: &r}, nil
}

// FollowsRedirects reports whether a server's client would follow [Session.Redirect].
func (s *Session) FollowsRedirects() bool { return s.peer.Load().redirect }

// Redirect ends a server's session, as [Session.Quit] does, and sends its client on. At
// both ends [Session.Err] then has the *Redirect, and [Redial] follows it.
//
// If the client doesn't follow redirects, the error is [ErrRedirect]. After any error
// the session is as it was.
func (s *Session) Redirect(r Redirect) error {
	if s.server == nil || !s.LoggedIn() {
		return errors.New("session: only a server redirects, and before login by the error of its check")
	}
	if !s.FollowsRedirects() {
		return fmt.Errorf("%w: the client doesn't follow any", ErrRedirect)
	}
	refusal, err := r.refusal()
	if err != nil {
		return err
	}
	s.quit(refusal.redirect, refusal)
	if err := s.Err(); err != error(refusal.redirect) {
		return fmt.Errorf("session: it had ended before the redirect: %w", err)
	}
	return nil
}

// A route is how a client came to a server.
type route struct {
	address    string // empty for a link that the caller made
	redirected bool
	ticket     []byte
	hops       int // redirects in a row
}

// follow returns the route that goes on to r, if a client may take it.
func (from route) follow(r *Redirect, maxHops int) (route, error) {
	switch {
	case from.hops >= maxHops:
		return route{}, fmt.Errorf("%w: more than %d in a row", ErrRedirect, maxHops)
	case isEncrypted(from.address) && !isEncrypted(r.Address):
		return route{}, fmt.Errorf("%w: %q is not encrypted, and this link was", ErrRedirect, r.Address)
	}
	return route{address: r.Address, redirected: true, ticket: r.Ticket, hops: from.hops + 1}, nil
}

func isEncrypted(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && slices.Contains([]string{"tls", "wss", "quic"}, strings.ToLower(scheme))
}
