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

// invalid returns a Message whose error is err, a *dusk.Error. Package dusk has
// no constructor for that, so this fills in the error of one that it refuses,
// which is made anew for each call.
func invalid(err error) dusk.Message {
	m := dusk.Custom(0, dusk.TypeInvalid, nil)
	*m.Err().(*dusk.Error) = *err.(*dusk.Error)
	return m
}
