// Package phrase sends text by template: a client gets a server's templates once, at
// login, and after that only a number and the arguments for each line.
//
// A server declares its phrases in a [Book], and gives that to
// [github.com/duskmsg/duskmsg/netcode/session.ServerOptions]. A phrase can be sent wherever
// a string could. Sessions turn it back into that string, before any handler sees it, or
// before it leaves for a client that doesn't offer the feature. So a client needs no code
// for any phrase, and may put a translation in its place.
package phrase

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
)

// A Book is a server's phrases. The zero Book is empty. Add them all before the server
// is made: from then on a Book is only read, and so safe to share between goroutines.
type Book struct {
	table phrasebook.Table
	size  int
}

// Add declares a phrase, such as "{attacker} hits {target} for {damage}." A hole's name
// is letters, digits and underscores, and {{ and }} stand for single braces.
//
// Phrases are part of the program, so Add panics if the template is malformed or longer
// than 1,000 bytes, or the book would have more than 4,096 of them, or 128 KiB.
func (b *Book) Add(template string) Phrase {
	parsed, err := phrasebook.ParseTemplate(template)
	if err != nil {
		panic("phrase: " + err.Error())
	}
	if len(b.table) == phrasebook.MaxPhrases || b.size+len(template) > phrasebook.MaxTable {
		panic(fmt.Sprintf("phrase: the book has no room for %q", template))
	}
	b.size += len(template)
	b.table = append(b.table, parsed)
	return Phrase{book: b, id: len(b.table) - 1}
}

// Templates returns what was added, in order. These are the keys of a client's translations.
func (b *Book) Templates() []string {
	templates := make([]string, len(b.table))
	for id, t := range b.table {
		templates[id] = t.Text
	}
	return templates
}

// Expand returns m with a plain string in place of each of this book's phrases.
func (b *Book) Expand(m dusk.Message) dusk.Message { return b.table.Expand(m) }

// A Phrase is one template of a [Book].
type Phrase struct {
	book *Book
	id   int
}

// Message returns what stands for a string of this name: the phrase, with an argument for
// each hole, in the order in which they first appear. With too many or too few, the
// message is invalid, and says so.
func (p Phrase) Message(name dusk.Name, arguments ...Argument) dusk.Message {
	if p.book == nil {
		return dusk.Invalid(fmt.Errorf("phrase: %w: this Phrase is from no Book", dusk.ErrMissing))
	}
	if t := p.book.table[p.id]; len(arguments) != len(t.Holes) {
		return dusk.Invalid(fmt.Errorf("phrase: %w: %q takes %d arguments, and was given %d", dusk.ErrCount, t.Text, len(t.Holes), len(arguments)))
	}
	var c packed.Composer
	phrasebook.Start(&c, p.id)
	for _, a := range arguments {
		phrasebook.Add(&c, a.value)
	}
	return c.Message(name, netwire.TypePhrase)
}

// An Argument fills a hole.
type Argument struct{ value phrasebook.Argument }

// Text returns an argument that is shown as it is. Braces in it are no holes.
func Text(text string) Argument { return Argument{phrasebook.Argument{Text: text}} }

// Number returns an argument that is shown in decimal.
func Number[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](n T) Argument {
	return Argument{phrasebook.Argument{Number: int64(n), IsNumber: true}}
}
