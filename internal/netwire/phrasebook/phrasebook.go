// Package phrasebook is text that travels as the number of a template and its arguments.
//
// A phrase is a container of its own, which stands in for a string of the same name. A
// [Table] turns it back into that string. docs/wire/phrases.md has the bytes.
package phrasebook

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

const (
	// MaxTemplate bounds a template, and MaxTable all that a server has, in bytes.
	MaxTemplate = 1000
	MaxTable    = 128 << 10
	// MaxPhrases bounds the number of templates.
	MaxPhrases = 4096

	// maxWork bounds the text that the phrases of one message come to, where a hole that
	// is left empty counts as a byte.
	maxWork = 1 << 20
)

// An Argument is text, or else a whole number.
type Argument struct {
	Text     string
	Number   int64
	IsNumber bool
}

func (a Argument) String() string {
	if a.IsNumber {
		return strconv.FormatInt(a.Number, 10)
	}
	return a.Text
}

// Start begins the payload of a phrase. One Add follows for each of its holes.
func Start(c *packed.Composer, id int) { c.Uvarint(uint64(id)) }

// Add writes an argument.
func Add(c *packed.Composer, a Argument) {
	c.Bool(a.IsNumber)
	if a.IsNumber {
		c.Varint(a.Number)
	} else {
		c.String(a.Text)
	}
}

// Parse returns what is in a phrase's container, whose outer form has been checked.
func Parse(container []byte) (id uint64, arguments []Argument, err error) {
	const mostHoles = MaxTemplate / len("{a}")
	body := scan.BodyOf(container)
	var p packed.Parser
	p.Reset(body.Counted())
	p.Uvarint(&id)
	for p.Err() == nil && !p.AtEnd() {
		if len(arguments) == mostHoles {
			return id, nil, fmt.Errorf("%w: more arguments than any template has holes", dusk.ErrCount)
		}
		var a Argument
		p.Bool(&a.IsNumber)
		if a.IsNumber {
			p.Varint(&a.Number)
		} else {
			p.String(&a.Text)
		}
		arguments = append(arguments, a)
	}
	return id, arguments, p.Err()
}

// A Table is a server's templates, by their numbers.
type Table []Template

// NewTable parses templates.
func NewTable(templates []string) (Table, error) {
	if len(templates) > MaxPhrases || len(strings.Join(templates, "")) > MaxTable {
		return nil, fmt.Errorf("%w: a table has up to %d phrases, of %d bytes in all", dusk.ErrTooLarge, MaxPhrases, MaxTable)
	}
	table := make(Table, len(templates))
	for id, text := range templates {
		var err error
		table[id], err = ParseTemplate(text)
		if err != nil {
			return nil, fmt.Errorf("phrase %d: %w", id, err)
		}
	}
	return table, nil
}

// ReadTable returns the table in the reply to a login. It is empty if that has none.
func ReadTable(reply dusk.Message) (Table, error) {
	if !reply.Has(netwire.FieldAuthPhrases) {
		return nil, nil
	}
	templates, err := reply.Get(netwire.FieldAuthPhrases).Strings()
	if err != nil {
		return nil, err
	}
	return NewTable(templates)
}

// Holds reports whether m is a phrase, or has one inside it.
func Holds(m dusk.Message) bool {
	if m.Type() != dusk.TypeList {
		return m.Type() == netwire.TypePhrase
	}
	for _, part := range m.Walk() {
		if part.Type() == netwire.TypePhrase {
			return true
		}
	}
	return false
}

// Expand returns m with a string in place of each phrase. If one doesn't fit the table,
// the message that it returns is invalid, and says why.
func (t Table) Expand(m dusk.Message) dusk.Message {
	e := expansion{table: t}
	return e.expand(m)
}

type expansion struct {
	table Table
	work  int
}

func (e *expansion) expand(m dusk.Message) dusk.Message {
	if !Holds(m) {
		return m
	}
	if m.Type() == dusk.TypeList {
		return e.expandFields(m)
	}
	text, err := e.text(m)
	if err != nil {
		return dusk.Invalid(fmt.Errorf("the phrase named %d: %w", m.Name(), err))
	}
	return dusk.String(m.Name(), text)
}

func (e *expansion) expandFields(list dusk.Message) dusk.Message {
	var fields []dusk.Message
	for field := range list.Fields() {
		expanded := e.expand(field)
		if expanded.Err() != nil {
			return expanded
		}
		fields = append(fields, expanded)
	}
	expanded := dusk.List(list.Name(), fields...)
	if id, isEntity := list.EntityID(); isEntity {
		return expanded.For(id)
	}
	return expanded
}

func (e *expansion) text(phrase dusk.Message) (string, error) {
	id, arguments, err := Parse(view.Bytes(phrase.Wire()))
	if err != nil {
		return "", err
	}
	if id >= uint64(len(e.table)) {
		return "", fmt.Errorf("%w: it is number %d, and the table has %d", dusk.ErrRange, id, len(e.table))
	}
	template := e.table[id]
	if len(arguments) != len(template.Holes) {
		return "", fmt.Errorf("%w: it has %d arguments, and number %d has %d holes", dusk.ErrCount, len(arguments), id, len(template.Holes))
	}
	texts := make([]string, len(arguments))
	for i, a := range arguments {
		texts[i] = a.String()
	}
	e.work += template.size(texts) + len(template.pieces)
	if e.work > maxWork {
		return "", fmt.Errorf("%w: the phrases of one message come to more than %d bytes", dusk.ErrTooLarge, maxWork)
	}
	return template.fill(texts), nil
}
