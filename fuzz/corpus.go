package fuzz

import (
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Corpus tells a Generator what real traffic looks like. Random text hardly ever
// spells a command, so without one the code behind a command parser is seldom reached.
// It must not change while a Generator uses it.
type Corpus struct {
	// Seeds are real messages, such as package seeds takes from a capture. About half of
	// a Generator's messages are one of these, mostly with a value or a word changed.
	// One that the [Options] don't allow is passed over.
	Seeds []dusk.Message
	// Words are what the handlers look for in text: commands, names of items. About half of
	// the strings are one of them, alone or followed by a few others and numbers.
	Words []string
}

// allow reports whether m is among the messages that o asks for.
func (o Options) allow(m dusk.Message) bool {
	if o.Schema == nil {
		return m.Err() == nil
	}
	unknown, err := o.Schema.Validate(m, o.From)
	return err == nil && len(unknown) == 0
}

// vary returns m with one value changed or one field dropped, or now and then as it is.
func (d *dice) vary(m dusk.Message) (varied dusk.Message) {
	switch t := m.Type(); {
	case m.Err() != nil || t.IsCustom() || d.oneIn(8):
		return m
	case t == dusk.TypeList:
		varied = dusk.List(m.Name(), d.varyFields(slices.Collect(m.Fields()))...)
	case t == dusk.TypeString:
		text, _ := m.Text() // a lone surrogate is replaced
		varied = dusk.String(m.Name(), d.varyText(text))
	default:
		varied = d.leaf(m.Name(), t)
	}
	if id, ok := m.EntityID(); ok {
		return varied.For(pick(d, id, id, d.integer(64)))
	}
	return varied
}

func (d *dice) varyFields(fields []dusk.Message) []dusk.Message {
	if len(fields) == 0 {
		return nil
	}
	i := d.Intn(len(fields))
	if d.oneIn(4) {
		return slices.Delete(fields, i, i+1)
	}
	fields[i] = d.vary(fields[i])
	return fields
}

// varyText changes text by whole words: "buy 1 cap" gives "buy", "buy cap" or "buy -1 cap".
func (d *dice) varyText(text string) string {
	words := strings.Split(text, " ")
	i := d.Intn(len(words))
	switch d.Intn(4) {
	case 0:
		words = words[:i]
	case 1:
		words = slices.Delete(words, i, i+1)
	case 2:
		words[i] = d.argument()
	default:
		words = slices.Insert(words, i+1, d.argument())
	}
	return strings.Join(words, " ")
}

// phrase returns a word of the corpus, and up to three arguments.
func (d *dice) phrase() string {
	words := []string{pick(d, d.words...)}
	for range d.Intn(4) {
		words = append(words, d.argument())
	}
	return strings.Join(words, " ")
}

// argument returns what may follow a command: a word, a number, or something awkward.
func (d *dice) argument() string {
	switch {
	case len(d.words) > 0 && d.RandBool():
		return pick(d, d.words...)
	case d.oneIn(3):
		return pick(d, "", pick(d, awkward...))
	}
	return strconv.FormatInt(d.integer(pick(d, 8, 32, 64)), 10)
}
