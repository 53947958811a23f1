package dusk

import (
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// The functions here are how generated code holds a type that is generated in another
// package, of which it can reach only the exported methods.

// AppendField calls the AppendDusk of a value that lies inside depth lists. If the
// whole then nests too deep, it takes the value back.
func AppendField(b []byte, name Name, depth int, appendDusk func([]byte, Name) ([]byte, error)) ([]byte, error) {
	out, err := appendDusk(b, name)
	if err == nil {
		err = Message{wire: view.String(out[len(b):])}.fitsBelow(depth)
	}
	if err != nil {
		return b, err
	}
	return out, nil
}

// ConsumeField reads the next message, within c's limits, and hands it to the MergeDusk
// of a value. An error stays in c, with its path and offset from c's start.
func ConsumeField(c *wire.Cursor, mergeDusk func(Message) error) {
	start := c.Offset()
	if m := (Message{wire: c.ConsumeWire()}); m.wire != "" {
		c.Check(start, mergeDusk(m))
	}
}
