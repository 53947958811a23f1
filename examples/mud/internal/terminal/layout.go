package terminal

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Text is in the terminal's own colours, which suit its background. Under NO_COLOR
// Bubble Tea drops them all, so nothing may be told by colour alone.
var (
	plain = lipgloss.NewStyle()
	bold  = plain.Bold(true)
	dim   = plain.Faint(true)
	red   = plain.Foreground(lipgloss.Red)
	green = plain.Foreground(lipgloss.Green)
	amber = plain.Foreground(lipgloss.Yellow)
	cyan  = plain.Foreground(lipgloss.Cyan)
)

// fit crops and pads lines to an exact size.
func fit(lines []string, width, height int) []string {
	fitted := make([]string, max(height, 0))
	copy(fitted, lines)
	for i, line := range fitted {
		line = ansi.Truncate(line, width, "…")
		fitted[i] = line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
	}
	return fitted
}

// box draws a frame of an exact size round lines, with a margin at each side.
func box(title string, lines []string, width, height int) []string {
	title = ansi.Truncate(title, width-6, "…")
	rule := func(n int) string { return strings.Repeat("─", max(n, 0)) }
	framed := []string{dim.Render("╭─ ") + amber.Bold(true).Render(title) + dim.Render(" "+rule(width-5-ansi.StringWidth(title))+"╮")}
	side := dim.Render("│")
	for _, line := range fit(lines, width-4, height-2) {
		framed = append(framed, side+" "+line+" "+side)
	}
	return append(framed, dim.Render("╰"+rule(width-2)+"╯"))
}

// beside joins two columns of the same height.
func beside(left, right []string) []string {
	joined := slices.Clone(left)
	for i := range min(len(left), len(right)) {
		joined[i] += right[i]
	}
	return joined
}

func centre(lines []string, width, height int) []string {
	block := lipgloss.JoinVertical(lipgloss.Left, lines...)
	return strings.Split(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, block), "\n")
}

func wrap(style lipgloss.Style, text string, width int) []string {
	lines := strings.Split(ansi.Wrap(text, max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// bar shows part of a whole.
func bar(style lipgloss.Style, part, whole int32, width int) string {
	full := min(max(int(int64(part)*int64(width)/int64(max(whole, 1))), 0), width)
	return style.Render(strings.Repeat("█", full)) + dim.Render(strings.Repeat("░", width-full))
}
