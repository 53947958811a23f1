package main

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// filterFlags choose messages.
type filterFlags struct {
	Conn   *int      `group:"Filters:" placeholder:"N" help:"One connection: 1, 2, … in order of appearance."`
	From   *string   `group:"Filters:" enum:"client,server" placeholder:"client|server" help:"One direction. Of a bare stream, it says who sent it."`
	Only   []string  `group:"Filters:" placeholder:"NAME" help:"Messages of these names: MSG_CHAT, chat or 7."`
	Entity *entityID `group:"Filters:" placeholder:"ID" help:"Messages that carry this entity id, at any depth."`
	Since  string    `group:"Filters:" placeholder:"TIME" help:"From this time on: 10:42:07, 2026-03-01T10:42:07Z, or 90s after the first message."`
	Until  string    `group:"Filters:" placeholder:"TIME" help:"Up to this time."`
}

// An entityID may be negative, which kong would take for a flag.
type entityID int64

func (id *entityID) Decode(ctx *kong.DecodeContext) error {
	n, err := strconv.ParseInt(strings.TrimPrefix(ctx.Scan.Pop().String(), "@"), 10, 64)
	if err != nil {
		return errors.New("want an id, such as 195 or -1")
	}
	*id = entityID(n)
	return nil
}

// A filter is a [capture.Filter] whose times may depend on the first message.
type filter struct {
	capture.Filter
	since, until func(first time.Time) time.Time
	started      bool
	keepsAll     bool // no flag is set, so apply needn't be called
}

func (f *filterFlags) filter(s *schema.Schema) (result filter, err error) {
	result.keepsAll = reflect.ValueOf(*f).IsZero()
	result.Entity = (*int64)(f.Entity)
	if f.Conn != nil {
		result.Conn = *f.Conn
		if result.Conn < 1 {
			return result, command.WrongCall("--conn counts from 1")
		}
	}
	if f.From != nil {
		result.From = map[string]schema.Direction{"client": schema.FromClient, "server": schema.FromServer}[*f.From]
	}
	for _, word := range f.Only {
		name, err := parseName(strings.TrimSpace(word), s)
		if err != nil {
			return result, err
		}
		result.Names = append(result.Names, name)
	}
	if result.since, err = parseTime("--since", f.Since); err == nil {
		result.until, err = parseTime("--until", f.Until)
	}
	return result, err
}

func parseName(word string, s *schema.Schema) (dusk.Name, error) {
	number := word[strings.LastIndex(word, "=")+1:] // MSG_CHAT=7, as it is printed
	if n, err := strconv.ParseUint(number, 10, 8); err == nil {
		return dusk.Name(n), nil
	}
	if n, ok := s.Lookup("MSG_" + strings.TrimPrefix(strings.ToUpper(word), "MSG_")); ok && 0 <= n && n <= math.MaxUint8 {
		return dusk.Name(n), nil
	}
	return 0, command.WrongCall("--only: %q is neither a message of the schema nor a number from 0 to 255", word)
}

func parseTime(flag, text string) (func(first time.Time) time.Time, error) {
	if text == "" {
		return func(time.Time) time.Time { return time.Time{} }, nil
	}
	if after, err := time.ParseDuration(text); err == nil && after >= 0 {
		return func(first time.Time) time.Time { return first.Add(after) }, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return func(time.Time) time.Time { return t }, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		clock, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		if flag == "--until" && clock.Nanosecond()%1e6 == 0 {
			clock = clock.Add(time.Millisecond - 1) // a dump shows times cut to the millisecond
		}
		return func(first time.Time) time.Time {
			year, month, day := first.Local().Date()
			t := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.Local)
			if first.Sub(t) > 12*time.Hour {
				return t.AddDate(0, 0, 1) // the capture runs past midnight
			}
			return t
		}, nil
	}
	return nil, command.WrongCall("%s: %q is not a time such as 10:42:07, 2026-03-01T10:42:07Z or 90s", flag, text)
}

// apply reports whether e passes. It gives a bare stream the direction that was asked for.
func (f *filter) apply(e *capture.Event) (bool, error) {
	if !f.started && (e.Note == "" || e.Origin.Conn > 0) {
		first := e.Origin.Time
		if first.IsZero() {
			first = time.Unix(0, 0)
		}
		f.started = true
		f.Since, f.Until = f.since(first), f.until(first)
	}
	if e.Note == "" && e.Origin.Conn == 0 && e.Origin.Time.IsZero() {
		if f.Conn != 0 || !f.Since.IsZero() || !f.Until.IsZero() {
			return false, command.WrongCall("a bare stream has no connections or times for --conn, --since and --until")
		}
		e.Origin.From = f.From
	}
	return f.Keeps(*e), nil
}
