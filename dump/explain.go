package dump

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Fragment is the part of a stream that starts with a broken message. A
// [dusk.Reader] gives it by its Offset and Buffered.
type Fragment struct {
	Offset int64
	Bytes  []byte

	// Previous is the message before it, if any. If that one's length was wrong,
	// the rest of its secret starts the fragment.
	Previous dusk.Message
}

// Explain describes an error from decoding a stream: its offset, its path with
// the schema's symbols, its cause, and then rows of the bytes around it. Unless
// options reveal them, bytes that may belong to a secret are shown as **.
func Explain(err error, at Fragment, options Options) string {
	e, ok := errors.AsType[*dusk.Error](err)
	if !ok {
		return err.Error() + "\n"
	}
	if !options.Reveal {
		e = redactError(*e, at, options.Schema)
	}
	text := describe(e, options.Schema) + "\n"
	fault := e.Offset - at.Offset
	if len(at.Bytes) == 0 || fault < 0 || fault > int64(len(at.Bytes)) {
		return text
	}

	const rowsBefore, rowsAfter = 2, 1
	faultRow := e.Offset - e.Offset%bytesPerRow
	end := min(faultRow+(1+rowsAfter)*bytesPerRow, at.Offset+int64(len(at.Bytes)))
	at.Bytes = at.Bytes[:end-at.Offset]
	visible := len(at.Bytes)
	if !options.Reveal {
		visible = safeToShow(at, options.Schema)
	}
	firstRow := max(faultRow-rowsBefore*bytesPerRow, at.Offset-at.Offset%bytesPerRow)
	for row := firstRow; row < end || row == faultRow; row += bytesPerRow {
		line := append(appendOffset([]byte("  "), row), ' ')
		margin := len(line)
		text += string(appendRow(line, at.Bytes, int(row-at.Offset), visible)) + "\n"
		if row == faultRow {
			text += strings.Repeat(" ", margin+1+3*int(e.Offset-row)) + "^^\n"
		}
	}
	if visible < len(at.Bytes) {
		text += "  (** may be part of a secret)\n"
	}
	return text
}

// redactError returns e without the names and the type code that may be bytes of a
// secret, misread because a length was wrong.
func redactError(e dusk.Error, at Fragment, s *schema.Schema) *dusk.Error {
	if continuesSecret(at, s) {
		return &dusk.Error{Offset: e.Offset, Err: e.Err}
	}
	fault := max(0, min(e.Offset-at.Offset, int64(len(at.Bytes))))
	if secretsStart(at.Bytes[:fault], s) < 0 {
		return &e
	}
	if e.Err == dusk.ErrUnknownType {
		e.Detail = ""
	}
	e.Path = e.Path[:len(scoped.Along(s.Scope(schema.Either), e.Path))]
	return &e
}

// describe is e's text without the package's prefix, and with symbols.
func describe(e *dusk.Error, s *schema.Schema) string {
	text := strings.TrimPrefix(e.Error(), "dusk: ")
	const longestPath = 8
	if len(e.Path) > longestPath {
		return text
	}
	symbols := make([]string, len(e.Path))
	for i, name := range e.Path {
		symbols[i] = fmt.Sprint(name)
	}
	named := false
	for i, scope := range scoped.Along(s.Scope(schema.Either), e.Path) {
		if symbol, _ := scope.Fit(); symbol != "" {
			symbols[i] = symbol
			named = true
		}
	}
	if !named {
		return text
	}
	path := "in " + e.Path.String()
	return strings.Replace(text, path, path+" ("+strings.Join(symbols, "/")+")", 1)
}

// appendRow appends one row of data from first on, in hex and as characters. The
// bytes from visible on are masked.
func appendRow(dst, data []byte, first, visible int) []byte {
	var characters []byte
	for i := first; i < first+bytesPerRow; i++ {
		switch {
		case i < 0 || i >= len(data):
			dst = append(dst, "   "...)
			characters = append(characters, ' ')
		case i >= visible:
			dst = append(dst, " **"...)
			characters = append(characters, '*')
		case data[i] < ' ' || data[i] > '~':
			dst = appendHexByte(append(dst, ' '), data[i])
			characters = append(characters, '.')
		default:
			dst = appendHexByte(append(dst, ' '), data[i])
			characters = append(characters, data[i])
		}
	}
	return []byte(strings.TrimRight(string(dst)+"  "+string(characters), " "))
}

// safeToShow returns how many of a fragment's first bytes can't be secret.
func safeToShow(at Fragment, s *schema.Schema) int {
	if continuesSecret(at, s) {
		return 0
	}
	if start := secretsStart(at.Bytes, s); start >= 0 {
		return start
	}
	return len(at.Bytes)
}

// continuesSecret reports whether a fragment may be the rest of the secret in
// the message before it.
func continuesSecret(at Fragment, s *schema.Schema) bool {
	return secretsStart([]byte(at.Previous.Wire()), s) >= 0 && !startsMessage(at.Bytes, s)
}

// startsMessage reports whether data starts like one of the schema's messages,
// and not like the length and text of a string.
func startsMessage(data []byte, s *schema.Schema) bool {
	if len(data) <= scan.HeaderSize {
		return len(data) == 0 || data[0] < ' '
	}
	_, t := scoped.EnterHeader(s.Scope(schema.Either), data).Fit()
	return t != nil && data[0] < ' ' && data[2] < ' '
}

// secretsStart returns the first place in data that may be secret, or -1.
//
// The lengths in broken bytes can't be trusted, so it doesn't parse them. But a
// secret always follows the header of each list around it, and then its own
// name. So it looks for those, in that order, with anything between them.
func secretsStart(data []byte, s *schema.Schema) int {
	if s != nil && len(data) >= scan.HeaderSize && wrapsMessage(data[0]) {
		return scan.HeaderSize // the names of its fields can't be seen
	}
	open := []schema.Scope{s.Scope(schema.Either)}
	for i := 0; i+1 < len(data); i++ {
		for _, outer := range open {
			inner := outer.Enter(dusk.Name(data[i+1]), dusk.TypeInvalid, false)
			if inner.Secret() {
				return i + scan.HeaderSize
			}
			if (i == 0 || scan.Plain(data[i]) == scan.List) && !slices.Contains(open, inner) {
				open = append(open, inner)
			}
		}
	}
	return -1
}
