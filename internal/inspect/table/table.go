// Package table prints figures for people: aligned columns, with bars or sparklines.
package table

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	screenWidth = 80
	shortestBar = 4
	longestBar  = 16
	gap         = "  "

	boldStyle    = "1"
	pictureStyle = "36"
)

// A Table has the same number of cells in each line. They must be safe to show.
type Table struct {
	Heading []string
	Numeric []string // the headings of the columns that are aligned to the right
	Rows    []Row
	Total   []string // may be nil
	Color   bool
}

// A Row ends with a sparkline if it has a Series, or else with a bar if Bar is above 0.
type Row struct {
	Cells  []string
	Bar    int64
	Series []int64
}

// Print writes t.
func (t *Table) Print(dst io.Writer) error {
	widths := make([]int, len(t.Heading))
	widen := func(cells []string) {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	widen(t.Heading)
	widen(t.Total)
	var longest int64
	for _, row := range t.Rows {
		widen(row.Cells)
		longest = max(longest, row.Bar)
	}
	room := screenWidth
	for _, width := range widths {
		room -= width + len(gap)
	}

	lines := []string{t.paint(boldStyle, t.align(t.Heading, widths))}
	for _, row := range t.Rows {
		line := t.align(row.Cells, widths)
		if len(row.Series) > 0 {
			line += " " + t.paint(pictureStyle, sparkline(row.Series))
		} else if row.Bar > 0 {
			line += " " + t.paint(pictureStyle, bar(row.Bar, longest, min(max(room, shortestBar), longestBar)))
		}
		lines = append(lines, line)
	}
	if t.Total != nil {
		lines = append(lines, t.paint(boldStyle, t.align(t.Total, widths)))
	}
	_, err := io.WriteString(dst, strings.Join(lines, "\n")+"\n")
	return err
}

func (t *Table) align(cells []string, widths []int) string {
	aligned := make([]string, len(cells))
	for i, cell := range cells {
		format := "%-*s"
		if slices.Contains(t.Numeric, t.Heading[i]) {
			format = "%*s"
		}
		aligned[i] = fmt.Sprintf(format, widths[i], cell)
	}
	return strings.TrimRight(strings.Join(aligned, gap), " ")
}

func (t *Table) paint(style, text string) string {
	if t.Color {
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	return text
}

// bar draws part of the longest bar, to an eighth of a column.
func bar(part, longest int64, columns int) string {
	eighths := max(1, int(math.Round(float64(8*columns)*ratio(part, longest))))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// sparkline draws each value beside the highest. Only 0 is a dot.
func sparkline(series []int64) string {
	levels := []rune("·▁▂▃▄▅▆▇█")
	highest := slices.Max(series)
	line := make([]rune, len(series))
	for i, v := range series {
		line[i] = levels[int(math.Ceil(8*ratio(v, highest)))]
	}
	return string(line)
}

func ratio(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Share returns part of whole for JSON, to six decimals.
func Share(part, whole int64) float64 { return math.Round(ratio(part, whole)*1e6) / 1e6 }

// Percent returns part of whole for a cell.
func Percent(part, whole int64) string { return fmt.Sprintf("%.1f%%", 100*ratio(part, whole)) }

// Sender returns the cell for a direction.
func Sender(from schema.Direction) string {
	if from == schema.Either {
		return "-"
	}
	return from.String()
}
