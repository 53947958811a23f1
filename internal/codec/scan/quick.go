package scan

import (
	"encoding/binary"
	"math/bits"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Nearly every message is valid and has arrived whole, so it is scanned first in
// the cheapest way that can say so: with an offset and a count of the fields to
// come, and no record of where it has been. If that scan gives up, [progress]
// starts again, to find the fault or the place to go on from.

// Quick returns the size of the message at the start of data, or 0 unless that
// is whole, valid and within maxDepth. To limit its size, shorten data.
func Quick(data []byte, maxDepth int) int { return quickFields(data, 0, 1, maxDepth) }

// quickFields returns the end of the left messages that start at pos, or 0. Its
// loop has the containers that make up most traffic.
func quickFields(data []byte, pos, left, maxDepth int) int {
	for ; left > 0; left-- {
		if uint(pos) >= uint(len(data)) {
			return 0
		}
		switch code := data[pos]; {
		case code == Int:
			for left > 4 && pos < len(data)-4*IntSize && fourHeads(data, pos)&fourCodes == Int*eachHead && data[pos+4*IntSize] == Int {
				pos += 4 * IntSize
				left -= 4
			}
			pos += IntSize
		case code == String:
			if pos > len(data)-StringHead {
				return 0
			}
			length := countAt(data, pos+HeaderSize)
			pos += StringHead + length
			if !mutf8.ShortASCII(data, pos, length) && !isText(data, pos, length) {
				return 0
			}
		case code == List && left == 1:
			// Nothing follows this list, so its fields can take its place.
			if pos > len(data)-ListHead {
				return 0
			}
			count := countAt(data, pos+HeaderSize)
			if count > MaxItems || maxDepth == 0 {
				return 0
			}
			pos += ListHead
			left += count
			maxDepth--
		case layouts[code].shape == fixed:
			pos += int(layouts[code].head)
		default:
			pos = quickField(data, pos, maxDepth)
			if pos == 0 {
				return 0
			}
		}
	}
	if uint(pos) > uint(len(data)) {
		return 0
	}
	return pos
}

// quickField returns the end of the message at pos, in any container, or 0.
func quickField(data []byte, pos, maxDepth int) int {
	l := &layouts[data[pos]]
	if l.shape == unknown || int(l.head) > len(data)-pos {
		return 0
	}
	end := pos + int(l.head)
	count := countAt(data, end-2)
	switch l.shape {
	case fields:
		if count > MaxItems || maxDepth == 0 {
			return 0
		}
		end = quickFields(data, end, count, maxDepth-1)
	case text:
		end = quickStr(data, end-minStr)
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
	return end + int(l.tail)
}

// countAt returns the 16-bit count at pos. The caller has made sure that it is there.
func countAt(data []byte, pos int) int {
	return int(binary.BigEndian.Uint16(view.At[[2]byte](data, pos)[:]))
}

// Masks for the result of [fourHeads].
const (
	eachHead  = 0x0001_0001_0001_0001
	fourCodes = 0x00FF * eachHead
)

// fourHeads returns what would be the headers of four ints from pos on, in no
// particular order. Each takes 16 bits, with the name above the code. The caller
// has made sure that there are bytes for four.
func fourHeads(data []byte, pos int) uint64 {
	const twoHeads = 0xFFFF<<(8*IntSize) | 0xFFFF
	ints := view.At[[4 * IntSize]byte](data, pos)
	first := binary.LittleEndian.Uint64(ints[:]) & twoHeads
	second := binary.LittleEndian.Uint64(ints[2*IntSize:]) & twoHeads
	return first | bits.RotateLeft64(second, 32)
}

// isText reports whether data has length bytes of modified UTF-8 that end at end.
func isText(data []byte, end, length int) bool {
	if uint(end) > uint(len(data)) {
		return false
	}
	text := data[end-length : end]
	return length <= mutf8.Window && mutf8.Plain(text) || mutf8.FirstInvalid(text) < 0
}

// quickStr returns the end of the str at pos, or 0.
func quickStr(data []byte, pos int) int {
	if pos > len(data)-minStr {
		return 0
	}
	length := countAt(data, pos)
	end := pos + minStr + length
	if !mutf8.ShortASCII(data, end, length) && !isText(data, end, length) {
		return 0
	}
	return end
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

// skipShortRows passes up to left rows, for as long as their strings are short
// ASCII. It makes no call, so that its loop stays in registers.
func skipShortRows(data []byte, pos, left int) (newPos, stillLeft int) {
	for ; left > 0 && pos <= len(data)-minRow; left-- {
		name := countAt(data, pos)
		if name > len(data)-minRow-pos || !mutf8.ShortASCII(data, pos+minStr+name, name) {
			break
		}
		unitsStart := pos + minRow + name
		units := countAt(data, unitsStart-minStr)
		if !mutf8.ShortASCII(data, unitsStart+units, units) {
			break
		}
		pos = unitsStart + units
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
