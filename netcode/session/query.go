package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// A Query is one or more questions that are asked, and answered, together.
type Query struct {
	Questions []Question
	// Timeout is how long the player has. Zero means [Limits.QueryTimeout].
	Timeout time.Duration
	// ID tells a client which query this is. [Session.Ask] picks it.
	ID int64
}

// queries are those that a server's session has asked.
type queries struct {
	last int64
	open map[int64]*openQuery
}

type openQuery struct {
	questions []Question
	timer     *time.Timer
	done      func(Answers, error)
}

// Ask sends a query to the client, and returns at once. Unless it returns an
// error, the loop calls done exactly once, before the session's leave: with a good
// answer to every question, or with [ErrDeclined], [ErrTimeout], [ErrAnswer] or
// [Session.Err]. A bad answer also costs trust.
//
// Ask fails with [ErrUnsupported] for the original client, and with [ErrLimit] if
// too many queries are open. It keeps q's questions: don't change them.
func (s *Session) Ask(q Query, done func(Answers, error)) error {
	switch {
	case s.server == nil || !s.LoggedIn():
		return errors.New("session: only a server asks, and only after login")
	case len(q.Questions) == 0:
		return errors.New("session: the query has no questions")
	}
	setDefault(&q.Timeout, s.limits.QueryTimeout)
	m := encodeQuestions(protocol.MSG_QUERY, q.Questions, q.Timeout)
	if err := m.Err(); err != nil {
		return err
	}
	id, err := s.openQuery(q, done)
	if err != nil {
		return err
	}
	if err := s.Send(m.For(id)); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.queries.take(id) != nil { // otherwise done is on its way
			return err
		}
	}
	return nil
}

func (s *Session) openQuery(q Query, done func(Answers, error)) (id int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Err(); err != nil {
		return 0, err
	}
	if len(s.queries.open) >= s.limits.Queries {
		return 0, fmt.Errorf("%w: %d queries are open", ErrLimit, len(s.queries.open))
	}
	if s.queries.open == nil {
		s.queries.open = make(map[int64]*openQuery)
	}
	s.queries.last++
	id = s.queries.last
	s.queries.open[id] = &openQuery{questions: q.Questions, done: done, timer: time.AfterFunc(q.Timeout, func() {
		s.finishQuery(id, nil, fmt.Errorf("%w: no answer to a query within %v", ErrTimeout, q.Timeout))
	})}
	return id, nil
}

func (qs *queries) take(id int64) *openQuery {
	q := qs.open[id]
	if q != nil {
		q.timer.Stop()
		delete(qs.open, id)
	}
	return q
}

// finishQuery gives a query's outcome to the loop, if it is still open.
func (s *Session) finishQuery(id int64, answers Answers, err error) {
	s.mu.Lock()
	defer s.mu.Unlock() // held over the post, which must come before the leave
	if q := s.queries.take(id); q != nil {
		s.loop.post(event{session: s, run: func() {
			if err == nil && s.discarding.Load() {
				answers, err = nil, s.Err()
			}
			q.done(answers, err)
		}})
	}
}

func (s *Session) failQueries(err error) {
	s.mu.Lock()
	ids := slices.Sorted(maps.Keys(s.queries.open))
	s.mu.Unlock()
	for _, id := range ids {
		s.finishQuery(id, nil, err)
	}
}

func (s *Session) receiveAnswers(m dusk.Message) {
	id, _ := m.EntityID()
	s.mu.Lock()
	q := s.queries.open[id]
	asked := 0 < id && id <= s.queries.last
	s.mu.Unlock()

	switch answers := parseAnswers(m.Get(protocol.FIELD_REPLY_ANSWERS), m.Get(protocol.FIELD_REPLY_SECRETS)); {
	case !asked:
		s.invalid(fmt.Errorf("%w: no such query was asked", ErrAnswer))
	case q == nil: // an honest answer may cross its deadline
	case len(answers) == 0:
		s.finishQuery(id, nil, ErrDeclined)
	default:
		if err := answers.match(q.questions); err != nil {
			s.finishQuery(id, nil, err)
			s.invalid(err)
			return
		}
		s.finishQuery(id, answers, nil)
	}
}

// dispatchQuery runs on a client's loop.
func (s *Session) dispatchQuery(m dusk.Message) {
	var q Query
	q.ID, _ = m.EntityID()
	q.Questions, q.Timeout = parseQuestions(m)
	if _, _, onQuery := s.loop.callbacks(); onQuery != nil {
		onQuery(s, q)
		return
	}
	s.Decline(q)
}

// Answer sends a client's answers to a query from [Loop.OnQuery]. If the server
// would refuse them, it sends nothing and returns [ErrAnswer].
func (s *Session) Answer(q Query, answers Answers) error {
	if err := answers.match(q.Questions); err != nil {
		return err
	}
	open, hidden := Answers{}, Answers{}
	answers.sortInto(open, hidden, q.Questions)
	fields := hidden.appendTo(open.appendTo(nil, protocol.FIELD_REPLY_ANSWERS), protocol.FIELD_REPLY_SECRETS)
	return s.Send(dusk.List(protocol.MSG_QUERY, fields...).For(q.ID))
}

// Decline tells the server that a query will get no answer.
func (s *Session) Decline(q Query) error { return s.Send(dusk.List(protocol.MSG_QUERY).For(q.ID)) }
