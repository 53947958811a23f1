package stats

import (
	"encoding/json"
	"io"
	"strconv"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/table"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Print writes t as one JSON object if options.Format is [dump.JSON], and
// otherwise as a table with bars. It heeds Schema and Color too.
func (t *Table) Print(dst io.Writer, options dump.Options) error {
	if options.Format == dump.JSON {
		return json.NewEncoder(dst).Encode(t.report(options.Schema))
	}
	rows := t.Rows()
	sum := total(rows)
	cells := func(name, from string, row Row) []string {
		return []string{name, from, strconv.FormatInt(row.Count, 10), strconv.FormatInt(row.Bytes, 10), table.Percent(row.Repeated, row.Bytes), table.Percent(row.Bytes, sum.Bytes)}
	}
	out := table.Table{
		Heading: []string{"message", "from", "count", "bytes", "repeats", "share"},
		Numeric: []string{"count", "bytes", "repeats", "share"},
		Total:   cells("total", "", sum),
		Color:   options.Color,
	}
	for _, row := range rows {
		name := strconv.Itoa(int(row.Name))
		if symbol := row.symbol(options.Schema); symbol != "" {
			name = symbol + "=" + name
		}
		out.Rows = append(out.Rows, table.Row{Cells: cells(name, table.Sender(row.From), row), Bar: row.Bytes})
	}
	return out.Print(dst)
}

func (r Row) symbol(s *schema.Schema) string {
	// A relay's lists are in no schema's messages, but a scope knows them.
	for _, entity := range []bool{false, true} {
		if symbol, _ := s.Scope(r.From).Enter(r.Name, dusk.TypeList, entity).Fit(); symbol != "" {
			return symbol
		}
	}
	if s != nil {
		if message := s.Message(r.Name, r.From); message != nil {
			return message.Symbol
		}
	}
	return ""
}

type figures struct {
	Count         int64   `json:"count"`
	Bytes         int64   `json:"bytes"`
	Share         float64 `json:"share"`
	Repeated      int64   `json:"repeated_bytes"`
	RepeatedShare float64 `json:"repeated_share"`
}

type reportRow struct {
	Name   uint8  `json:"name"`
	Symbol string `json:"symbol,omitempty"`
	From   string `json:"from,omitempty"`
	figures
}

type report struct {
	Messages []reportRow `json:"messages"`
	Total    figures     `json:"total"`
	Counts   []uint64    `json:"counts"`
}

func (t *Table) report(s *schema.Schema) report {
	rows := t.Rows()
	sum := total(rows)
	figuresOf := func(row Row) figures {
		return figures{row.Count, row.Bytes, table.Share(row.Bytes, sum.Bytes), row.Repeated, table.Share(row.Repeated, row.Bytes)}
	}
	r := report{Messages: make([]reportRow, len(rows)), Total: figuresOf(sum), Counts: t.Counts()}
	for i, row := range rows {
		r.Messages[i] = reportRow{Name: uint8(row.Name), Symbol: row.symbol(s), figures: figuresOf(row)}
		if row.From != schema.Either {
			r.Messages[i].From = row.From.String()
		}
	}
	return r
}
