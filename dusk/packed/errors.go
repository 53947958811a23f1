package packed

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
)

// newError returns an error that points to no particular bit of a payload.
func newError(cause error, detail string) error {
	return &dusk.Error{Offset: -1, Err: cause, Detail: detail}
}

// errorAtBit returns an error in the value that starts at this bit.
func errorAtBit(bit int64, cause error, detail string) error {
	return newError(cause, fmt.Sprintf("bit %d of the payload: %s", bit, detail))
}
