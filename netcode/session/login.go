package session

import (
	"fmt"
	"log/slog"
	"net/netip"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// A Login is one MSG_AUTH, for [ServerOptions.Login] to check.
type Login struct {
	Player, Pass string
	// Client is the name of the program, if it gave one.
	Client string
	// Version is the client's, which is 0 for the original DuskZ.
	Version int
	// Features are those that both ends offered.
	Features []string
	// HasAnswers says that the login came with answers, as a new player's does.
	HasAnswers bool
	// Ticket is that of the [Redirect] that brought the client, if one did. Pass is then
	// empty. Anyone can send any ticket, so check it as you would a password.
	Ticket []byte
	// FollowsRedirects says that the check may return a [*Redirect]. A client that
	// doesn't follow them is refused in its place, and told to update.
	FollowsRedirects bool
	// RemoteAddr is the client's address.
	RemoteAddr netip.AddrPort
	// Message is the whole MSG_AUTH, with any fields of the application's own.
	Message dusk.Message

	address *address // nil if it is exempt
}

// A Welcome accepts a login.
type Welcome struct {
	// ID is the player's entity id, which the client is told. A game that has
	// no use for one leaves it 0.
	ID int64
	// Player, unless it is empty, replaces the name that the client gave as the
	// server's [Session.Player]: with a token's owner, say.
	Player string
	// Greeting is the reply's reason. It defaults to "Welcome."
	Greeting string
	// Fields are the application's own, with names from 32 up. The original
	// client isn't sent them.
	Fields []dusk.Message
	// Join, if it is set, runs on the loop just before the [Loop.OnJoin] functions,
	// and can bring the game what the check has loaded. Once a check has succeeded,
	// the join and the leave both run, even if the peer has gone.
	Join func(*Session)
}

// Ask returns the login's answers to some questions. If one is missing or is not
// among its options, the error is a [*Refusal] that asks them all. The check
// returns that, and is called anew when the client has answered.
//
// Answers can be had in no other way, so one that wasn't asked for has no effect.
// The original client can only choose among options: asked for text, it is refused.
func (l *Login) Ask(questions ...Question) (Answers, error) {
	all := parseAnswers(l.Message.Get(protocol.FIELD_AUTH_NEWPLAYER), l.Message.Get(protocol.FIELD_AUTH_SECRETS))
	answers, err := all.pick(questions)
	if err == nil {
		return answers, nil
	}
	if l.Version == 0 && slices.ContainsFunc(questions, func(q Question) bool { return len(q.Options) == 0 }) {
		return nil, Refuse("This client is too old to answer the server's questions.")
	}
	reason := "Please answer the questions."
	if slices.ContainsFunc(questions, func(q Question) bool { _, given := all[q.Name]; return given && q.check(all) != nil }) {
		reason = "Please choose among the options."
	}
	return nil, &Refusal{Result: protocol.AUTH_LOGIN_INCOMPLETE, Reason: reason, Questions: questions}
}

// NewAccount counts an account against [Limits.NewAccounts]. A check calls it just
// before it creates one, and returns the error if there is one.
func (l *Login) NewAccount() error {
	if l.address == nil || l.address.accounts.Allow() {
		return nil
	}
	return temporaryRefusal("Too many new players from your address. Try again later.", max(untilAllowed(l.address.accounts), retrySoon))
}

// Format prints the player and the address for every verb, and no secret.
func (l Login) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "login of %q from %v", l.Player, l.RemoteAddr)
}

// LogValue logs what Format prints.
func (l Login) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(l)) }
