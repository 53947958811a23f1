package wire

import (
	"encoding/binary"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// entityStep leads from the code of a number or a notify to its entity variant's.
const entityStep = 8

// AppendEntityHead appends what comes before the value in the entity variant of
// t, which is a number or a notify. The caller appends the value, big-endian.
func AppendEntityHead(b []byte, name Name, t Type, id int64) []byte {
	u := uint64(id)
	return append(b, byte(t+entityStep), byte(name),
		byte(u>>56), byte(u>>48), byte(u>>40), byte(u>>32), byte(u>>24), byte(u>>16), byte(u>>8), byte(u))
}

// SetEntityID turns b[start:], which is one whole message, into its entity
// variant, or changes the id that it has. An entity-update gets it as both ids.
func SetEntityID(b []byte, start int, id int64) ([]byte, error) {
	code := b[start]
	variant, ok := scan.EntityCode(code)
	if !ok {
		return b, refuse(Name(b[start+1]), cause.ErrType, Type(code).String()+" has no entity variant")
	}
	if code != variant {
		b = binary.BigEndian.AppendUint64(b, 0)
		if code != scan.List { // a list's id follows its fields
			body := b[start+scan.HeaderSize:]
			copy(body[scan.IDSize:], body)
		}
		b[start] = variant
	}
	msg := b[start:]
	binary.BigEndian.PutUint64(msg[scan.IDOffset(msg):], uint64(id))
	if code == scan.EntityUpdate {
		binary.BigEndian.PutUint64(scan.BodyOf(msg), uint64(id))
	}
	return b, nil
}

// An Entity is the value of an entity-update: something that comes into view.
type Entity struct {
	ID    int64  `json:"id,string"`
	Name  string `json:"name"`
	Kind  int8   `json:"kind"`
	X     int16  `json:"x"`
	Y     int16  `json:"y"`
	Image int16  `json:"image"`
	Step  int16  `json:"step"`

	// ID2 is nil unless the second copy of the id, which the format carries,
	// differs from ID.
	ID2 *int64 `json:"id2,string,omitempty"`
}

// AppendEntityUpdate appends an entity-update.
func AppendEntityUpdate(b []byte, name Name, e Entity) ([]byte, error) {
	second := e.ID
	if e.ID2 != nil {
		second = *e.ID2
	}
	out := binary.BigEndian.AppendUint64(append(b, scan.EntityUpdate, byte(name)), uint64(e.ID))
	out, err := appendStr(binary.BigEndian.AppendUint64(out, uint64(second)), e.Name)
	if err != nil {
		return b, In(name, err)
	}
	return appendInt16s(append(out, byte(e.Kind)), e.X, e.Y, e.Image, e.Step), nil
}

// ConsumeEntityUpdate reads an entity-update.
func (c *Cursor) ConsumeEntityUpdate() (e Entity) {
	start := c.pos
	body, ok := c.body(TypeEntityUpdate)
	if !ok {
		return e
	}
	e.ID, _ = scan.ID(c.data[start:c.pos])
	if second := body.Int64(); second != e.ID {
		e.ID2 = new(second)
	}
	e.Name = c.str(start, &body)
	e.Kind = body.Int8()
	e.X, e.Y, e.Image, e.Step = body.Int16(), body.Int16(), body.Int16(), body.Int16()
	return e
}

func appendInt16s(b []byte, values ...int16) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}
