package wire

import (
	"encoding/binary"
	"slices"

	"github.com/duskmsg/duskmsg/internal/scan"
)

// An Item is one row of a transaction.
type Item struct {
	Name  string `json:"name"`
	Count int32  `json:"count"`
	Cost  int32  `json:"cost"`
	Units string `json:"units"`
}

// AppendTransaction appends up to 32,767 items as one message.
func AppendTransaction(b []byte, name Name, items []Item) ([]byte, error) {
	if len(items) > scan.MaxItems {
		return b, tooMany(name, len(items), scan.MaxItems)
	}
	out := binary.BigEndian.AppendUint16(append(b, scan.Transaction, byte(name)), uint16(len(items)))
	for i := range items {
		item := &items[i]
		var err error
		if out, err = appendStr(out, item.Name); err == nil {
			out = binary.BigEndian.AppendUint64(out, uint64(uint32(item.Count))<<32|uint64(uint32(item.Cost)))
			out, err = appendStr(out, item.Units)
		}
		if err != nil {
			return b, inItem(name, i, err)
		}
	}
	return out, nil
}

// ConsumeTransaction reads a transaction and appends its items to dst.
func (c *Cursor) ConsumeTransaction(dst []Item) []Item {
	start := c.pos
	body, ok := c.body(TypeTransaction)
	if !ok {
		return dst
	}
	count := body.Count()
	dst = slices.Grow(dst, count)
	for range count {
		name, count, cost := c.str(start, &body), body.Int32(), body.Int32()
		dst = append(dst, Item{name, count, cost, c.str(start, &body)})
	}
	return dst
}
