package main

import (
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

// inspectFlags are those of every command that reads traffic.
type inspectFlags struct {
	protocolFlags
	dictionaryFlag
	filterFlags
	Check bool `help:"Hold each message against the schema, and exit with 1 on a violation."`
}

// An inspector filters events, reports notes and violations, and hands on the messages.
type inspector struct {
	session *command.Session
	options capture.Options
	filter  filter
	hint    schemaHint
	use     func(capture.Event) error
	skip    func(capture.Event) // is given what the filters leave out
	file    string              // the prefix of reports

	opener   named.Opener
	opensAll bool // even what is left out, since replication's later values depend on it
	opened   named.Message
	isOpened bool

	check          bool
	unknown        map[string]bool // the paths that have been reported
	lost, violated bool
}

// inspector returns an inspector whose filters see no secret.
func (f *inspectFlags) inspector(session *command.Session) (*inspector, error) {
	return f.revealingInspector(session, false)
}

func (f *inspectFlags) revealingInspector(session *command.Session, reveal bool) (*inspector, error) {
	s, limits, err := f.load()
	if err != nil {
		return nil, err
	} else if f.Check && s == nil {
		return nil, command.WrongCall("--check needs a schema")
	}
	dictionary, err := f.loadDictionary()
	if err != nil {
		return nil, err
	}
	in := &inspector{
		session: session,
		options: capture.Options{Schema: s, Limits: limits, Dictionary: dictionary},
		hint:    schemaHint{session: session, schema: s, settled: f.Schema != ""},
		skip:    func(capture.Event) {},
		opener:  named.Opener{Schema: s, Reveal: reveal},
		check:   f.Check,
		unknown: map[string]bool{},
	}
	in.filter, err = f.filter(&in.opener)
	in.opensAll = !in.filter.query.KeepsAll()
	return in, err
}

// open returns the message of the event that is being handled, opened.
func (in *inspector) open(e *capture.Event) named.Message {
	if !in.isOpened {
		in.opened = in.opener.Open(e.Message, e.Origin.From, e.Origin.Conn)
		in.isOpened = true
	}
	return in.opened
}

// keeps applies the filters to e.
func (in *inspector) keeps(e *capture.Event) (bool, error) {
	if e.Note == "" {
		in.filter.players.Observe(e.Message, e.Origin)
		in.opener.LearnLogin(e.Message, e.Origin.From, e.Origin.Conn)
	}
	keep := true
	var err error
	if !in.filter.keepsAll {
		keep, err = in.filter.apply(e)
	}
	in.isOpened = false
	if in.opensAll && e.Note == "" {
		opened := in.open(e)
		keep = keep && in.filter.query.Keeps(opened)
	}
	return keep, err
}

func (in *inspector) handle(e capture.Event) error {
	keep, err := in.keeps(&e)
	if !keep {
		in.skip(e)
		return err
	}
	if e.Note != "" {
		in.session.Warn("%s%s", in.file, withFlagHints(e.Note))
		in.lost = in.lost || e.Loss
		return nil
	}
	err = in.use(e)
	if trained.IsContainer(e.Message.Type()) {
		return err // it is closed, as a note says, and can't be judged
	}
	if !in.hint.settled {
		in.hint.observe(e.Message)
	}
	if in.check {
		in.validate(e)
	}
	return err
}

func (in *inspector) validate(e capture.Event) {
	const mostUnknown = 100
	place := func() string {
		if o := e.Origin; o.Conn > 0 {
			return fmt.Sprintf("%sconn %d, from %v, at %s: ", in.file, o.Conn, o.From, o.Time.Format("15:04:05.000"))
		}
		return in.file
	}
	m, err := in.opener.ExpandPhrases(e.Message, e.Origin.Conn)
	if errors.Is(err, named.ErrNoPhrases) {
		return // it can't be judged
	}
	unknown, err := in.options.Schema.Validate(m, e.Origin.From)
	if cause, ok := errors.AsType[*dusk.Error](err); ok {
		inStream := *cause
		inStream.Offset = e.Origin.Offset + min(max(cause.Offset, 0), int64(e.Size))
		in.session.Warn("%s%s", place(), dump.Explain(&inStream, dump.Fragment{}, dump.Options{Schema: in.options.Schema}))
	}
	in.violated = in.violated || err != nil
	for _, path := range unknown {
		if key := path.String(); !in.unknown[key] && len(in.unknown) < mostUnknown {
			in.unknown[key] = true
			in.session.Warn("%sbyte %d: the schema has no %s, which peers skip; that is no violation", place(), e.Origin.Offset, key)
		}
	}
}

// finish returns the command's result, given that of its reading.
func (in *inspector) finish(err error) error {
	in.hint.settle()
	if warning := in.filter.missingPlayer(); warning != "" && !command.IsWrongCall(err) {
		in.session.Warn("%s", warning)
	}
	if err == nil && (in.lost || in.violated) {
		return command.ErrReported
	}
	return err
}
