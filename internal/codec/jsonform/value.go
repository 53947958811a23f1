package jsonform

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// The methods here read one JSON value of an expected kind. After an error they
// do nothing, so they can be handed absent values.

// maxKeys is the most keys that an object of the JSON form has.
const maxKeys = 10

// members returns an object's values in the order of keys. It refuses any other key.
func (r *reader) members(object value, keys []string) (values [maxKeys]value) {
	if !r.expect(object, "{", "an object") {
		return values
	}
	index := -1 // of the key whose value is next, or -1 if a key is
	for v := range r.children(object) {
		if index >= 0 {
			values[index] = v
			index = -1
			continue
		}
		key := view.String(r.unquote(v))
		index = slices.Index(keys, key)
		if index < 0 {
			r.fail(v, cause.ErrSyntax, "unknown key %+.32q", key)
			break
		}
		if values[index].present() {
			r.fail(v, cause.ErrSyntax, "the key %q is repeated", key)
			break
		}
	}
	return values
}

// require fails if v, which is the value of an object's key, is absent.
func (r *reader) require(object value, key string, v value) {
	if !v.present() {
		r.fail(object, cause.ErrSyntax, "the key %q is missing", key)
	}
}

// array calls element for each of at most limit elements, and returns their number.
func (r *reader) array(v value, limit int, element func(value)) (count int) {
	if !r.expect(v, "[", "an array") {
		return 0
	}
	for child := range r.children(v) {
		count++
		if count > limit {
			r.fail(child, cause.ErrCount, "the limit is %d items", limit)
		}
		element(child)
		r.checkSize(child)
		if r.err != nil {
			break
		}
	}
	return count
}

// unquote returns a string in modified UTF-8, valid until the next call.
func (r *reader) unquote(v value) []byte {
	if !r.expect(v, `"`, "a string") {
		return nil
	}
	content := r.text[v.start+1 : v.end-1]
	if !slices.ContainsFunc(content, func(c byte) bool { return c == '\\' || c >= utf8.RuneSelf }) {
		return content // valid JSON has no raw control character, so nothing needs converting
	}
	text, at, err := literal.Unquote(r.scratch[:0], content)
	r.scratch = text
	if err != nil {
		r.failAt(v.start+1+at, cause.ErrString, "%v", err)
	}
	return text
}

const numberStarts = "-0123456789"

func (r *reader) integer(v value, lo, hi int64) int64 {
	if !r.expect(v, numberStarts, "a number") {
		return 0
	}
	n, err := literal.ParseInt(r.scalar(v), lo, hi)
	r.checkLiteral(v, err)
	return n
}

func (r *reader) long(v value) int64 {
	if !r.expect(v, numberStarts+`"`, "a number, or one in a string") {
		return 0
	}
	n, err := literal.ParseInt(r.scalar(v), math.MinInt64, math.MaxInt64)
	r.checkLiteral(v, err)
	return n
}

func (r *reader) float(v value, kind literal.Float) int64 {
	if !r.expect(v, numberStarts+`"`, "a number") {
		return 0
	}
	bits, err := kind.Parse(r.scalar(v))
	r.checkLiteral(v, err)
	return int64(bits)
}

// scalar returns the text of a number or the content of a string, valid until
// the next call.
func (r *reader) scalar(v value) string {
	if r.text[v.start] == '"' {
		return view.String(r.unquote(v))
	}
	return view.String(r.text[v.start:v.end])
}

func (r *reader) checkLiteral(v value, err error) {
	if e, ok := errors.AsType[*literal.Error](err); ok {
		r.fail(v, e.Cause, "%s", e.Detail)
	}
}

// expect reports whether all is well, and v starts with one of these bytes.
func (r *reader) expect(v value, starts, what string) bool {
	if r.err == nil && strings.IndexByte(starts, r.text[v.start]) < 0 {
		r.fail(v, cause.ErrType, "want %s", what)
	}
	return r.err == nil
}
