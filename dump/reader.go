package dump

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/jsonform"
	"github.com/duskmsg/duskmsg/internal/codec/textfile"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// textPerByte bounds the text of a message, with its indentation and comments,
// as a multiple of the size limit.
const textPerByte = 256

// A Reader reads messages in the text form or the JSON form, or in both by
// turns. JSON may have an array around its messages. The text may be UTF-8 or,
// after a byte order mark, UTF-16.
type Reader struct {
	lexer
	schema *schema.Schema
	limits wire.Limits
	out    []byte // the wire bytes so far

	inArray bool // the last message was an element of a JSON array
}

// NewReader returns a Reader with the default limits. The schema, which may be
// nil, gives the numbers of symbols that stand without one, and packs edited fields.
func NewReader(text io.Reader, s *schema.Schema) *Reader {
	r := &Reader{schema: s}
	r.source = bufio.NewReader(textfile.NewReader(text))
	r.here = position{line: 1, column: 1}
	r.SetLimits(dusk.Limits{})
	return r
}

// SetLimits applies l to the messages that follow. The text of one may be 256
// times as long as l.MaxSize, and its JSON 32 times, plus 4 KiB.
func (r *Reader) SetLimits(l dusk.Limits) {
	r.limits = wire.Limits(l).Effective()
	r.limit = textPerByte*int64(r.limits.MaxSize) + 4096
}

// Read returns the next message as soon as its text is complete, or [io.EOF].
// Any other error is final: a [*SyntaxError], or that of the source. With an
// error, the Message is invalid and holds that error.
func (r *Reader) Read() (dusk.Message, error) {
	r.budget = math.MaxInt64 // comments between messages take no memory
	r.passArrayMarks()
	first := r.peek()
	r.budget = r.limit
	if first == endOfText && r.err == nil {
		return dusk.Invalid(io.EOF), io.EOF
	}
	if first == '{' {
		return r.readJSON()
	}
	r.out = r.out[:0]
	r.message()
	if r.err != nil {
		return dusk.Invalid(r.err), r.err
	}
	return dusk.Limits(r.limits).Parse(r.out)
}

// passArrayMarks takes the brackets and the comma that may precede a message in JSON.
func (r *Reader) passArrayMarks() {
	if r.inArray && !r.accept(',') {
		if !r.accept(']') {
			r.want(`"," or "]"`)
		}
		r.inArray = false
	}
	for !r.inArray && r.accept('[') {
		r.inArray = !r.accept(']')
	}
	if r.inArray && r.peek() != '{' {
		r.want("a JSON object")
	}
}

// All yields messages until the text ends. It never yields [io.EOF], and stops
// after any other error.
func (r *Reader) All() iter.Seq2[dusk.Message, error] {
	return func(yield func(dusk.Message, error) bool) {
		for {
			m, err := r.Read()
			if err == io.EOF || !yield(m, err) || err != nil {
				return
			}
		}
	}
}

func (r *Reader) readJSON() (dusk.Message, error) {
	text := r.object(jsonform.MaxText(r.limits))
	if r.err != nil {
		return dusk.Invalid(r.err), r.err
	}
	m, err := dusk.Limits(r.limits).ParseJSON(text)
	if e, ok := errors.AsType[*dusk.Error](err); ok {
		r.path = e.Path
		r.failAt(r.start.after(text[:e.Offset]), e.Err, "%s", e.Detail)
	}
	return m, r.err
}
