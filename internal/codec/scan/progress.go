package scan

import (
	"encoding/binary"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
)

// progress is how far the check of one message has come. It moves by whole
// steps (a field, an item, the start or end of a list), and a step that lacks
// bytes changes nothing. So the verdict doesn't depend on how the bytes arrive.
//
// Each count that is read promises bytes: a list of 1,000 fields has at least 1,000
// headers to come. Their sum is kept in owed, so that a message which can't fit the
// size limit is refused at once, before its bytes have been waited for.
type progress struct {
	maxSize int
	pos     int // where the next step starts
	owed    int // the fewest bytes that must follow pos, by the counts read so far
	depth   int // open lists
	left    int // fields to come in the innermost
	faultAt int // after a fault, its distance from pos

	items     int // strs or rows to come in the current field
	itemShape shape
	itemsName byte
}

// A frame is an open list.
type frame struct {
	resume uint16 // the fields that follow it in its parent
	name   byte
	tail   uint8
}

const (
	minStr = 2
	minRow = 2*minStr + rowNumbers
)

func begin(maxSize int) progress {
	return progress{maxSize: maxSize, owed: HeaderSize, left: 1}
}

// advance scans until the message is complete or can't go on.
func (p *progress) advance(data []byte, stack []frame) stop {
	for {
		var why stop
		switch {
		case p.items > 0:
			why = p.item(data)
		case p.left > 0:
			p.skipWhole(data)
			if p.left > 0 {
				why = p.field(data, stack)
			}
		case p.depth > 0:
			why = p.closeList(data, stack[p.depth-1])
		default:
			return proceed
		}
		if why != proceed {
			return why
		}
	}
}

// skipWhole passes the numbers and strings that [Quick] accepts, staying clear of
// the size limit. It leaves the other containers to field: Quick might go far into
// one, only to find that it is incomplete.
func (p *progress) skipWhole(data []byte) {
	data = data[:max(0, min(len(data), p.maxSize-p.owed))]
	for p.left > 0 && p.pos < len(data) {
		size := FixedSize(data[p.pos:])
		if data[p.pos] == String {
			size = max(0, quickStr(data, p.pos+HeaderSize)-p.pos)
		}
		if size == 0 {
			return
		}
		p.pos += size
		p.owed -= HeaderSize
		p.left--
	}
}

// checkStep checks that a step of size bytes has arrived, and that the message can
// still fit the limit after it. more is what the step adds to p.owed.
func (p *progress) checkStep(data []byte, size int64, more int) stop {
	switch end := int64(p.pos) + size; {
	case end+int64(p.owed)+int64(more) > int64(p.maxSize):
		return tooLarge
	case end > int64(len(data)):
		return incomplete
	}
	return proceed
}

// field takes one message, or the head of one that has fields or items.
func (p *progress) field(data []byte, stack []frame) stop {
	rest := data[p.pos:]
	if len(rest) > 0 && layouts[rest[0]].shape == unknown {
		return unknownCode
	}
	if len(rest) < HeaderSize {
		return incomplete
	}
	l := &layouts[rest[0]]
	if l.shape == fields && p.depth == len(stack) {
		return tooDeep
	}
	head := int(l.head)
	tail := int(l.tail)
	if why := p.checkStep(data, int64(head), tail-HeaderSize); why != proceed {
		return why
	}

	size := int64(head)
	more := -HeaderSize // this field's header is no longer owed
	count := int(binary.BigEndian.Uint16(rest[head-2:]))
	var why stop
	switch l.shape {
	case text:
		size += int64(count + tail)
	case texts:
		more += count * minStr
	case fields:
		more += count*HeaderSize + tail
	case rows:
		more += count * minRow
	case grid:
		size, why = gridSize(rest[:head])
	case counted:
		size, why = countedSize(rest, head)
	}
	if (l.shape == fields || l.shape == rows) && count > MaxItems {
		why = tooManyItems
	}
	if why == proceed {
		why = p.checkStep(data, size, more)
	}
	if why == proceed && l.shape == text {
		why = p.checkText(rest, head, count)
	}
	if why != proceed {
		return why
	}

	p.pos += int(size)
	p.owed += more
	p.left--
	switch l.shape {
	case fields:
		stack[p.depth] = frame{resume: uint16(p.left), name: rest[1], tail: l.tail}
		p.depth++
		p.left = count
	case texts, rows:
		p.items = count
		p.itemShape = l.shape
		p.itemsName = rest[1]
	}
	return proceed
}

func (p *progress) closeList(data []byte, list frame) stop {
	tail := int(list.tail)
	if tail > len(data)-p.pos {
		return incomplete
	}
	p.pos += tail
	p.owed -= tail
	p.depth--
	p.left = int(list.resume)
	return proceed
}

// item takes one str of a strings, or one row of a transaction.
func (p *progress) item(data []byte) stop {
	rest := data[p.pos:]
	least := minStr
	if p.itemShape == rows {
		least = minRow
	}
	if len(rest) < minStr {
		return incomplete
	}
	first := int(binary.BigEndian.Uint16(rest)) // the length of the first str
	second := 0                                 // and of a row's other one
	why := p.checkStep(data, int64(least+first), -least)
	if why == proceed && p.itemShape == rows {
		second = int(binary.BigEndian.Uint16(rest[least+first-minStr:]))
		why = p.checkStep(data, int64(least+first+second), -least)
	}
	if why == proceed {
		why = p.checkText(rest, minStr, first)
	}
	if why == proceed && second > 0 {
		why = p.checkText(rest, least+first, second)
	}
	if why == proceed {
		p.pos += least + first + second
		p.owed -= least
		p.items--
	}
	return why
}

func (p *progress) checkText(step []byte, start, size int) stop {
	if mutf8.ShortASCII(step, start+size, size) {
		return proceed
	}
	if i := mutf8.FirstInvalid(step[start:][:size]); i >= 0 {
		p.faultAt = start + i
		return badString
	}
	return proceed
}

// gridSize returns the size of a map, given its head.
func gridSize(head []byte) (int64, stop) {
	width, height := MapSize(head)
	body := Body(head[len(head)-2:])
	layers := int64(body.Int16())
	switch {
	case width < 0 || height < 0 || layers < 0:
		return 0, negativeSize
	case width*height == 0 && layers > MaxEmptyLayers:
		return 0, tooManyEmptyLayers
	}
	return int64(len(head)) + 2*int64(width*height)*layers, proceed
}

// countedSize returns the size of a message that has a varint length at head.
func countedSize(msg []byte, head int) (int64, stop) {
	const maxDigits = 5
	var length int64
	for i, digit := range msg[head:] {
		length |= int64(digit&0x7F) << (7 * i)
		switch {
		case digit == 0 && i > 0:
			return 0, paddedLength
		case digit < 0x80:
			return int64(head+i+1) + length, proceed
		case i == maxDigits-1:
			return 0, tooLarge
		}
	}
	return 0, incomplete
}
