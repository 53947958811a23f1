package packed

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
)

// refusal returns an error that has no place in a payload.
func refusal(cause error, detail string) error {
	return &dusk.Error{Offset: -1, Err: cause, Detail: detail}
}

// faultAt returns an error in the value that starts at this bit.
func faultAt(bit int64, cause error, detail string) error {
	return refusal(cause, fmt.Sprintf("bit %d of the payload: %s", bit, detail))
}
