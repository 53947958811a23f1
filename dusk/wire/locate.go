package wire

import (
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Locate finds the fields of the list at the start of s, for a decoder of numbers
// and strings whose peer sends them in another order, or knows more or fewer.
//
// layout has the container of each known field, at the index of its name. Locate
// stores the offset of each that is present in found, which is as long and zeroed.
// It merges the other fields into unknown as [Cursor.EndRecord] does. It returns the
// list's strings and its size.
//
// The size is 0 for what only a Cursor reads, such as a name that repeats, an
// integer of another width, or a field that is no number or string.
func (s Span) Locate(layout []Type, found []uint16, unknown *Unknown) (texts Texts, size int) {
	var l located
	size = l.walk(s.Run, layout, found)
	if size == 0 {
		return Texts{}, 0
	}
	text := s.Run[l.text.start:l.text.end]
	if l.unknownCount == 0 {
		return Texts{s.Keep(int(l.text.start), int(l.text.end)), int(l.text.start)}, size
	}

	// One allocation holds the unknown fields, and the text if that needs a copy.
	total := l.unknownSize
	if !s.lasting {
		total += len(text)
	}
	memory := make([]byte, 0, total)
	for _, p := range l.unknown[:l.unknownPlaces] {
		if p.textStart > 0 && !isValidText(s.Run[p.textStart:p.end]) {
			return Texts{}, 0
		}
		memory = append(memory, s.Run[p.start:p.end]...)
	}
	*unknown = unknown.with(Unknown{view.String(memory), l.unknownCount})
	if !s.lasting {
		text = append(memory[len(memory):], text...)
	}
	return Texts{view.String(text), int(l.text.start)}, size
}

func isValidText(b []byte) bool { return mutf8.Plain(b) || mutf8.FirstInvalid(b) < 0 }

// Texts is the part of a list from its first known string to its last, in memory
// that won't change.
type Texts struct {
	part  string
	start int // in the list
}

// At returns the value of the string that [Span.Locate] found at an offset. It
// reports false if that is over limit bytes, invalid, or has a lone surrogate.
func (t Texts) At(at, limit int) (text string, ok bool) {
	field := t.part[at-t.start:]
	size := int(field[2])<<8 | int(field[3])
	text = field[scan.StringHead:][:size]
	switch {
	case size > limit:
		return "", false
	case mutf8.Plain(view.Bytes(text)):
		return text, true
	}
	return mutf8.String(view.Bytes(text))
}

// located is what a walk over a list finds, beside the offsets of its known fields.
type located struct {
	text place // from the first known string to the last

	unknown       [12]place
	unknownPlaces int
	unknownCount  int // of fields
	unknownSize   int
}

// A place is neighbouring fields. Among unknown ones only the last may be a string,
// and then textStart is where its text starts.
type place struct{ start, end, textStart uint16 }

// walk returns the size of the list at the start of data, or 0. It makes no call,
// so that its loop stays in registers.
func (l *located) walk(data []byte, layout []Type, found []uint16) int {
	head, ok := view.Uint32(data, 0)
	if !ok || head>>24 != scan.List {
		return 0
	}
	found = found[:len(layout)]
	pos := scan.HeaderSize + 2
	for left := uint16(head); left > 0; left-- {
		if uint(pos) >= uint(len(data)) || uint(pos+1) >= uint(len(data)) {
			return 0
		}
		code := Type(data[pos])
		name := int(data[pos+1])
		var want Type
		if name < len(layout) {
			want = layout[name]
			if want == TypeInt && code == TypeInt && found[name] == 0 {
				found[name] = uint16(pos)
				pos += scan.IntSize
				continue
			}
		}

		end := pos + scan.IntSize
		if code == TypeString {
			end = Run(data).StringEnd(pos, Name(name))
		} else if code != TypeInt {
			end = pos + scan.FixedSize(data[pos:])
		}
		switch {
		case end == pos || end > len(data):
			return 0
		case want == code && found[name] == 0:
			found[name] = uint16(pos)
			if code == TypeString {
				l.addText(pos, end)
			}
		case want != 0 || l.unknownPlaces == len(l.unknown):
			return 0
		default:
			l.addUnknown(pos, end, code)
		}
		pos = end
	}
	if pos > len(data) {
		return 0
	}
	return pos
}

func (l *located) addText(start, end int) {
	if l.text.start == 0 {
		l.text.start = uint16(start)
	}
	l.text.end = uint16(end)
}

func (l *located) addUnknown(start, end int, code Type) {
	l.unknownCount++
	l.unknownSize += end - start
	p := &l.unknown[max(l.unknownPlaces-1, 0)]
	if int(p.end) != start || p.textStart > 0 {
		p = &l.unknown[l.unknownPlaces]
		p.start = uint16(start)
		l.unknownPlaces++
	}
	p.end = uint16(end)
	if code == TypeString {
		p.textStart = uint16(start + scan.StringHead)
	}
}
