package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/bits"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link"
)

// Over all its sessions, a server logs the first eventBurst events of a kind in each
// eventPeriod, and after those only the ones that are worthLogging.
const (
	eventBurst  = 16
	eventPeriod = time.Minute
)

// worthLogging picks the 1st, 2nd, 4th, 8th … of a kind, so that no peer can fill a log.
func worthLogging(count uint64) bool { return bits.OnesCount64(count) == 1 }

// An eventKind keeps strangers apart from players, so that a crowd at the door hides
// nothing that happens in the game.
type eventKind struct {
	text     string
	loggedIn bool
}

// eventCounts are a server's events in the present period. The zero value is ready.
type eventCounts struct {
	mu     sync.Mutex
	since  time.Time
	counts map[eventKind]uint64
}

// add counts an event, and returns how many of its kind the period has had.
func (e *eventCounts) add(kind eventKind) uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.counts == nil || time.Since(e.since) >= eventPeriod {
		e.since = time.Now()
		e.counts = make(map[eventKind]uint64)
	}
	e.counts[kind]++
	return e.counts[kind]
}

// log logs an event, unless the server has had too many of its kind. It reports whether it did.
func (s *Session) log(level slog.Level, text string, attrs ...slog.Attr) bool {
	if !s.logs(level) {
		return false
	}
	if s.server != nil && level > slog.LevelDebug {
		switch recent := s.server.events.add(eventKind{text, s.LoggedIn()}); {
		case recent <= eventBurst:
		case worthLogging(recent):
			attrs = append(attrs, slog.Uint64("recent", recent))
		default:
			return false
		}
	}
	s.logAlways(level, text, attrs...)
	return true
}

// logAlways is for a player's coming and going, of which the log is the record.
func (s *Session) logAlways(level slog.Level, text string, attrs ...slog.Attr) {
	if !s.logs(level) {
		return
	}
	who := []slog.Attr{slog.Uint64("session", s.serial)}
	if remote := s.Link().RemoteAddr(); remote.IsValid() {
		who = append(who, slog.String("remote", remote.String()))
	}
	if p := s.peer.Load(); p.loggedIn {
		who = append(who, playerAttr(p.player))
	}
	s.logger.LogAttrs(context.Background(), level, text, append(who, attrs...)...)
}

// playerAttr cuts a name short, since a peer may choose it and must not fill the log.
func playerAttr(name string) slog.Attr { return slog.String("player", fmt.Sprintf("%.64s", name)) }

func (s *Session) logs(level slog.Level) bool { return s.logger.Enabled(context.Background(), level) }

func (s *Session) logEnd() {
	err := s.Err()
	reason := slog.String("reason", err.Error())
	_, redirected := errors.AsType[*Redirect](err)
	orderly := redirected || isAny(err, io.EOF, ErrQuit, ErrClosed, ErrShutdown, ErrReplaced, link.ErrClosed)
	warned := false
	if !orderly {
		warned = s.logDrop(reason)
	}
	switch {
	case warned:
	case s.LoggedIn():
		s.logAlways(s.routineLevel(), "left", reason)
	case orderly:
		s.log(s.routineLevel(), "left", reason)
	}
}

func (s *Session) logDrop(reason slog.Attr) (logged bool) {
	attrs := []slog.Attr{reason}
	if s.server != nil && s.LoggedIn() || s.logs(slog.LevelDebug) {
		attrs = append(attrs, slog.Any("history", lazyHistory{s}))
	}
	return s.log(slog.LevelWarn, "dropped", attrs...)
}

// A lazyHistory is turned into text only if it is logged.
type lazyHistory struct{ session *Session }

func (h lazyHistory) LogValue() slog.Value { return slog.AnyValue(h.session.historyLines()) }

// routineLevel is for what is news on a server, and known already to a client.
func (s *Session) routineLevel() slog.Level {
	if s.server == nil {
		return slog.LevelDebug
	}
	return slog.LevelInfo
}
