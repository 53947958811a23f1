package wire

import (
	"encoding/binary"
	"slices"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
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
	for i := 0; i < len(items); i++ {
		done, size := putPlainRows(out[len(out):cap(out)], items[i:])
		out = out[:len(out)+size]
		i += done
		if i == len(items) {
			break
		}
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

// A row is the name's length and text, a middle of fixed size, and the units' text.
const (
	rowMiddle = 4 + 4 + 2 // the count, the cost and the length of the units
	emptyRow  = 2 + rowMiddle
)

// putPlainRows writes items at the start of free, for as long as their strings are
// plain and they fit.
func putPlainRows(free []byte, items []Item) (done, size int) {
	for i := range items {
		item := &items[i]
		numbers := size + 2 + len(item.Name)
		if len(item.Name)|len(item.Units) > scan.MaxStringSize ||
			!mutf8.CopyPlain(free, size+2, item.Name) || !mutf8.CopyPlain(free, numbers+rowMiddle, item.Units) {
			return i, size
		}
		// Both strings fit, so what lies before each does.
		binary.BigEndian.PutUint16(view.At[[2]byte](free, size)[:], uint16(len(item.Name)))
		middle := view.At[[rowMiddle]byte](free, numbers)
		binary.BigEndian.PutUint32(middle[:], uint32(item.Count))
		binary.BigEndian.PutUint32(middle[4:], uint32(item.Cost))
		binary.BigEndian.PutUint16(middle[8:], uint16(len(item.Units)))
		size = numbers + rowMiddle + len(item.Units)
	}
	return len(items), size
}

// ConsumeTransaction reads a transaction and appends its items to dst.
func (c *Cursor) ConsumeTransaction(dst []Item) []Item {
	if all, ok := c.consumePlainRows(dst); ok {
		return all
	}
	start := c.pos
	body, ok := c.body(TypeTransaction)
	if !ok {
		return dst
	}
	count := body.Count()
	dst = slices.Grow(dst, count)
	for range count {
		dst = append(dst, Item{Name: c.str(start, &body), Count: body.Int32(), Cost: body.Int32(), Units: c.str(start, &body)})
	}
	return dst
}

// consumePlainRows checks and reads in one pass a small transaction whose strings
// are all plain. For anything else it reports false, and the cursor stays.
func (c *Cursor) consumePlainRows(dst []Item) (_ []Item, ok bool) {
	const head = scan.HeaderSize + 2
	rest := c.data[c.pos:]
	if len(rest) < head || rest[0] != scan.Transaction || len(c.data) > maxSharedSize {
		return nil, false
	}
	count := int(binary.BigEndian.Uint16(rest[scan.HeaderSize:]))
	if count == 0 || count*emptyRow > len(rest) {
		return nil, false
	}
	dst = slices.Grow(dst, count)
	items := dst[len(dst) : len(dst)+count]
	frozen := c.cut(c.pos, len(rest))

	// readShortRows is the quicker loop, but it needs 16 bytes before the end of each
	// string, which the first row may lack. It stops at the first long word, and
	// readPlainRows takes all the rest: switching back and forth costs more than it saves.
	pos, ok := readPlainRows(items[:1], frozen, head)
	if !ok {
		return nil, false
	}
	done, pos := readShortRows(items[1:], frozen, pos)
	pos, ok = readPlainRows(items[1+done:], frozen, pos)
	if !ok {
		return nil, false
	}
	c.pos += pos
	return dst[:len(dst)+count], true
}

// readShortRows reads rows from pos on, for as long as their strings are short
// ASCII. It makes no call, so that its loop stays in registers.
func readShortRows(items []Item, rows string, pos int) (done, newPos int) {
	data := view.Bytes(rows)
	for i := range items {
		head, _ := view.Uint32(data, pos) // if there is none, there are no numbers either
		name := int(head >> 16)
		numbers := pos + 2 + name
		if numbers > len(data)-rowMiddle || !mutf8.ShortASCII(data, numbers, name) {
			return i, pos
		}
		middle := (*[rowMiddle]byte)(data[numbers : numbers+rowMiddle])
		units := int(binary.BigEndian.Uint16(middle[8:]))
		end := numbers + rowMiddle + units
		if !mutf8.ShortASCII(data, end, units) {
			return i, pos
		}
		item := &items[i]
		item.Count = int32(binary.BigEndian.Uint32(middle[:]))
		item.Cost = int32(binary.BigEndian.Uint32(middle[4:]))
		item.Name = rows[pos+2 : numbers]
		item.Units = rows[numbers+rowMiddle : end]
		pos = end
	}
	return len(items), pos
}

// readPlainRows reads rows from pos on. It reports false unless they are all whole,
// and their strings plain.
func readPlainRows(items []Item, rows string, pos int) (newPos int, ok bool) {
	data := view.Bytes(rows)
	for i := range items {
		head, _ := view.Uint32(data, pos) // if there is none, there are no numbers either
		numbers := pos + 2 + int(head>>16)
		if numbers > len(data)-rowMiddle {
			return pos, false
		}
		middle := (*[rowMiddle]byte)(data[numbers : numbers+rowMiddle])
		end := numbers + rowMiddle + int(binary.BigEndian.Uint16(middle[8:]))
		if end > len(data) {
			return pos, false
		}
		item := &items[i]
		item.Count = int32(binary.BigEndian.Uint32(middle[:]))
		item.Cost = int32(binary.BigEndian.Uint32(middle[4:]))
		item.Name = rows[pos+2 : numbers]
		item.Units = rows[numbers+rowMiddle : end]
		if !mutf8.Plain(view.Bytes(item.Name)) || !mutf8.Plain(view.Bytes(item.Units)) {
			return pos, false
		}
		pos = end
	}
	return pos, true
}
