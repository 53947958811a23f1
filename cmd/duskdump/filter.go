package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/spelling"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/inspect/query"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// filterFlags choose messages.
type filterFlags struct {
	Conn   []int     `group:"Filters:" placeholder:"N" help:"These connections: 1, 2, … in order of appearance."`
	Player *string   `group:"Filters:" placeholder:"NAME" help:"The connections on which this player logged in."`
	From   *string   `group:"Filters:" enum:"client,server" placeholder:"client|server" help:"One direction. Of a bare stream, it says who sent it."`
	Only   []string  `group:"Filters:" placeholder:"NAME" help:"Messages of these names, and those that carry one: MSG_CHAT, chat or 7."`
	Except []string  `group:"Filters:" placeholder:"NAME" help:"All but these messages, and those that carry nothing else."`
	Where  []string  `group:"Filters:" sep:"none" placeholder:"CONDITION" help:"Messages with such a value, as in 'info_player.hp<10'. The operators are = != < <= > >= and ~ (contains). If repeated, all must hold."`
	Entity *entityID `group:"Filters:" placeholder:"ID" help:"Messages that carry this entity id, at any depth or in replication."`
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

// A filter is a [capture.Filter] whose times may depend on the first message, with a
// choice of connections, and a query on what messages hold.
type filter struct {
	capture.Filter
	since, until func(first time.Time) time.Time
	started      bool
	keepsAll     bool // no flag is set, so apply needn't be called

	conns     []int
	player    *string
	players   query.Players
	sawPlayer bool
	query     query.Query
}

func (f *filterFlags) filter(opener *named.Opener) (result filter, err error) {
	result.keepsAll = reflect.ValueOf(*f).IsZero()
	result.conns = f.Conn
	if f.Conn != nil && (len(f.Conn) == 0 || slices.Min(f.Conn) < 1) {
		return result, command.WrongCall("--conn counts from 1")
	}
	result.player = f.Player
	result.players.Schema = opener.Schema
	if f.Player != nil && *f.Player == "" {
		return result, command.WrongCall("--player wants a name")
	}
	if f.From != nil {
		result.From = map[string]schema.Direction{"client": schema.FromClient, "server": schema.FromServer}[*f.From]
	}
	if result.query, err = f.query(opener); err != nil {
		return result, err
	}
	if result.since, err = parseTime("--since", f.Since); err == nil {
		result.until, err = parseTime("--until", f.Until)
	}
	return result, err
}

func (f *filterFlags) query(opener *named.Opener) (q query.Query, err error) {
	q.Entity = (*int64)(f.Entity)
	if q.Only, err = parseNames("--only", f.Only, opener.Schema); err != nil {
		return q, err
	}
	if q.Except, err = parseNames("--except", f.Except, opener.Schema); err != nil {
		return q, err
	}
	for _, text := range f.Where {
		condition, err := query.ParseCondition(text, opener)
		if errors.Is(err, query.ErrSecret) {
			return q, command.WrongCall("--where: %v; --reveal lets it be compared", err)
		} else if err != nil {
			return q, command.WrongCall("--where: %v", err)
		}
		q.Where = append(q.Where, condition)
	}
	return q, nil
}

func parseNames(flag string, words []string, s *schema.Schema) (names []dusk.Name, err error) {
	for _, word := range words {
		name, err := query.ParseName(strings.TrimSpace(word), s)
		if err != nil {
			return nil, command.WrongCall("%s: %v", flag, err)
		}
		names = append(names, name)
	}
	return names, nil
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

// apply reports whether e's connection, direction and time pass. It gives a bare stream the direction that was asked for.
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
		if f.conns != nil || !f.Since.IsZero() || !f.Until.IsZero() {
			return false, command.WrongCall("a bare stream has no connections or times for --conn, --since and --until")
		}
		e.Origin.From = f.From
	}
	if e.Note != "" && e.Origin.Conn == 0 {
		return true, nil
	}
	isPlayers := f.player == nil || strings.EqualFold(f.players.On(e.Origin), *f.player)
	f.sawPlayer = f.sawPlayer || isPlayers
	return isPlayers && (f.conns == nil || slices.Contains(f.conns, e.Origin.Conn)) && f.Keeps(*e), nil
}

// missingPlayer returns a warning if the player who was asked for never logged in.
func (f *filter) missingPlayer() string {
	if f.player == nil || f.sawPlayer {
		return ""
	}
	if meant := spelling.Closest(*f.player, f.players.Names()); meant != "" {
		return fmt.Sprintf("found no login of %q; did you mean %q?", *f.player, meant)
	}
	return fmt.Sprintf("found no login of %q; duskdump conns lists the players", *f.player)
}
