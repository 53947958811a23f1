package wire

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// An Error says where a message is wrong, and why. It never quotes a value, so
// it is safe to log. Errors may be shared: copy one to change it.
type Error struct {
	// Offset counts bytes from the start of the stream or text. It is -1 for
	// an error in building a message or in an accessor.
	Offset int64
	// Path leads from the top-level message to the field, as far as it is known.
	Path Path
	// Err is one of package dusk's sentinels, or [io.ErrUnexpectedEOF].
	Err error
	// Detail says more, for a person. It may be empty, and its wording may change.
	Detail string
}

func (e *Error) Error() string {
	text := "dusk: "
	switch {
	case e.Offset >= 0 && len(e.Path) > 0:
		text += fmt.Sprintf("byte %d, in %v: ", e.Offset, e.Path)
	case e.Offset >= 0:
		text += fmt.Sprintf("byte %d: ", e.Offset)
	case len(e.Path) > 0:
		text += fmt.Sprintf("in %v: ", e.Path)
	}
	text += fmt.Sprint(e.Err)
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	return text
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// A Path is the names of nested messages, outermost first.
type Path []Name

// String returns the names joined by slashes, such as "15/22". It leaves out
// the middle of a very long path.
func (p Path) String() string {
	const ends = 8
	if len(p) > 2*ends+1 {
		return fmt.Sprintf("%v/(%d more)/%v", p[:ends], len(p)-2*ends, p[len(p)-ends:])
	}
	var text []byte
	for i, name := range p {
		if i > 0 {
			text = append(text, '/')
		}
		text = strconv.AppendUint(text, uint64(name), 10)
	}
	return string(text)
}

// In returns err with name at the front of its path, for an encoder that is
// returning from a field of that name.
//
//go:noinline
func In(name Name, err error) error {
	e := asError(err)
	e.Path = append(Path{name}, e.Path...)
	return e
}

// asError returns a copy of the *Error in err, or a new one around err.
func asError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return new(*e)
	}
	return &Error{Offset: -1, Err: err}
}

// refuse returns an encoder's error. Like In it is kept out of line, or every
// field of a generated encoder would carry a copy.
//
//go:noinline
func refuse(name Name, cause error, detail string) error {
	return &Error{Offset: -1, Path: Path{name}, Err: cause, Detail: detail}
}

func pathOf(names []byte) (path Path) {
	for _, name := range names {
		path = append(path, Name(name))
	}
	return path
}

func errorOf(f *scan.Fault) *Error {
	return &Error{Offset: int64(f.Offset), Path: pathOf(f.Path), Err: f.Err, Detail: f.Detail}
}
