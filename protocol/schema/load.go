package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/duskmsg/duskmsg/internal/codec/textfile"
)

const (
	maxFileSize = 1 << 20
	maxErrors   = 30
)

// An Error is one thing to change in a schema. [Load] and [Parse] return all
// that they find, up to 30, joined as by [errors.Join].
type Error struct {
	Pos  Position
	Text string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Text }

// Load reads the schema in a file, and the files that it includes or imports,
// which are found beside it. Each may be up to 1 MiB, in UTF-8 or UTF-16.
func Load(path string) (*Schema, error) {
	l := newLoader(func(path string) (io.ReadCloser, error) { return os.Open(path) })
	source, err := l.read(path)
	if err != nil {
		return nil, err
	}
	return l.load(filepath.Clean(path), source)
}

// Parse reads a schema from memory. It can include or import only what is built
// in. The file's name appears in errors.
func Parse(file string, source []byte) (*Schema, error) {
	text, err := readText(file, bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	l := newLoader(func(string) (io.ReadCloser, error) { return nil, errors.New("this schema was not loaded from a file") })
	return l.load(file, text)
}

// MustParse is [Parse] for a schema that is part of the program. It panics on an error.
func MustParse(file, source string) *Schema {
	s, err := Parse(file, []byte(source))
	if err != nil {
		panic(err)
	}
	return s
}

// A loader gathers the declarations of a file and of those that it names.
type loader struct {
	open   func(path string) (io.ReadCloser, error)
	schema *Schema
	files  []string // all that were read, in order
	chain  []string // those that are being read
	errs   []*Error

	sources map[string]*sourceFile // by the names in files

	// What can't be understood until all types have been declared.
	types      map[string]Type // the enums, lists, packed types and aliases, by name
	constants  map[string]*Constant
	extensions []extension
	postponed  []func() // see [parser.later]
	defaults   map[*Field]token
}

func newLoader(open func(path string) (io.ReadCloser, error)) *loader {
	return &loader{
		open:      open,
		schema:    new(Schema),
		sources:   map[string]*sourceFile{},
		constants: map[string]*Constant{},
		defaults:  map[*Field]token{},
	}
}

func (l *loader) load(file, source string) (*Schema, error) {
	s := l.schema
	l.parseFile(file, source, nil)
	for _, e := range l.extensions {
		e.read()
	}
	l.resolve()
	if len(l.errs) == 0 {
		s.hasSession = slices.Contains(l.files, sessionFile) || s.declaresSession()
		s.findBatchMembers()
		l.settleOwners()
		s.nameQuestions() // after that, since names for indexes change no generated type
		for _, list := range s.Lists {
			list.planSteps()
		}
		return s, nil
	}
	return nil, l.joinErrors()
}

// joinErrors returns the errors in the order of their places.
func (l *loader) joinErrors() error {
	slices.SortStableFunc(l.errs, func(a, b *Error) int {
		return cmp.Or(slices.Index(l.files, a.Pos.File)-slices.Index(l.files, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	var errs []error
	for _, e := range l.errs {
		errs = append(errs, e)
	}
	return errors.Join(errs...)
}

// parseFile reads the declarations of a file, which belong to owner.
func (l *loader) parseFile(file, source string, owner *Import) {
	l.files = append(l.files, file)
	l.chain = append(l.chain, file)
	root := l.files[0]
	if owner != nil {
		root = owner.path
	}
	l.sources[file] = &sourceFile{root: root}
	p := parser{loader: l, owner: owner}
	p.tokens, p.comments = lex(file, source)
	p.file()
	l.chain = l.chain[:len(l.chain)-1]
}

func (l *loader) read(path string) (string, error) {
	f, err := l.open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return readText(path, f)
}

func readText(file string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxFileSize+1))
	switch start := (Position{file, 1, 1}); {
	case len(text) > maxFileSize:
		return "", &Error{start, "the file is larger than 1 MiB; split it, and use include"}
	case bytes.IndexByte(text, 0) >= 0:
		return "", &Error{start, "the file is not text; save it as UTF-8, or as UTF-16 with a byte order mark"}
	}
	return string(text), err
}

func (l *loader) errorf(pos Position, format string, args ...any) {
	if len(l.errs) < maxErrors {
		l.errs = append(l.errs, &Error{pos, fmt.Sprintf(format, args...)})
	}
}
