package tally

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/inspect/table"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	longestSparkline = 40
	longestName      = 64 // of a player, in bytes
	clock            = "15:04:05.000"
)

// shortName returns the start of a player's name, which a stranger chose.
func shortName(name string) string {
	if len(name) > longestName {
		return strings.ToValidUTF8(name[:longestName], "") + "…"
	}
	return name
}

// playerCell quotes a name that could be taken for more than one cell, or act on a terminal.
func playerCell(name string) string {
	quoted := strconv.Quote(name)
	switch {
	case name == "":
		return "-"
	case name == "-" || len(quoted) > len(name)+2 || strings.Contains(name, " "):
		return quoted
	}
	return name
}

func bytesCell(bits int64) string { return strconv.FormatInt((bits+4)/8, 10) }

// Print writes t as a table. Each row has a bar, or a sparkline if there are intervals.
func (t *Tally) Print(dst io.Writer, color bool) error {
	rows, total := t.sorted()
	cells := func(name, from string, r *row) []string {
		cells := []string{name, from, strconv.FormatInt(r.count, 10), bytesCell(r.bits), table.Percent(r.bits, total.bits)}
		if t.intervals > 0 {
			cells = append(cells, bytesCell(slices.Max(r.series)))
		}
		return cells
	}
	out := table.Table{
		Heading: []string{string(t.By), "from", "count", "bytes", "share"},
		Numeric: []string{"count", "bytes", "share", "peak"},
		Total:   cells("total", "", total),
		Color:   color,
	}
	perMark := max(1, (t.intervals+longestSparkline-1)/longestSparkline)
	for _, r := range rows {
		name := r.name
		if name == "" {
			name = strings.TrimSuffix(fmt.Sprintf("%d %s", r.conn, playerCell(r.player)), " -")
		}
		series := merged(lengthened(r.series, t.intervals), perMark)
		out.Rows = append(out.Rows, table.Row{Cells: cells(name, table.Sender(r.from), r), Bar: r.bits, Series: series})
	}
	if t.intervals == 0 {
		return out.Print(dst)
	}
	out.Heading = append(out.Heading, "peak")
	if err := out.Print(dst); err != nil {
		return err
	}
	_, err := fmt.Fprintf(dst, "From %s, each mark is %v. The peak is the most bytes in %v.\n", t.start.Format(clock), time.Duration(perMark)*t.Every, t.Every)
	return err
}

// Bytes have fractions in JSON, since a packed field takes bits.
type jsonRow struct {
	Message string    `json:"message,omitempty"`
	Field   string    `json:"field,omitempty"`
	Kind    string    `json:"kind,omitempty"`
	Conn    int       `json:"conn,omitempty"`
	Player  string    `json:"player,omitempty"`
	From    string    `json:"from,omitempty"`
	Count   int64     `json:"count"`
	Bytes   float64   `json:"bytes"`
	Share   float64   `json:"share"`
	Series  []float64 `json:"series,omitempty"`
}

type jsonReport struct {
	By    By        `json:"by"`
	Start string    `json:"start,omitempty"`
	Every float64   `json:"every_seconds,omitempty"`
	Rows  []jsonRow `json:"rows"`
	Total jsonRow   `json:"total"`
}

// PrintJSON writes t as one JSON object.
func (t *Tally) PrintJSON(dst io.Writer) error {
	rows, total := t.sorted()
	report := jsonReport{By: t.By, Every: t.Every.Seconds(), Rows: []jsonRow{}, Total: t.jsonRow(total, total)}
	if t.intervals > 0 {
		report.Start = t.start.UTC().Format(named.TimeLayout)
	}
	for _, r := range rows {
		report.Rows = append(report.Rows, t.jsonRow(r, total))
	}
	return writeJSON(dst, report)
}

func (t *Tally) jsonRow(r, total *row) jsonRow {
	out := jsonRow{Conn: r.conn, Player: r.player, Count: r.count, Bytes: float64(r.bits) / 8, Share: table.Share(r.bits, total.bits)}
	switch t.By {
	case ByMessage:
		out.Message = r.name
	case ByField:
		out.Field = r.name
	case ByKind:
		out.Kind = r.name
	}
	if r.from != schema.Either {
		out.From = r.from.String()
	}
	for _, bits := range lengthened(r.series, t.intervals) {
		out.Series = append(out.Series, float64(bits)/8)
	}
	return out
}

// writeJSON writes a line that can't act on a terminal.
func writeJSON[T jsonReport | jsonConn](dst io.Writer, v T) error {
	text, err := json.Marshal(v)
	if err == nil {
		_, err = dst.Write(append(literal.AppendInert(nil, string(text)), '\n'))
	}
	return err
}
