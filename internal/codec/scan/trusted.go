package scan

import (
	"encoding/binary"
	"iter"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Size returns the size of the valid message at the start of data.
func Size(data []byte) int {
	if data[0] == Int {
		return IntSize
	}
	return sizeByLayout(data)
}

func sizeByLayout(data []byte) int {
	l := &layouts[data[0]]
	size := int(l.head)
	if l.shape == fixed {
		return size
	}
	count := int(binary.BigEndian.Uint16(data[size-2:]))
	switch l.shape {
	case text:
		size += count
	case fields:
		for range count {
			size += Size(data[size:])
		}
	case texts:
		for range count {
			size += strSize(data[size:])
		}
	case rows:
		for range count {
			size += strSize(data[size:]) + rowNumbers
			size += strSize(data[size:])
		}
	case grid:
		whole, _ := gridSize(data[:size])
		return int(whole)
	case counted:
		whole, _ := countedSize(data, size)
		return int(whole)
	}
	return size + int(l.tail)
}

func strSize(b []byte) int { return minStr + int(binary.BigEndian.Uint16(b)) }

// Fields returns the count and the bytes of a valid list's fields.
func Fields(list []byte) (count int, data []byte) {
	l := &layouts[list[0]]
	return int(binary.BigEndian.Uint16(list[HeaderSize:])), list[l.head : len(list)-int(l.tail)]
}

// ID returns the entity id of a valid message, if it has one.
func ID(msg []byte) (int64, bool) {
	if !HasID(msg[0]) {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(msg[IDOffset(msg):])), true
}

// IDOffset returns where a whole entity variant keeps its id.
func IDOffset(msg []byte) int {
	if Plain(msg[0]) == List {
		return len(msg) - IDSize
	}
	return HeaderSize
}

// Find returns where the first field of this name starts and ends in a valid
// list. If there is none, both are 0.
//
// It steps from header to header. Ints are the most common fields and all have one
// size, so at an int it tests four headers at once, and passes all four if they
// are ints of other names.
func Find(list []byte, name byte) (start, end int) {
	left := int(list[HeaderSize])<<8 | int(list[HeaderSize+1])
	fields := list[:len(list)-int(layouts[list[0]].tail)]
	wanted := (uint64(name)<<8 | Int) * eachHead
	for start = ListHead; start < len(fields)-1; left-- {
		switch code := fields[start]; {
		case code == Int:
			if start <= len(fields)-4*IntSize && otherInts(fourHeads(fields, start)^wanted) {
				start += 4 * IntSize
				left -= 3
				continue
			}
			end = start + IntSize
		case code == String:
			end = start + StringHead + int(fields[start+2])<<8 + int(fields[start+3])
		case layouts[code].shape == fixed:
			end = start + int(layouts[code].head)
		default:
			return findAmongAny(fields, start, left, name)
		}
		if fields[start+1] == name {
			return start, end
		}
		start = end
	}
	return 0, 0
}

// findAmongAny goes on from a field that takes a call to measure. That is kept
// out of Find's loop, so that the loop stays in registers.
func findAmongAny(fields []byte, start, left int, name byte) (_, end int) {
	for ; left > 0; left-- {
		end = FieldEnd(view.String(fields), start, left)
		if fields[start+1] == name {
			return start, end
		}
		start = end
	}
	return 0, 0
}

// otherInts takes the bits in which four headers differ from that of a wanted int,
// and reports whether all four have its code and none has its name.
func otherInts(difference uint64) bool {
	someEqual := (difference - eachHead) &^ difference & (0x8000 * eachHead)
	return difference&fourCodes|someEqual == 0
}

// NoField is an invalid code, which [FieldEnd] takes for a field of no bytes.
const NoField = "\x13"

// FieldEnd returns the end of the field at start, where the last left fields of
// a valid list begin.
func FieldEnd(fields string, start, left int) int {
	if fields[start] == Int {
		return start + IntSize
	}
	return otherFieldEnd(fields, start, left)
}

func otherFieldEnd(fields string, start, left int) int {
	switch l := &layouts[fields[start]]; {
	case fields[start] == String:
		return start + StringHead + int(fields[start+2])<<8 + int(fields[start+3])
	case l.shape <= fixed:
		return start + int(l.head)
	case left == 1: // not measuring it makes going down a chain of lists linear
		return len(fields)
	}
	return start + sizeByLayout(view.Bytes(fields[start:]))
}

// Depth returns how many lists deep a valid message goes.
func Depth(msg []byte) int {
	depth, _ := depthAndSize(msg)
	return depth
}

func depthAndSize(data []byte) (depth, size int) {
	if Plain(data[0]) != List {
		return 0, Size(data)
	}
	size = ListHead
	for range binary.BigEndian.Uint16(data[HeaderSize:]) {
		d, n := depthAndSize(data[size:])
		depth = max(depth, d)
		size += n
	}
	return depth + 1, size + int(layouts[data[0]].tail)
}

// Walk yields a valid message and all those inside it, each list before its
// fields, with the number of lists around each. It measures all lists in one
// pass first, so its cost doesn't grow with their depth.
func Walk(msg []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) { walk(msg, yield) }
}

func walk(msg []byte, yield func(int, []byte) bool) {
	if Plain(msg[0]) != List {
		yield(0, msg)
		return
	}
	var few [32]int32
	sizes, _ := measureLists(few[:0], msg)
	visit(msg, 0, sizes, yield)
}

// measureLists appends the size of the list at the start of data, then those
// of the lists inside it, in the order in which they start.
func measureLists(sizes []int32, data []byte) (_ []int32, size int) {
	l := &layouts[data[0]]
	own := len(sizes)
	sizes = append(sizes, 0)
	size = int(l.head)
	for range binary.BigEndian.Uint16(data[HeaderSize:]) {
		var n int
		if field := data[size:]; Plain(field[0]) == List {
			sizes, n = measureLists(sizes, field)
		} else {
			n = Size(field)
		}
		size += n
	}
	size += int(l.tail)
	sizes[own] = int32(size)
	return sizes, size
}

// visit yields list and its contents, and returns the sizes that it didn't use.
func visit(list []byte, depth int, sizes []int32, yield func(int, []byte) bool) (_ []int32, ok bool) {
	_, rest := Fields(list)
	sizes = sizes[1:]
	ok = yield(depth, list)
	for ok && len(rest) > 0 {
		var n int
		if Plain(rest[0]) == List {
			n = int(sizes[0])
			sizes, ok = visit(rest[:n], depth+1, sizes, yield)
		} else {
			n = Size(rest)
			ok = yield(depth+1, rest[:n])
		}
		rest = rest[n:]
	}
	return sizes, ok
}
