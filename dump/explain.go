package dump

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/scan"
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
		visible = secretsStart(at, options.Schema)
	}
	for row := max(faultRow-rowsBefore*bytesPerRow, at.Offset-at.Offset%bytesPerRow); row < end || row == faultRow; row += bytesPerRow {
		line := append(appendOffset([]byte("  "), row), ' ')
		margin := len(line)
		text += string(appendRow(line, at.Bytes, int(row-at.Offset), visible)) + "\n"
		if row == faultRow {
			text += strings.Repeat(" ", margin+1+3*int(e.Offset-row)) + "^^\n"
		}
	}
	if visible < len(at.Bytes) {
		text += "  (** may be part of a secret; --reveal shows it)\n"
	}
	return text
}

// describe is e's text without the package's prefix, and with symbols.
func describe(e *dusk.Error, s *schema.Schema) string {
	text := strings.TrimPrefix(e.Error(), "dusk: ")
	const most = 8
	var symbols []string
	named, scope := false, s.Scope(schema.Either)
	for _, name := range e.Path[:min(len(e.Path), most)] {
		// The containers are not known, so take them to be the right ones.
		if t := scope.Enter(name, dusk.TypeInvalid, false).Want(); t != nil {
			scope = scope.Enter(name, t.Container(), t.Entity || t.Kind == schema.KindEntityUpdate)
		} else {
			scope = schema.Scope{}
		}
		symbol, _ := scope.Fit()
		if named = named || symbol != ""; symbol == "" {
			symbol = fmt.Sprint(name)
		}
		symbols = append(symbols, symbol)
	}
	if !named || len(e.Path) > most {
		return text
	}
	path := "in " + e.Path.String()
	return strings.Replace(text, path, path+" ("+strings.Join(symbols, "/")+")", 1)
}

// appendRow appends one row of data from first on, in hex and as characters.
func appendRow(dst, data []byte, first, visible int) []byte {
	var characters []byte
	for i := first; i < first+bytesPerRow; i++ {
		switch {
		case i < 0 || i >= len(data):
			dst, characters = append(dst, "   "...), append(characters, ' ')
		case i >= visible:
			dst, characters = append(dst, " **"...), append(characters, '*')
		case data[i] < ' ' || data[i] > '~':
			dst, characters = appendHexByte(append(dst, ' '), data[i]), append(characters, '.')
		default:
			dst, characters = appendHexByte(append(dst, ' '), data[i]), append(characters, data[i])
		}
	}
	return []byte(strings.TrimRight(string(dst)+"  "+string(characters), " "))
}

// secretsStart returns the first place in a fragment that may be secret.
//
// The lengths in broken bytes can't be trusted, so it doesn't parse them. But a
// secret always follows the header of each list around it, and then its own
// name. So it looks for those, in that order, with anything between them.
func secretsStart(at Fragment, s *schema.Schema) int {
	data := at.Bytes
	if data[0] > scan.Transaction && holdsSecret(at.Previous, s) {
		return min(scan.HeaderSize, len(data))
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
	return len(data)
}

func holdsSecret(m dusk.Message, s *schema.Schema) bool {
	scopes := []schema.Scope{s.Scope(schema.Either)}
	for depth, field := range m.Walk() {
		scopes = append(scopes[:depth+1], scopes[depth].Enter(field.Name(), field.Type(), false))
		if scopes[depth+1].Secret() {
			return true
		}
	}
	return false
}
