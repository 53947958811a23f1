package wire

import (
	"github.com/duskmsg/duskmsg/internal/mutf8"
	"github.com/duskmsg/duskmsg/internal/scan"
	"github.com/duskmsg/duskmsg/internal/view"
)

// Locate finds the fields of the list at the start of s, for a decoder of numbers
// and strings whose peer sends them in another order, or knows more or fewer.
//
// layout has the container of each known field, at the index of its name. Locate
// stores the offset of each that is present in found, which is as long and zeroed.
// It merges the other fields into unknown as [Cursor.EndRecord] does. It returns the
// list, from which [Span.Text] allocates nothing for plain text.
//
// The result is empty for what only a Cursor reads, such as a name that repeats, an
// integer of another width, or a field that is no number or string.
func (s Span) Locate(layout []Type, found []uint16, unknown *Unknown) Span {
	var others otherFields
	size, hasText := locate(s.Run, layout, found, &others)
	if size == 0 {
		return Span{}
	}
	list := s.Run[:size]
	copyText := hasText && !s.lasting
	if others.count == 0 && !copyText {
		return Span{list, s.lasting}
	}

	// One allocation holds the list, if its text needs a copy, and the unknown fields.
	var copied []byte
	if copyText {
		copied = list
	}
	memory := make([]byte, len(copied)+others.size)
	kept := memory[copy(memory, copied):]
	if others.count > 0 {
		if !others.gather(kept, list) {
			return Span{}
		}
		*unknown = unknown.with(Unknown{view.String(kept), others.count})
	}
	if copyText {
		return Span{memory[:size], true}
	}
	return Span{list, s.lasting}
}

// otherFields are where the unknown fields of a list lie.
type otherFields struct {
	places [16]place
	count  int
	size   int
}

type place struct{ start, end uint16 }

// locate is the walk of [Span.Locate]. It makes no call, so that its loop stays in
// registers. It returns the size of the list, or 0, and whether it has a string.
func locate(data []byte, layout []Type, found []uint16, others *otherFields) (size int, hasText bool) {
	const intSize = scan.HeaderSize + 4
	head, ok := view.Uint32(data, 0)
	if !ok || head>>24 != scan.List {
		return 0, false
	}
	found = found[:len(layout)]
	pos := scan.HeaderSize + 2
	for left := uint16(head); left > 0; left-- {
		if uint(pos) >= uint(len(data)) || uint(pos+1) >= uint(len(data)) {
			return 0, false
		}
		code := Type(data[pos])
		name := int(data[pos+1])
		var want Type
		if name < len(layout) {
			want = layout[name]
			if want == TypeInt && code == TypeInt && found[name] == 0 {
				found[name] = uint16(pos)
				pos += intSize
				continue
			}
		}

		end := pos + scan.FixedSize(data[pos:])
		if code == TypeString {
			end = Run(data).StringEnd(pos, Name(name))
			hasText = true
		}
		switch {
		case end == pos || end > len(data):
			return 0, false
		case want == code && found[name] == 0:
			found[name] = uint16(pos)
		case want != 0 || !others.add(pos, end):
			return 0, false
		}
		pos = end
	}
	if pos > len(data) {
		return 0, false
	}
	return pos, hasText
}

// add notes a field, and reports whether there was room for that.
func (o *otherFields) add(start, end int) bool {
	if o.count >= len(o.places) {
		return false
	}
	o.places[o.count] = place{uint16(start), uint16(end)}
	o.count++
	o.size += end - start
	return true
}

// gather copies the fields from list to dst, and reports whether they are valid.
func (o *otherFields) gather(dst, list []byte) bool {
	for _, p := range o.places[:o.count] {
		field := list[p.start:p.end]
		if field[0] == scan.String && !mutf8.Plain(field[stringHead:]) && mutf8.FirstInvalid(field[stringHead:]) >= 0 {
			return false
		}
		dst = dst[copy(dst, field):]
	}
	return true
}
