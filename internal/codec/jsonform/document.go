package jsonform

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
)

// A document is valid JSON text with its arrays and objects measured, so that a
// reader can pass over one at no cost. Keys come in any order, and the meaning
// of "value" is not known until "type" has been seen.
//
// encoding/json only checks the syntax: it would replace lone surrogates, and
// it reports no places.
type document struct {
	text  []byte
	boxes []box // in the order in which they open
}

// A box is an array or object.
type box struct {
	end  int // the offset after its closing bracket
	next int // the index of the first box that isn't inside it
}

// A value is a span of the text. The zero value is absent.
type value struct {
	start, end int
	box        int // the index of the first box at or after start
}

func (v value) present() bool { return v.end > 0 }

// measure finds the boxes, and returns -1, or the offset at which more than
// maxDepth are open. It doesn't need the text to be valid.
func (d *document) measure(maxDepth int) int {
	open := make([]int, 0, 16)
	d.boxes = make([]box, 0, 8)
	for i := 0; i < len(d.text); i++ {
		switch d.text[i] {
		case '"':
			i = d.stringEnd(i) - 1
		case '[', '{':
			if len(open) == maxDepth {
				return i
			}
			open = append(open, len(d.boxes))
			d.boxes = append(d.boxes, box{})
		case ']', '}':
			if len(open) == 0 {
				return -1
			}
			d.boxes[open[len(open)-1]] = box{end: i + 1, next: len(d.boxes)}
			open = open[:len(open)-1]
		}
	}
	return -1
}

// firstInvalid returns the offset of the first byte that is not JSON, which is
// the text's length if it ends early, or -1.
func (d *document) firstInvalid() int {
	if json.Valid(d.text) {
		return -1
	}
	// A byte that can't be JSON turns an early end into an error with a place.
	ended := append(slices.Clip(d.text), 0)
	bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(ended, new(json.RawMessage)))
	return int(bad.Offset) - 1
}

func (d *document) root() value {
	v, _ := d.valueAt(0, 0)
	return v
}

// children yields an array's elements, or an object's keys and values in turn.
func (d *document) children(parent value) iter.Seq[value] {
	return func(yield func(value) bool) {
		v, nextBox := d.valueAt(parent.start+1, parent.box+1)
		for v.present() && yield(v) {
			v, nextBox = d.valueAt(v.end, nextBox)
		}
	}
}

// valueAt returns the next value from pos on, unless a bracket closes first,
// and the index of the first box after it.
func (d *document) valueAt(pos, box int) (_ value, nextBox int) {
	for isSeparator(d.text[pos]) {
		pos++
	}
	end := pos
	switch d.text[pos] {
	case ']', '}':
		return value{}, box
	case '[', '{':
		return value{pos, d.boxes[box].end, box}, d.boxes[box].next
	case '"':
		end = d.stringEnd(pos)
	default:
		for end < len(d.text) && !isSeparator(d.text[end]) && d.text[end] != ']' && d.text[end] != '}' {
			end++
		}
	}
	return value{pos, end, box}, box
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// stringEnd returns the offset after the string that opens at start.
func (d *document) stringEnd(start int) int {
	text := d.text
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(d.text)
}
