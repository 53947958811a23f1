package wire

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// An enum is a generated one, whose String gives a value's name.
type enum interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
	fmt.Stringer
}

// UnmarshalEnum is the UnmarshalText of a generated enum, which has this name in its schema.
// It takes the name of one of the named values, or any number that T holds.
func UnmarshalEnum[T enum](text []byte, x *T, enumName string, named ...T) error {
	for _, v := range named {
		if v.String() == string(text) {
			*x = v
			return nil
		}
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil && int64(T(n)) == n && (T(n) < 0) == (n < 0) {
		*x = T(n)
		return nil
	}
	if n, err := strconv.ParseUint(string(text), 10, 64); err == nil && uint64(T(n)) == n && T(n) > 0 {
		*x = T(n)
		return nil
	}
	return fmt.Errorf("%w: want a name or number of enum %s", cause.ErrRange, enumName)
}

// UnquoteJSON is the UnmarshalJSON of a generated enum. It hands unmarshalText a JSON
// string or number, without quotes. As package json expects, null changes nothing.
func UnquoteJSON(text []byte, unmarshalText func([]byte) error) error {
	if string(text) == "null" {
		return nil
	}
	return unmarshalText(bytes.Trim(text, `"`))
}
