package scan

import (
	"fmt"
	"io"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// A Fault says where and why bytes are not a message.
type Fault struct {
	Offset int
	Path   []byte // the names of the messages that hold Offset, outermost first
	Err    error
	Detail string
}

// Check returns the size of the message at the start of data.
func Check(data []byte, maxSize, maxDepth int) (int, *Fault) {
	if size := Quick(data[:min(len(data), maxSize)], maxDepth); size > 0 {
		return size, nil
	}
	return 0, findFault(data, maxSize, maxDepth)
}

// FixedSize returns the size of the number or notify at the start of data, or 0
// if no whole one is there.
func FixedSize(data []byte) int {
	if len(data) > 0 {
		if l := &layouts[data[0]]; l.shape == fixed && int(l.head) <= len(data) {
			return int(l.head)
		}
	}
	return 0
}

// findFault says why [Quick] refused data.
func findFault(data []byte, maxSize, maxDepth int) *Fault {
	p := begin(maxSize)
	stack := make([]frame, maxDepth)
	return p.fault(p.advance(data, stack), data, stack)
}

// PathTo returns the names of the lists around the message that starts at
// offset, and that message's own. Only data[:offset] must be valid.
func PathTo(data []byte, offset int) []byte {
	p := begin(MaxSize)
	stack := make([]frame, MaxDepth)
	p.advance(data[:offset], stack)
	return p.path(data, stack)
}

// A Scanner checks a message as it arrives. It tries [Quick] only until it has
// passed the message's first step, so its time stays in step with the bytes
// however they are split.
type Scanner struct {
	progress
	stack []frame
}

// NewScanner returns a Scanner at the start of a message.
func NewScanner(maxSize, maxDepth int) Scanner {
	return Scanner{begin(maxSize), make([]frame, maxDepth)}
}

// Scan takes the bytes that it took before and any that have come since. It
// returns the size of the first message and starts afresh, or 0 if the message
// is incomplete. If it reports false, [Check] says what is wrong.
func (s *Scanner) Scan(data []byte) (size int, ok bool) {
	if s.pos == 0 {
		if size := Quick(data[:min(len(data), s.maxSize)], len(s.stack)); size > 0 {
			return size, true
		}
	}
	if why := s.advance(data, s.stack); why != proceed {
		return 0, why == incomplete
	}
	size = s.pos
	s.progress = begin(s.maxSize)
	return size, true
}

// A stop is a reason not to go on scanning.
type stop uint8

const (
	proceed stop = iota
	incomplete
	unknownCode
	badString
	tooManyItems
	negativeSize
	tooManyEmptyLayers
	paddedLength
	tooDeep
	tooLarge
)

func (p *progress) fault(why stop, data []byte, stack []frame) *Fault {
	f := &Fault{Offset: p.pos + p.faultAt, Path: p.path(data, stack), Err: cause.ErrCount}
	switch why {
	case incomplete:
		f.Offset = len(data)
		f.Err = io.ErrUnexpectedEOF
		f.Detail = "the input ends inside a message"
		if len(data) == 0 {
			f.Detail = "the input is empty"
		}
	case unknownCode:
		// The name may not have arrived yet, and the error mustn't depend on that.
		f.Path = f.Path[:p.depth]
		f.Err = cause.ErrUnknownType
		f.Detail = fmt.Sprintf("%d (0x%02x)", data[p.pos], data[p.pos])
	case badString:
		f.Err = cause.ErrString
		f.Detail = "not modified UTF-8"
	case tooManyItems:
		f.Detail = fmt.Sprintf("a %s holds at most %d items", Word(Plain(data[p.pos])), MaxItems)
	case negativeSize:
		f.Detail = "a map's width, height or layer count is negative"
	case tooManyEmptyLayers:
		f.Detail = fmt.Sprintf("a map with no area has at most %d layers", MaxEmptyLayers)
	case paddedLength:
		f.Detail = "the length is not in its shortest form"
	case tooDeep:
		f.Err = cause.ErrTooDeep
		f.Detail = fmt.Sprintf("the limit is %d nested lists", len(stack))
	case tooLarge:
		f.Err = cause.ErrTooLarge
		f.Detail = fmt.Sprintf("the limit for a message is %d bytes", p.maxSize)
	}
	return f
}

// path returns the names of the open lists, and that of the field which p has reached.
func (p *progress) path(data []byte, stack []frame) []byte {
	var names []byte
	for _, list := range stack[:p.depth] {
		names = append(names, list.name)
	}
	switch {
	case p.items > 0:
		names = append(names, p.itemsName)
	case p.left > 0 && p.pos+HeaderSize <= len(data):
		names = append(names, data[p.pos+1])
	}
	return names
}
