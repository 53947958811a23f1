package dusk

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// maxShown is how many messages String describes before it trails off.
const maxShown = 64

// String describes m's shape and sizes, such as
//
//	0 list{3 string(3), 4 string(6)}
//
// It shows no value: this package can't know which are secret. Package dump can.
func (m Message) String() string {
	if err := m.Err(); err != nil {
		return "invalid (" + err.Error() + ")"
	}
	var text []byte
	open, shown := 0, 0
	for depth, field := range m.Walk() {
		for ; open > depth; open-- {
			text = append(text, '}')
		}
		if depth > 0 && text[len(text)-1] != '{' {
			text = append(text, ", "...)
		}
		shown++
		if shown > maxShown {
			text = append(text, "..."...)
			break
		}
		text = field.appendShape(text)
		if field.Type() == TypeList {
			text = append(text, '{')
			open++
		}
	}
	return string(text) + strings.Repeat("}", open)
}

func (m Message) appendShape(text []byte) []byte {
	text = strconv.AppendUint(text, uint64(m.Name()), 10)
	if id, ok := m.EntityID(); ok {
		text = strconv.AppendInt(append(text, " @"...), id, 10)
	}
	text = append(append(text, ' '), m.Type().String()...)
	switch t, body := m.Type(), m.body(); {
	case t == TypeString || t == TypeStrings || t == TypeTransaction:
		return fmt.Appendf(text, "(%d)", body.Count())
	case t == TypeBytes || scan.IsCustom(byte(t)):
		return fmt.Appendf(text, "(%d)", len(body.Counted()))
	case t == TypeMap:
		_, width, height, _, layers := body.Take(4), body.Int16(), body.Int16(), body.Int16(), body.Int16()
		return fmt.Appendf(text, "(%dx%dx%d)", width, height, layers)
	}
	return text
}

// Format prints [Message.String] for every verb, so that %#v or %x shows no more.
func (m Message) Format(f fmt.State, verb rune) {
	if verb != 'q' {
		verb = 's'
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), m.String())
}

// Format prints x's list as [Message.Format] does.
func (x Index) Format(f fmt.State, verb rune) { x.list.Format(f, verb) }

// LogValue gives package slog [Message.String], and not the JSON form.
func (m Message) LogValue() slog.Value { return slog.StringValue(m.String()) }
