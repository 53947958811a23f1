package scan

import (
	"encoding/binary"

	"github.com/duskmsg/duskmsg/internal/mutf8"
	"github.com/duskmsg/duskmsg/internal/view"
)

// Nearly every message is valid and has arrived whole, so it is scanned first in
// the cheapest way that can say so: with an offset and a count of the fields to
// come, and no record of names or open lists. If that scan gives up, [progress]
// starts again, to find the fault or the place to go on from.

// Quick returns the size of the message at the start of data, or 0 unless that
// is whole, valid and within maxDepth. To limit its size, shorten data.
func Quick(data []byte, maxDepth int) int { return quickFields(data, 0, 1, maxDepth) }

// quickFields returns the end of the left messages that start at pos, or 0.
func quickFields(data []byte, pos, left, maxDepth int) int {
	for left > 0 {
		if pos >= len(data) {
			return 0
		}
		l := &layouts[data[pos]]
		if l.shape == unknown || int(l.head) > len(data)-pos {
			return 0
		}
		end := pos + int(l.head)
		count := int(binary.BigEndian.Uint16(data[end-2 : end]))
		left--

		switch l.shape {
		case fields:
			if count > MaxItems || maxDepth == 0 {
				return 0
			}
			if left == 0 && l.tail == 0 {
				// Nothing follows this list, so its fields can take its place.
				left = count
				maxDepth--
			} else if end, count = skipOrdinary(data, end, count); count > 0 {
				end = quickFields(data, end, count, maxDepth-1)
			}
		case text:
			end = quickText(data, end, count)
		case texts:
			end = quickStrings(data, end, count)
		case rows:
			end = quickRows(data, end, count)
		case grid, counted:
			end = quickPayload(data, pos, l)
		}
		if end == 0 || int(l.tail) > len(data)-end {
			return 0
		}
		pos = end + int(l.tail)
		if left > 0 {
			pos, left = skipOrdinary(data, pos, left)
		}
	}
	return pos
}

// skipOrdinary passes up to left of the numbers and short ASCII strings that make
// up most traffic, and stops at anything else. It makes no call, so that its loop
// stays in registers.
func skipOrdinary(data []byte, pos, left int) (newPos, stillLeft int) {
	for ; left > 0 && uint(pos) < uint(len(data)); left-- {
		size := 0
		switch code := data[pos]; {
		case code == Int:
			for left > 4 && len(data)-pos > 4*intSize && fourMoreInts(view.At[intRun](data, pos)) {
				pos += 4 * intSize
				left -= 4
			}
			size = intSize
		case code == String:
			head, ok := view.Uint32(data, pos)
			length := int(uint16(head))
			size = stringHead + length
			if !ok || !mutf8.ShortASCII(data, pos+size, length) {
				return pos, left
			}
		case layouts[code].shape == fixed:
			size = int(layouts[code].head)
		default:
			return pos, left
		}
		if size > len(data)-pos {
			break
		}
		pos += size
	}
	return pos, left
}

// An intRun has room for four ints, and the code of what follows them.
type intRun = [4*intSize + 1]byte

// fourMoreInts reports whether four ints follow the one that b starts with.
func fourMoreInts(b *intRun) bool {
	return b[intSize] == Int && b[2*intSize] == Int && b[3*intSize] == Int && b[4*intSize] == Int
}

// quickText returns the end of the length bytes of text at pos, or 0.
func quickText(data []byte, pos, length int) int {
	if length > len(data)-pos || mutf8.FirstInvalid(data[pos:pos+length]) >= 0 {
		return 0
	}
	return pos + length
}

// quickStr returns the end of the str at pos, or 0.
func quickStr(data []byte, pos int) int {
	if minStr > len(data)-pos {
		return 0
	}
	length := int(binary.BigEndian.Uint16(data[pos:]))
	if end := pos + minStr + length; mutf8.ShortASCII(data, end, length) {
		return end
	}
	return quickText(data, pos+minStr, length)
}

// quickStrings returns the end of the count strs at pos, or 0.
func quickStrings(data []byte, pos, count int) int {
	for ; count > 0 && pos > 0; count-- {
		pos = quickStr(data, pos)
	}
	return pos
}

// quickRows returns the end of the count rows at pos, or 0.
func quickRows(data []byte, pos, count int) int {
	if count > MaxItems {
		return 0
	}
	for pos > 0 {
		pos, count = skipShortRows(data, pos, count)
		if count == 0 {
			break
		}
		pos = quickStr(data, pos)
		if pos == 0 || rowNumbers > len(data)-pos {
			return 0
		}
		pos = quickStr(data, pos+rowNumbers)
		count--
	}
	return pos
}

// skipShortRows is [skipOrdinary] for rows whose strings are short ASCII.
func skipShortRows(data []byte, pos, left int) (newPos, stillLeft int) {
	for ; left > 0; left-- {
		head, _ := view.Uint32(data, pos) // if there is none, the row ends too soon below
		name := int(head >> 16)
		nameEnd := pos + minStr + name
		if !mutf8.ShortASCII(data, nameEnd, name) {
			break
		}
		middle, ok := view.Uint32(data, nameEnd+rowNumbers+minStr-4)
		units := int(uint16(middle))
		end := nameEnd + rowNumbers + minStr + units
		if !ok || !mutf8.ShortASCII(data, end, units) {
			break
		}
		pos = end
	}
	return pos, left
}

// quickPayload returns the end of the map, bytes or custom message at pos, or 0.
func quickPayload(data []byte, pos int, l *layout) int {
	var size int64
	var why stop
	if l.shape == grid {
		size, why = gridSize(data[pos:][:l.head])
	} else {
		size, why = countedSize(data[pos:], int(l.head))
	}
	if why != proceed || size > int64(len(data)-pos) {
		return 0
	}
	return pos + int(size)
}
