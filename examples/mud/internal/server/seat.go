package server

import (
	"errors"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// A seat is one player's place at the server, and the [rules.Client] for them. It
// gathers what the rules send as mail, and holds that back while a save is under way.
type seat struct {
	srv     *Server
	session *session.Session // nil once the player has left
	player  *rules.Player
	account store.Account

	mail     []letter
	due      time.Duration // for the mail, if there is any
	saving   int
	nextSave time.Duration
	asking   bool

	nextWarning time.Duration
}

// A letter is a message, or else something to do in its turn among them.
type letter struct {
	message dusk.Message
	act     func()
}

// A posting says when a seat's mail is due.
type posting struct {
	seat *seat
	due  time.Duration
}

// command passes a line to the rules, and sends what came of it.
func (s *seat) command(line string) {
	// The original client sends a step each time that a held key repeats. Queued, those
	// would walk on long after the key was let go, and in the end pass for a speed hack.
	if s.session.Version() == 0 && s.player.Overruns(line) {
		return
	}
	s.srv.game.Command(s.player, line)
	s.deliver()
}

func (s *seat) Send(m dusk.Message) {
	if m.Name() == protocol.MSG_CHAT && s.session.Version() == 0 {
		// The original client uses a line of chat as a format string.
		if line, _ := rules.Phrases.Expand(m).Text(); strings.Contains(line, "%") {
			m = dusk.String(protocol.MSG_CHAT, strings.ReplaceAll(line, "%", "%%"))
		}
	}
	s.post(letter{message: m})
}

func (s *seat) SendAtomic(messages ...dusk.Message) {
	if s.session.Has(dialect.FEATURE_ATOMIC) {
		s.Send(dusk.List(dialect.MSG_ATOMIC, messages...))
		return
	}
	for _, m := range messages {
		s.Send(m)
	}
}

func (s *seat) Receipt() {
	if s.session.Has(dialect.FEATURE_RECEIPTS) {
		s.Send(dialect.MsgReceipt{}.Encode())
	}
}

func (s *seat) Ask(prompt string, options []string, answered func(string)) bool {
	if s.session.Version() == 0 || s.asking {
		return false
	}
	s.asking = true
	query := session.Query{Questions: []session.Question{{Name: dialect.PLAY_QUESTION_CHARACTER, Prompt: prompt, Options: options}}}
	s.post(letter{act: func() {
		err := s.session.Ask(query, func(answers session.Answers, err error) {
			s.asking = false
			if err == nil && s.session != nil {
				answered(answers[dialect.PLAY_QUESTION_CHARACTER])
				s.deliver()
			}
		})
		s.asking = err == nil
	}})
	return true
}

// Suspect warns first, since the call that uses up the session's trust also ends it.
func (s *seat) Suspect(why string) {
	const warnEvery = 5 * time.Second
	if s.srv.now >= s.nextWarning {
		s.nextWarning = s.srv.now + warnEvery
		tellOriginal(s.session, "You are about to be disconnected: "+why+".")
	}
	s.session.Suspect(2, why)
}

// tellOriginal gives the original client the reason for a disconnection, as chat that
// skips the mail. Package session tells other clients, in a message that this one can't take.
func tellOriginal(s *session.Session, reason string) {
	if s.Version() == 0 {
		s.Send(dusk.String(protocol.MSG_CHAT, reason)) // fails only if the client has already gone
	}
}

func (s *seat) Quit() { s.post(letter{act: func() { s.session.Quit("") }}) }

func (s *seat) Save(c rules.Character) {
	held := s.mail
	s.mail = nil
	s.saving++
	s.srv.save(s, c, func() {
		s.saving--
		s.send(held)
		s.deliver()
	})
}

func (s *seat) post(l letter) {
	if len(s.mail) == 0 {
		s.due = s.srv.now + s.srv.batchDelay()
		s.srv.posted = append(s.srv.posted, posting{s, s.due})
	}
	s.mail = append(s.mail, l)
}

// deliver sends the mail now, unless it has to follow a save.
func (s *seat) deliver() {
	if s.saving == 0 {
		s.send(s.mail)
		clear(s.mail)
		s.mail = s.mail[:0]
	}
}

func (s *seat) send(letters []letter) {
	if s.session == nil {
		return
	}
	for _, l := range letters {
		if l.act != nil {
			l.act()
		} else if err := s.session.Send(l.message); err != nil && !errors.Is(err, link.ErrClosed) {
			s.srv.options.Logger.Error("the rules made a bad message", "player", s.session.Player(), "error", err)
		}
	}
}

// batchDelay is how long messages about other players are held, to be sent together.
// It grows with the number of players: in a crowd it turns dozens of socket writes into
// one, and among a few it is too short to notice. The answer to a command doesn't wait.
func (srv *Server) batchDelay() time.Duration {
	const perPlayer, longest = 250 * time.Microsecond, 250 * time.Millisecond
	return min(time.Duration(len(srv.seats))*perPlayer, longest)
}

// deliverDue sends the mail that has waited long enough.
func (srv *Server) deliverDue() {
	for len(srv.posted) > 0 && srv.posted[0].due <= srv.now {
		if p := srv.posted[0]; p.seat.due == p.due {
			p.seat.deliver()
		}
		srv.posted = srv.posted[1:]
	}
}
