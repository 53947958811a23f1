// Package randomschema makes schemas at random, for the tests of code generators and of
// the compatibility check.
//
// [New] makes one that uses most of the language, and a few together use all of it.
// [Schema.Evolve] makes a later version. The same seed always gives the same text.
package randomschema

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The files of a schema, below the folder that it is written to. The first imports the second.
const (
	MainFile   = "game.dusk"
	SharedFile = "shared/shared.dusk"
)

// A Schema is the source of a protocol. Nothing in it changes once it is made, so its
// versions share what they have in common.
type Schema struct {
	firstLine    string // what the main file takes of the built-in schemas, if anything
	declarations []declaration
	names        names
}

// A place is where a field stands, which decides what it may be.
type place uint8

const (
	nowhere place = iota // of a declaration that has no fields
	inEnum
	inList
	inPacked
	inKind
	inMessages // the file's messages and calls are the fields of one declaration
)

type declaration struct {
	head   string // all that comes before the fields
	shared bool   // it is in SharedFile
	block
}

// A block is the fields of a declaration, or of a list that is declared in place.
type block struct {
	place    place
	fields   []field
	reserved []int
}

// A field is also a message, a call, or the value of an enum.
type field struct {
	name       string
	number     int
	optional   bool
	inOneof    bool
	typ        valueType
	defaultTo  string
	attributes string

	returns, fails string // of a call
}

type valueType struct {
	entity    bool
	word      string // a type of the language, or a declared name
	key, elem *valueType
	indexes   string // the enum of an indexed list
	inPlace   *block
	limits    string // range, step, varint and max, as they are written

	defaults     []string // some values that may be its default
	excludesZero bool
}

// Write puts the files in dir, and returns what they declare. The test fails if they are not valid.
func (s Schema) Write(t testing.TB, dir string) *schema.Schema {
	loaded, err := s.load(t, dir)
	require.NoError(t, err, "%v", s)
	return loaded
}

func (s Schema) load(t testing.TB, dir string) (*schema.Schema, error) {
	main, shared := filepath.Join(dir, MainFile), filepath.Join(dir, SharedFile)
	require.NoError(t, os.MkdirAll(filepath.Dir(shared), 0o777))
	require.NoError(t, os.WriteFile(shared, []byte(s.sharedText()), 0o666))
	require.NoError(t, os.WriteFile(main, []byte(s.mainText()), 0o666))
	if _, err := schema.Load(shared); err != nil {
		return nil, err
	}
	return schema.Load(main)
}

// String returns the text of both files.
func (s Schema) String() string { return s.sharedText() + "\n" + s.mainText() }

func (s Schema) sharedText() string { return "protocol shared\n" + s.body(true) }

func (s Schema) mainText() string {
	return fmt.Sprintf("protocol game version 1\n%s\nimport %q\n%s", s.firstLine, SharedFile, s.body(false))
}

func (s Schema) body(shared bool) string {
	var b strings.Builder
	for _, d := range s.declarations {
		switch {
		case d.shared != shared:
		case d.place == nowhere:
			fmt.Fprintln(&b, d.head)
		case d.place == inMessages:
			fmt.Fprintln(&b, strings.Join(d.lines(), "\n"))
		default:
			fmt.Fprintf(&b, "%s {\n  %s\n}\n", d.head, strings.Join(d.lines(), "\n  "))
		}
	}
	return b.String()
}

func (b block) lines() []string {
	var lines, oneof []string
	for _, f := range b.fields {
		if f.inOneof {
			oneof = append(oneof, f.text(b.place))
		} else {
			lines = append(lines, f.text(b.place))
		}
	}
	if len(oneof) > 0 {
		lines = append(lines, "oneof choice { "+strings.Join(oneof, "; ")+" }")
	}
	for _, number := range b.reserved {
		lines = append(lines, fmt.Sprint("reserved ", number))
	}
	return lines
}

func (f field) text(where place) string {
	head := fmt.Sprintf("%s = %d", f.name, f.number)
	switch {
	case where == inEnum:
		return head
	case where == inPacked || where == inKind:
		head = f.name
	case f.returns != "":
		head = "call " + head
	case where == inMessages:
		head = "message " + head
	}
	return head + textIf(f.optional && !f.inOneof, " optional") + " " + f.typ.String() +
		textIf(f.returns != "", " returns "+f.returns) +
		textIf(f.fails != "", " fails "+f.fails) +
		textIf(f.defaultTo != "", " default "+f.defaultTo) +
		f.attributes
}

func (t valueType) String() string {
	text := t.word
	switch {
	case t.inPlace != nil:
		text = "{ " + strings.Join(t.inPlace.lines(), "; ") + " }"
	case t.key != nil:
		text = fmt.Sprintf("map<%v, %v>", t.key, t.elem)
	case t.elem != nil:
		text = fmt.Sprintf("%s (%v)", t.word, t.elem) + textIf(t.indexes != "", " by "+t.indexes)
	}
	return textIf(t.entity, "entity ") + text + t.limits
}

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
