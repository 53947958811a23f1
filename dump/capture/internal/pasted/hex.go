package pasted

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hex returns the bytes that text spells: as digits, with or without separators
// and the prefixes 0x and \x; as an array in source code; or as rows that start
// with an offset, such as those of xxd, hexdump -C, od and Wireshark.
func Hex(text io.Reader) io.Reader { return newReader(text, new(hexDecoder)) }

type hexDecoder struct {
	started    bool
	rows       *rows  // nil unless the first line had an offset
	commentEnd string // what ends the open comment, if there is one

	// A line that isn't hex may be the title of a dump. Its error stands unless one follows.
	titleErr error
	titles   int
}

var (
	// Wireshark titles each of a packet's dumps, and Markdown fences a block.
	decoration = regexp.MustCompile("^\\s*(?:#|//|```|$|[A-Z][\\w ]* \\(\\d+ bytes?\\):\\s*$)")
	// A rule is a line across the page, or a debugger's prompt.
	rule = regexp.MustCompile(`^\s*(?:[-=+_| ]*[-=_]{3}[-=+_| ]*\s*$|\((?:gdb|lldb|dlv)\))`)
	// A ruler numbers the columns.
	ruler = regexp.MustCompile(`^[\s|]*(?:[-\w()]*[G-Zg-z][-\w(): ]*?[\s|]+)?0?0 +0?1 +0?2 +0?3 +0?4 +0?5 +0?6 +0?7\b`)
	// A time of day starts a log's line, and tcpdump's title of a packet.
	timeOfDay = regexp.MustCompile(`\d\d:\d\d:\d\d[.,\s]`)
	// What xxd -i, Wireshark and programmers put around an array.
	declaration = regexp.MustCompile(`^[\w\s]*(?:\[\d*\])?\s*:?=\s*(?:\d+;|(?:\[\]byte|new byte\[\])?\s*[{\[])|^\s*(?:\[\]byte\{|b['"])`)
)

func (d *hexDecoder) decode(dst []byte, l *lines) ([]byte, int, error) {
	start := 0
	if l.before == 0 && d.commentEnd == "" {
		if (!d.started || d.rows != nil || bytes.HasPrefix(l.text, []byte("```"))) && l.whole && decoration.Match(l.text) {
			return dst, len(l.text), nil
		}
		if (!d.started || d.rows != nil) && l.whole && rule.Match(l.text) {
			return dst, len(l.text), nil
		}
		if !d.started && l.whole && firstRow.Match(plainRow(l.text)) {
			d.started = true
			d.rows = new(rows)
		}
		if d.rows != nil {
			dst, err := d.row(dst, l)
			return dst, len(l.text), err
		}
		if bytes.ContainsAny(l.text, `={'"`) {
			start = len(declaration.Find(l.text))
		}
	}
	if !d.started {
		return d.firstLine(dst, l, start)
	}
	return d.digits(dst, l, start)
}

// firstLine decodes a line that no bytes have come before, which may be a title.
func (d *hexDecoder) firstLine(dst []byte, l *lines, start int) ([]byte, int, error) {
	const mostInAWord = 4 // the bytes that the start of a title may spell by chance
	decoded, used, err := d.digits(dst, l, start)
	if err == nil && ruler.Match(l.text) {
		err = l.errorAt(0, "no rows with offsets follow this ruler")
	}
	isTitle := err != nil && l.whole && (len(decoded)-len(dst) < mostInAWord || timeOfDay.Match(l.text) || ruler.Match(l.text))
	switch {
	case isTitle && bytes.HasSuffix(bytes.TrimSpace(l.text), []byte(":")):
		return dst, len(l.text), nil
	case isTitle:
		return dst, len(l.text), d.title(err)
	case d.titleErr != nil:
		return dst, 0, d.titleErr
	}
	d.started = true
	return decoded, used, err
}

// title puts off the error of a line that may be a title.
func (d *hexDecoder) title(err error) error {
	const mostTitles = 100
	d.titleErr = cmp.Or(d.titleErr, err)
	d.titles++
	if d.titles > mostTitles {
		return d.titleErr
	}
	return nil
}

// row decodes a line of a dump with offsets. After a title a new dump must start,
// or else that title was a damaged row.
func (d *hexDecoder) row(dst []byte, l *lines) ([]byte, error) {
	const lowestAddress = 1 << 16
	match := rowOffset.FindSubmatch(plainRow(l.text))
	if match == nil && l.whole && string(bytes.TrimSpace(l.text)) != "*" {
		return dst, d.title(l.errorAt(0, notARow))
	}
	if d.titleErr != nil && match != nil {
		offset, _ := strconv.ParseUint(string(match[1]), 16, 64) // the digits are checked
		if offset != 0 && (d.rows.started || offset < lowestAddress) {
			return dst, d.titleErr
		}
		d.titleErr = nil
		d.titles = 0
	}
	return d.rows.decode(dst, l)
}

func (d *hexDecoder) finish(dst []byte, l *lines) ([]byte, error) {
	if d.titleErr != nil {
		return dst, d.titleErr
	} else if d.rows != nil && d.rows.repeating {
		return dst, l.errorAt(0, "no offset follows the *, so the number of rows that it stands for isn't known")
	} else if d.commentEnd == "*/" {
		return dst, l.errorAt(len(l.text), "a comment is never closed")
	}
	return dst, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }

// countDigits returns how many digits text starts with, up to limit or the next prefix.
func countDigits(text []byte, limit int) (n int) {
	for n < min(limit, len(text)) && isDigit(text[n]) && !hasPrefix(text[n:]) {
		n++
	}
	return n
}

func hasPrefix(text []byte) bool {
	return len(text) > 1 && (text[0] == '0' || text[0] == '\\') && text[1]|0x20 == 'x'
}

// digits decodes text that has no offsets, from i on.
func (d *hexDecoder) digits(dst []byte, l *lines, i int) ([]byte, int, error) {
	const lookahead = 8
	for i < len(l.text) && (l.whole || i+lookahead < len(l.text)) {
		rest := l.text[i:]
		r, size := utf8.DecodeRune(rest)
		switch n := countDigits(rest, 2); {
		case d.commentEnd != "":
			if bytes.HasPrefix(rest, []byte(d.commentEnd)) {
				size = len(d.commentEnd)
				d.commentEnd = ""
			}
		case n == 2:
			dst, _ = hex.AppendDecode(dst, rest[:2])
			size = 2
		case n == 1:
			return dst, i, l.errorAt(i, "an odd number of hex digits: a byte takes two")
		case hasPrefix(rest):
			size = 2
			switch countDigits(rest[2:], 2) {
			case 0:
				return dst, i, l.errorAt(i+2, "no hex digit follows the prefix")
			case 1:
				dst, _ = hex.AppendDecode(dst, []byte{'0', rest[2]})
				size = 3
			}
		case r == '#' || bytes.HasPrefix(rest, []byte("//")):
			d.commentEnd = "\n"
		case bytes.HasPrefix(rest, []byte("/*")):
			size = 2
			d.commentEnd = "*/"
		case r == '\\' && len(bytes.TrimSpace(rest)) == 1: // the line is continued
		case r == '-' && (i == 0 || !isDigit(l.text[i-1])) && l.before == 0 && len(rest) > 1 && isDigit(rest[1]):
			return dst, i, l.errorAt(i, "a negative number: these are not hex bytes")
		case !unicode.IsSpace(r) && !strings.ContainsRune(":,;-{}[]()\"'`\u200b\ufeff", r):
			return dst, i, l.errorAt(i, "not a hex digit or a separator")
		}
		i += size
	}
	if l.whole && d.commentEnd == "\n" {
		d.commentEnd = ""
	}
	return dst, i, nil
}
