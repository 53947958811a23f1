package session

import (
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// firstFreeField is the lowest name for an application's fields in a login, its
// reply or a question. Those below are kept for the session protocol.
const firstFreeField = 32

// A Question is one thing that a server asks a player, at login or during play.
type Question struct {
	// Name tells the question from the others that are asked with it. It is below 254.
	Name   dusk.Name
	Prompt string
	// Options are the answers to choose from. Without any, the answer is free text.
	Options []string
	// Hidden says not to show the answer, as it is typed or in a log.
	Hidden bool
	// Fields are the application's own, with names from 32 up.
	Fields []dusk.Message
}

// Accepts reports whether an answer is among the options, or there are none. A client
// asks its player again until it is.
func (q Question) Accepts(answer string) bool {
	return len(q.Options) == 0 || slices.Contains(q.Options, answer)
}

// Answers holds an answer under the Name of each [Question].
type Answers map[dusk.Name]string

// Format prints the names for every verb, and no answer, since any may be hidden.
func (a Answers) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "answers to %d", slices.Sorted(maps.Keys(a)))
}

// LogValue logs what Format prints.
func (a Answers) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(a)) }

func (q Question) check(answers Answers) error {
	switch answer, ok := answers[q.Name]; {
	case !ok:
		return fmt.Errorf("%w: question %d has none", ErrAnswer, q.Name)
	case !q.Accepts(answer):
		return fmt.Errorf("%w: question %d takes only one of its options", ErrAnswer, q.Name)
	}
	return nil
}

// pick returns the answers to these questions, if each has a good one.
func (a Answers) pick(questions []Question) (Answers, error) {
	picked := make(Answers, len(questions))
	for _, q := range questions {
		if err := q.check(a); err != nil {
			return nil, err
		}
		picked[q.Name] = a[q.Name]
	}
	return picked, nil
}

// match is pick that also refuses an answer to anything else.
func (a Answers) match(questions []Question) error {
	picked, err := a.pick(questions)
	if err == nil && len(picked) < len(a) {
		return fmt.Errorf("%w: one of them wasn't asked for", ErrAnswer)
	}
	return err
}

// sortInto files the answer to each question by whether that is hidden.
func (a Answers) sortInto(open, hidden Answers, questions []Question) {
	for _, q := range questions {
		to, other := open, hidden
		if q.Hidden {
			to, other = hidden, open
		}
		to[q.Name] = a[q.Name]
		delete(other, q.Name)
	}
}

// appendTo adds the answers to fields as a list, unless there are none.
func (a Answers) appendTo(fields []dusk.Message, name dusk.Name) []dusk.Message {
	if len(a) == 0 {
		return fields
	}
	var list []dusk.Message
	for _, question := range slices.Sorted(maps.Keys(a)) {
		list = append(list, dusk.String(question, a[question]))
	}
	return append(fields, dusk.List(name, list...))
}

// parseAnswers merges lists that have been validated. Where a name repeats, the first wins.
func parseAnswers(lists ...dusk.Message) Answers {
	answers := make(Answers)
	for _, list := range lists {
		for f := range list.Fields() {
			if _, ok := answers[f.Name()]; !ok {
				answers[f.Name()], _ = f.Text()
			}
		}
	}
	return answers
}

// encodeQuestions returns a list of questions. A timeout of zero is left out.
func encodeQuestions(name dusk.Name, questions []Question, timeout time.Duration) dusk.Message {
	var list []dusk.Message
	var taken [256]bool
	for _, q := range questions {
		if q.Name >= protocol.FIELD_REPLY_ANSWERS {
			return dusk.Invalid(fmt.Errorf("a question has a name below %d, not %d", protocol.FIELD_REPLY_ANSWERS, q.Name))
		}
		if taken[q.Name] {
			return dusk.Invalid(fmt.Errorf("two questions have the name %d", q.Name))
		}
		taken[q.Name] = true
		fields := []dusk.Message{dusk.String(protocol.FIELD_QUERY_PROMPT, q.Prompt)}
		if len(q.Options) > 0 {
			fields = append(fields, dusk.Strings(protocol.FIELD_QUERY_OPTIONS, q.Options...))
		}
		if q.Hidden {
			fields = append(fields, dusk.Byte(protocol.FIELD_QUERY_HIDDEN, 1))
		}
		if timeout > 0 {
			fields = append(fields, milliseconds(protocol.FIELD_QUERY_TIMEOUT, timeout))
		}
		list = append(list, dusk.List(q.Name, appendFree(fields, q.Fields)...))
	}
	return dusk.List(name, list...)
}

// parseQuestions reads a list that has been validated.
func parseQuestions(list dusk.Message) (questions []Question, timeout time.Duration) {
	for m := range list.Fields() {
		q := Question{Name: m.Name()}
		q.Prompt, _ = m.Get(protocol.FIELD_QUERY_PROMPT).Text()
		q.Options, _ = m.Get(protocol.FIELD_QUERY_OPTIONS).Strings()
		q.Hidden, _ = dusk.Or(m.Get(protocol.FIELD_QUERY_HIDDEN), false)
		for f := range m.Fields() {
			if f.Name() >= firstFreeField {
				q.Fields = append(q.Fields, f)
			}
		}
		questions = append(questions, q)
		timeout = max(timeout, parseMilliseconds(m.Get(protocol.FIELD_QUERY_TIMEOUT)))
	}
	return questions, timeout
}

// appendFree adds an application's fields. One whose name is not free becomes an error.
func appendFree(fields, free []dusk.Message) []dusk.Message {
	for _, f := range free {
		if f.Name() < firstFreeField {
			f = dusk.Invalid(fmt.Errorf("field %d belongs to the session: use a name from %d up", f.Name(), firstFreeField))
		}
		fields = append(fields, f)
	}
	return fields
}

func milliseconds(name dusk.Name, d time.Duration) dusk.Message {
	return dusk.Int(name, int32(min(max(d.Milliseconds(), 1), math.MaxInt32)))
}

func parseMilliseconds(m dusk.Message) time.Duration {
	count, _ := m.Int()
	return time.Duration(max(count, 0)) * time.Millisecond
}
