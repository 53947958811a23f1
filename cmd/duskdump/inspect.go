package main

import (
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

// inspectFlags are those of every command that reads traffic.
type inspectFlags struct {
	protocolFlags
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
	file    string // the prefix of reports

	check          bool
	unknown        map[string]bool // the paths that have been reported
	lost, violated bool
}

func (f *inspectFlags) inspector(session *command.Session) (*inspector, error) {
	s, limits, err := f.load()
	if err != nil {
		return nil, err
	} else if f.Check && s == nil {
		return nil, command.WrongCall("--check needs a schema")
	}
	filter, err := f.filter(s)
	return &inspector{
		session: session,
		options: capture.Options{Schema: s, Limits: limits},
		filter:  filter,
		hint:    schemaHint{session: session, schema: s, settled: f.Schema != ""},
		check:   f.Check,
		unknown: map[string]bool{},
	}, err
}

func (in *inspector) handle(e capture.Event) error {
	if !in.filter.keepsAll {
		keep, err := in.filter.apply(&e)
		if !keep {
			return err
		}
	}
	if e.Note != "" {
		in.session.Warn("%s%s", in.file, withFlagHints(e.Note))
		in.lost = in.lost || e.Loss
		return nil
	}
	err := in.use(e)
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
	unknown, err := in.options.Schema.Validate(e.Message, e.Origin.From)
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
	if err == nil && (in.lost || in.violated) {
		return command.ErrReported
	}
	return err
}
