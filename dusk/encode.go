package dusk

import (
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A Marshaler encodes itself. AppendDusk appends exactly one message, of this name.
type Marshaler interface {
	AppendDusk(b []byte, name Name) ([]byte, error)
}

// An Encodable is a Marshaler that knows its own name, as each message type that
// duskgen writes does.
type Encodable interface {
	Marshaler
	DuskName() Name
}

// Encode returns v as a Message, which is invalid if v can't be encoded, or if
// its AppendDusk appends anything but one valid message of its name. It gives what
// [Marshal] does, with no reflection. Up to about 50 KiB it allocates once. The
// Encode method of a generated type calls it. v must not be a nil pointer.
func Encode[T Encodable](v T) Message {
	buf := scratch.Get().(*[]byte)
	name := v.DuskName()
	b, err := v.AppendDusk(*buf, name)
	if err != nil {
		return copyAndRelease(buf, nil, namedError(name, err))
	}
	return copyAndRelease(buf, b, checkAppended(b, name, (*T)(nil)))
}

// namedError returns a Marshaler's error with a path that starts at its name.
func namedError(name Name, err error) error {
	if e, ok := err.(*Error); ok && len(e.Path) > 0 && e.Path[0] == name {
		return e
	}
	return wire.In(name, err)
}

// checkAppended makes sure that added is what a Marshaler promises. The error
// names the type of marshaler, whose value is not used.
func checkAppended(added []byte, name Name, marshaler any) error {
	widest := wire.Limits{MaxSize: scan.MaxSize, MaxDepth: scan.MaxDepth}
	if !isMessage(added) {
		if e := errorOf(widest.Check(added)); e != nil {
			return trail(0).then(name).errorf(e.Err, "%T.AppendDusk must append one message: %s", marshaler, e.Detail)
		}
	}
	if Name(added[1]) != name {
		return trail(0).then(name).errorf(ErrType, "%T.AppendDusk must use the name that it is given", marshaler)
	}
	return nil
}
