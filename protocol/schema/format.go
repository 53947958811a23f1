package schema

import (
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxAligned is the width of the widest text that others are lined up with.
const maxAligned = 100

// Format returns the source of a .dusk file in the standard layout: indented by two
// spaces, with neighbouring names, types and comments lined up, in UTF-8 with Unix line
// ends. It keeps every word and comment, and the author's line breaks.
//
// Only the file's syntax has to be right. It reads no other file, so it also formats one
// that is only included. The file's name appears in errors.
func Format(file string, source io.Reader) ([]byte, error) {
	text, err := readText(file, source)
	if err != nil {
		return nil, err
	}
	if err := checkSyntax(file, text); err != nil {
		return nil, err
	}
	rows := dropBlankRows(cutRows(lex(file, text)))
	align(rows, func(r *row) bool { return r.rest != "" })
	for _, r := range rows {
		r.head = joinWords(r.head, r.rest)
	}
	align(rows, func(r *row) bool { return r.comment != "" })

	var formatted []byte
	for _, r := range rows {
		if !r.isBlank() {
			formatted = append(formatted, strings.Repeat("  ", min(r.depth, maxNesting))...)
		}
		formatted = append(formatted, joinWords(r.head, r.comment)+"\n"...)
	}
	if len(formatted) > maxFileSize {
		return nil, &Error{Position{file, 1, 1}, "the file would be larger than 1 MiB; split it, and use include"}
	}
	return formatted, nil
}

// checkSyntax reads a file as if another had included it, and as if those that it names
// declared nothing.
func checkSyntax(file, source string) error {
	l := newLoader(func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("protocol other")), nil })
	l.chain = []string{""}
	l.parseFile(file, source, nil)
	return l.joinErrors()
}

// A row is one line of a formatted file.
type row struct {
	depth   int    // of the blocks around it
	head    string // up to a declared name, or all of a row that isn't lined up
	rest    string // what is lined up with the rows above and below
	comment string

	// group is the first word of a declaration, and empty inside a block. Rows are
	// lined up only with those of their own depth and group.
	group  string
	opens  bool // its last word opens a block
	closes bool // its first word closes one
}

func (r *row) isBlank() bool { return r.head == "" && r.comment == "" }

// cutRows returns a row for each line of a file.
func cutRows(tokens []token, comments map[int]comment) (rows []*row) {
	depth := 0
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t token) bool { return t.kind == endOfLine || t.kind == endOfFile })
		line := tokens[:end]
		r := newRow(line, depth)
		r.comment = strings.TrimRightFunc(comments[tokens[end].pos.Line].text, unicode.IsSpace)
		for _, t := range line {
			switch t.text {
			case "{":
				depth++
			case "}":
				depth--
			}
		}
		tokens = tokens[end+1:]

		if r.head == "{" && r.comment == "" && len(rows) > 0 && rows[len(rows)-1].comment == "" {
			above := rows[len(rows)-1]
			above.head = joinWords(joinWords(above.head, above.rest), "{")
			above.rest = ""
			above.opens = true
		} else {
			rows = append(rows, r)
		}
	}
	return rows
}

func newRow(line []token, depth int) *row {
	r := &row{depth: depth}
	if len(line) == 0 {
		return r
	}
	r.opens = line[len(line)-1].text == "{"
	r.closes = line[0].text == "}"
	name := 0
	if depth == 0 {
		r.group = line[0].text
		name = 1
	}
	if r.closes {
		r.depth--
	}
	hasNumber := len(line) > name+1 && line[name+1].text == "="
	isUnnumberedField := depth > 0 && len(line) > 1 && line[1].kind == word && line[0].text != "oneof"
	if r.opens || r.closes || !hasNumber && !isUnnumberedField {
		r.head = joinTokens(line)
	} else {
		r.head = joinTokens(line[:name+1])
		r.rest = joinTokens(line[name+1:])
	}
	return r
}

// joinTokens returns tokens with the usual spaces between them.
func joinTokens(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && !touch(tokens[i-1], t) {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// touch reports whether two tokens stand with no space between them.
func touch(left, right token) bool {
	switch {
	case left.text == "{" && right.text == "}":
		return true
	case left.text == "." || left.text == "-":
		return right.kind == word
	case right.text == ".":
		return left.kind == word
	}
	return slices.Contains([]string{"(", "[", "<"}, left.text) || slices.Contains([]string{",", ";", ")", "[", "]", "<", ">"}, right.text)
}

func joinWords(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}

// dropBlankRows leaves one blank row at most between others, and none at the edge of a
// block or of the file.
func dropBlankRows(rows []*row) (kept []*row) {
	for i, r := range rows {
		if r.isBlank() {
			continue
		}
		if len(kept) > 0 && rows[i-1].isBlank() && !kept[len(kept)-1].opens && !r.closes {
			kept = append(kept, rows[i-1])
		}
		kept = append(kept, r)
	}
	return kept
}

// align pads the heads in each run of rows that are chosen, to one width. A comment on
// a line of its own doesn't end a run.
func align(rows []*row, chosen func(*row) bool) {
	var run []*row
	widest := 0
	endRun := func() {
		for _, r := range run {
			r.head += strings.Repeat(" ", widest-utf8.RuneCountInString(r.head))
		}
		run = nil
		widest = 0
	}
	for _, r := range rows {
		if r.head == "" && r.comment != "" {
			continue
		}
		width := utf8.RuneCountInString(r.head)
		joins := chosen(r) && width <= maxAligned
		if !joins || len(run) > 0 && (r.depth != run[0].depth || r.group != run[0].group) {
			endRun()
		}
		if joins {
			run = append(run, r)
			widest = max(widest, width)
		}
	}
	endRun()
}
