package wire

import (
	"encoding/binary"
	"slices"

	"github.com/duskmsg/duskmsg/internal/mutf8"
	"github.com/duskmsg/duskmsg/internal/scan"
	"github.com/duskmsg/duskmsg/internal/view"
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
		if size := putPlainRow(out[len(out):cap(out)], item); size > 0 {
			out = out[:len(out)+size]
			continue
		}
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

// emptyRow is the size of a row whose strings are empty.
const emptyRow = 2 + 4 + 4 + 2

// putPlainRow writes an item at the start of free, and returns its size. It returns
// 0 if a string is not plain, or free has no window to spare.
func putPlainRow(free []byte, item *Item) int {
	name, units := len(item.Name), len(item.Units)
	if name|units > scan.MaxStringSize || len(free) < emptyRow+name+units+mutf8.Window {
		return 0
	}
	binary.BigEndian.PutUint16(free, uint16(name))
	if !mutf8.CopyPlain(free[2:], item.Name) {
		return 0
	}
	rest := free[2+name:]
	middle := (*[10]byte)(rest)
	binary.BigEndian.PutUint32(middle[:], uint32(item.Count))
	binary.BigEndian.PutUint32(middle[4:], uint32(item.Cost))
	binary.BigEndian.PutUint16(middle[8:], uint16(units))
	if !mutf8.CopyPlain(rest[10:], item.Units) {
		return 0
	}
	return emptyRow + name + units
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
		name, count, cost := c.str(start, &body), body.Int32(), body.Int32()
		dst = append(dst, Item{name, count, cost, c.str(start, &body)})
	}
	return dst
}

// consumePlainRows checks and reads in one pass a small transaction whose strings
// are all plain. For anything else it reports false, and the cursor stays.
func (c *Cursor) consumePlainRows(dst []Item) (_ []Item, ok bool) {
	const head = scan.HeaderSize + 2
	rest := c.data[c.pos:]
	if len(rest) < head || rest[0] != scan.Transaction || len(c.data) > shareMax {
		return nil, false
	}
	count := int(binary.BigEndian.Uint16(rest[scan.HeaderSize:]))
	if count == 0 || count*emptyRow > len(rest) {
		return nil, false
	}
	dst = slices.Grow(dst, count)
	items, frozen, pos := dst[len(dst):len(dst)+count], c.cut(c.pos, len(rest)), head
	for len(items) > 0 {
		var done int
		if done, pos = readShortRows(items, frozen, pos); done < len(items) {
			if pos, ok = readPlainRow(&items[done], frozen, pos); !ok {
				return nil, false
			}
			done++
		}
		items = items[done:]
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
		if numbers > len(data)-10 || !mutf8.ShortASCII(data, numbers, name) {
			return i, pos
		}
		middle := (*[10]byte)(data[numbers : numbers+10])
		units := int(binary.BigEndian.Uint16(middle[8:]))
		end := numbers + 10 + units
		if !mutf8.ShortASCII(data, end, units) {
			return i, pos
		}
		item := &items[i]
		item.Count, item.Cost = int32(binary.BigEndian.Uint32(middle[:])), int32(binary.BigEndian.Uint32(middle[4:]))
		item.Name, item.Units = rows[pos+2:numbers], rows[numbers+10:end]
		pos = end
	}
	return len(items), pos
}

// readPlainRow reads the row at pos, if it is whole and its strings are plain.
func readPlainRow(item *Item, rows string, pos int) (newPos int, ok bool) {
	row := scan.Body(view.Bytes(rows)[pos:])
	if len(row) < emptyRow || int(binary.BigEndian.Uint16(row)) > len(row)-emptyRow {
		return pos, false
	}
	name, count, cost, size := row.Str(), row.Int32(), row.Int32(), row.Count()
	if size > len(row) || !mutf8.Plain(name) || !mutf8.Plain(row[:size]) {
		return pos, false
	}
	*item = Item{view.String(name), count, cost, view.String(row[:size])}
	return pos + emptyRow + len(name) + size, true
}
