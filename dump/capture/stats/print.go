package stats

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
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
		return []string{name, from, strconv.FormatInt(row.Count, 10), strconv.FormatInt(row.Bytes, 10), percent(row.Repeated, row.Bytes), percent(row.Bytes, sum.Bytes)}
	}
	lines := [][]string{{"message", "from", "count", "bytes", "repeats", "share"}}
	for _, row := range rows {
		name := strconv.Itoa(int(row.Name))
		from := "-"
		if symbol := row.symbol(options.Schema); symbol != "" {
			name = symbol + "=" + name
		}
		if row.From != schema.Either {
			from = row.From.String()
		}
		lines = append(lines, cells(name, from, row))
	}
	lines = append(lines, cells("total", "", sum))

	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	paint := func(style, text string) string {
		if options.Color {
			return "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		return text
	}
	const screen, shortestBar, longestBar = 80, 4, 16
	room := screen
	for _, width := range widths {
		room -= width + len("  ")
	}
	var out strings.Builder
	for i, line := range lines {
		text := fmt.Sprintf("%-*s  %-*s", widths[0], line[0], widths[1], line[1])
		for column := 2; column < len(line); column++ {
			text += fmt.Sprintf("  %*s", widths[column], line[column])
		}
		if i == 0 || i > len(rows) {
			text = paint("1", text)
		} else {
			text += " " + paint("36", bar(rows[i-1].Bytes, rows[0].Bytes, min(max(room, shortestBar), longestBar)))
		}
		out.WriteString(text + "\n")
	}
	_, err := io.WriteString(dst, out.String())
	return err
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

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func percent(part, whole int64) string { return fmt.Sprintf("%.1f%%", 100*share(part, whole)) }

// bar draws part of the longest bar, to an eighth of a column.
func bar(part, longest int64, columns int) string {
	eighths := max(1, int(math.Round(float64(8*columns)*share(part, longest))))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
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
		round := func(x float64) float64 { return math.Round(x*1e6) / 1e6 }
		return figures{row.Count, row.Bytes, round(share(row.Bytes, sum.Bytes)), row.Repeated, round(share(row.Repeated, row.Bytes))}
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
