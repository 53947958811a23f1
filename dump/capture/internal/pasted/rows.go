package pasted

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	// firstRow tells an offset from bytes: by its colon, by having seven digits,
	// or by being round and longer than the groups after it.
	firstRow = regexp.MustCompile(strings.NewReplacer("H", "[[:xdigit:]]", "_", `[\s\x{a0}]`).Replace(
		`^_*(?:(?:0x)?H{4,16}:_+(?:HH|0x|-?\d)|0xH{8,16}_{2,}HH_|H{7}_+HH|H{5,15}0_+HH(?:_|$)|H{5,15}0_{2,}H{4}_|HHH0_{2,}HH(?:_|$)|0000(?:_HH){4}(?:_|$))`))
	rowOffset = regexp.MustCompile(`^\s*(?:0x)?([[:xdigit:]]{4,16})(?::|\s|$)`)

	// framedOffset matches one with gdb's symbol after it, or between Netty's bars.
	framedOffset = regexp.MustCompile(`^\s*(?:(0x[[:xdigit:]]+) <.*>:|\|([[:xdigit:]]{8})\|)`)
	// debuggerRow matches what follows an address when each value has 0x, or a tab before it as in gdb.
	debuggerRow   = regexp.MustCompile(`^(?:(?:\s+0x[[:xdigit:]]+)+|(?:\t-?\d+(?: '.{1,4}')?)+)\s*$`)
	debuggerValue = regexp.MustCompile(`(-?\w+)(?: '.{1,4}')?`)
)

const notARow = "this line is not a row of the dump: an offset, and then bytes"

// plainRow returns a row with ordinary spaces, and nothing around its offset.
func plainRow(line []byte) []byte {
	line = bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))
	if bytes.ContainsAny(line[:min(len(line), 24)], "<|") {
		return framedOffset.ReplaceAll(line, []byte("$1$2:"))
	}
	return line
}

// splitDebuggerRow returns the bytes of text that matches debuggerRow, unless its values are wider.
func splitDebuggerRow(text []byte) (row []byte, ok bool) {
	for _, match := range debuggerValue.FindAllSubmatch(text, -1) {
		value, err := strconv.ParseInt(string(match[1]), 0, 16)
		if err != nil || value < -128 || value > 255 || len(match[1]) > len("0xff") {
			return nil, false
		}
		row = append(row, byte(value))
	}
	return row, true
}

// maxRepeat bounds what one * stands for.
const maxRepeat = 32 << 20

// rows decodes a dump whose lines are an offset, bytes, and perhaps the same
// bytes as characters. The offsets prove that no row is lost or misread.
type rows struct {
	started   bool
	base      int // of the offsets
	indent    int
	next      uint64 // the offset that the next row should have
	last      []byte // the row before
	repeating bool   // a * has come since then
}

func (r *rows) decode(dst []byte, l *lines) ([]byte, error) {
	line := plainRow(l.text)
	if string(bytes.TrimSpace(line)) == "*" && len(r.last) > 0 {
		r.repeating = true
		return dst, nil
	}
	match := rowOffset.FindSubmatchIndex(line)
	if match == nil || !l.whole {
		return dst, l.errorAt(0, notARow)
	}
	digits := string(line[match[2]:match[3]])
	row, groupSize, swapped := splitRow(line[match[1]:])
	if values := line[match[1]:]; bytes.Contains(line, []byte("0x")) && debuggerRow.Match(values) {
		var ok bool
		if row, ok = splitDebuggerRow(values); !ok {
			return dst, l.errorAt(match[1], "these are words, whose bytes may be swapped; print single bytes, as with x/32xb")
		}
		groupSize = 1
	}
	if swapped || len(digits) == 7 && groupSize > 1 {
		return dst, l.errorAt(match[1], "these are words, with their bytes swapped, as from plain hexdump, od -x or xxd -e; use hexdump -C or xxd")
	} else if groupSize < 0 {
		return dst, l.errorAt(match[1], "this row has an odd number of hex digits, or something else among them")
	}

	// Seven digits are octal from od, and hex from hexdump.
	if r.base == 0 && r.started {
		octal, err := strconv.ParseUint(digits, 8, 64)
		r.base = 16
		if err == nil && len(digits) == 7 && (octal == r.next || r.repeating) {
			r.base = 8
		}
	}
	offset, err := strconv.ParseUint(digits, max(r.base, 8), 64)
	if !r.started {
		offset, err = strconv.ParseUint(digits, 16, 64)
		r.started = true
		r.next = offset
		r.indent = match[2]
	}
	switch distance := offset - r.next; {
	case offset == 0 && match[2] >= r.indent+4 || offset == 0 && match[2] <= r.indent-4:
		return dst, l.errorAt(match[2], "the dump has both directions of a stream; copy one at a time, or save the capture")
	case offset == 0 && err == nil && !r.repeating: // another dump
	case r.repeating && offset > r.next && distance > maxRepeat:
		return dst, l.errorAt(match[2], "the * stands for more than %d bytes; dump every row, with -v", maxRepeat)
	case r.repeating && offset >= r.next && distance%uint64(len(r.last)) == 0:
		dst = append(dst, bytes.Repeat(r.last, int(distance)/len(r.last))...)
	case err != nil || distance != 0:
		return dst, l.errorAt(match[2], "the offset should be %s: a row is missing, repeated or of the wrong length", strconv.FormatUint(r.next, r.base))
	}
	r.next = offset + uint64(len(row))
	r.last = row
	r.repeating = false
	return append(dst, row...), nil
}

// splitRow returns the bytes of a row, without the column of characters, which
// may look like hex too. The size of the first group is -1 if the row is bad.
func splitRow(text []byte) (row []byte, groupSize int, swapped bool) {
	const widestRow = 256
	plausible := -1 // the number of bytes before the first wide space
	for len(row) < widestRow {
		rest := bytes.TrimLeft(text, " \t\r\n")
		space := text[:len(text)-len(rest)]
		if len(rest) == 0 {
			return row, groupSize, false
		}
		if len(row) > 0 && (len(space) > 1 || bytes.Contains(space, []byte("\t")) || rest[0] == '|') {
			if showsAsText(rest, row) {
				return row, groupSize, false
			} else if groupSize > 1 && showsAsText(rest, swapGroups(row, groupSize)) {
				return nil, groupSize, true
			} else if middle := len(space) == 2 && groupSize == 1 && len(row) == 8 && isDigit(rest[0]); plausible < 0 && !middle {
				plausible = len(row)
			}
		}
		n := countDigits(rest, len(rest))
		if n == 0 || n%2 == 1 || n < len(rest) && !unicode.IsSpace(rune(rest[n])) {
			break
		}
		if len(row) == 0 {
			groupSize = n / 2
		}
		row, _ = hex.AppendDecode(row, rest[:n])
		text = rest[n:]
	}
	// The characters don't match: someone has edited the bytes, or an editor the characters.
	if plausible < 0 && len(row) == 16 {
		plausible = len(row)
	} else if plausible < 0 {
		return nil, -1, false
	}
	return row[:plausible], groupSize, false
}

// showsAsText reports whether column shows row as characters, give or take spaces.
func showsAsText(column, row []byte) bool {
	shown := slices.DeleteFunc(bytes.Runes(column), unicode.IsSpace)
	row = bytes.ReplaceAll(row, []byte(" "), nil)
	if len(shown) == len(row)+2 && (shown[0] == '|' || shown[0] == '>') {
		shown = shown[1 : len(shown)-1]
	}
	return slices.EqualFunc(shown, row, func(r rune, c byte) bool {
		return r == rune(c) || (c < ' ' || c > '~') && (r == '.' || r > '~')
	})
}

func swapGroups(row []byte, groupSize int) []byte {
	row = slices.Clone(row)
	for group := range slices.Chunk(row, groupSize) {
		slices.Reverse(group)
	}
	return row
}
