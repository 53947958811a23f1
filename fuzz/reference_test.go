package fuzz_test

// This file is a second codec, written from docs/wire/format.md to be plainly
// right. It imports nothing of the library's, and is in no hurry.

import (
	"encoding/binary"
	"errors"
	"slices"
	"unicode/utf16"
)

// A node is one decoded message.
type node struct {
	code    int // of the plain variant
	name    byte
	entity  bool
	id      int64
	numbers []int64    // every number of the body in order, with a float as its bits
	texts   [][]uint16 // every str of the body in order, as UTF-16
	payload []byte
	fields  []node
}

const (
	codeList, codeNotify, codeByte, codeInt, codeLong, codeFloat, codeString, codeStrings = 0, 1, 2, 3, 4, 5, 6, 7
	codeMap, codeEntityUpdate, codeTransaction, codeShort, codeDouble, codeBytes          = 16, 17, 18, 32, 33, 34
)

// shapes spells the bodies, or the items, that have a fixed form: a digit is a
// number of so many bytes, and s is a str.
var shapes = map[int]string{
	codeNotify: "", codeByte: "1", codeShort: "2", codeInt: "4", codeLong: "8", codeFloat: "4", codeDouble: "8",
	codeString: "s", codeStrings: "s", codeMap: "222222", codeEntityUpdate: "8s12222", codeTransaction: "s44s",
}

var (
	errEnds  = errors.New("the input ends")
	errCode  = errors.New("invalid code")
	errText  = errors.New("invalid str")
	errCount = errors.New("invalid count")
	errDeep  = errors.New("too deep")
	errLarge = errors.New("too large")
)

// A reference reads from left to right, and keeps the first fault that it meets.
type reference struct {
	rest []byte
	err  error
}

// decode returns the first message of data, and its size.
func decode(data []byte, maxSize, maxDepth int) (node, int, error) {
	r := reference{rest: data}
	n := r.message(maxDepth)
	size := len(data) - len(r.rest)
	r.refuseIf(size > maxSize, errLarge)
	return n, size, r.err
}

func (r *reference) refuseIf(wrong bool, err error) {
	if wrong && r.err == nil {
		r.err = err
	}
}

func (r *reference) take(size int64) (taken []byte) {
	r.refuseIf(size > int64(len(r.rest)), errEnds)
	if r.err == nil {
		taken, r.rest = r.rest[:size], r.rest[size:]
	}
	return taken
}

func (r *reference) unsigned(size int) (v int64) {
	for _, b := range r.take(int64(size)) {
		v = v<<8 | int64(b)
	}
	return v
}

func (r *reference) signed(size int) int64 { return r.unsigned(size) << (64 - 8*size) >> (64 - 8*size) }

func (r *reference) message(depthLeft int) (n node) {
	switch code := int(r.unsigned(1)); {
	case code <= 7, code == 16, code == 18, code >= 32 && code <= 34, code >= 64 && code <= 191:
		n.code = code
	case code <= 15, code >= 40 && code <= 42:
		n.code, n.entity = code-8, true
	case code == 17:
		n.code, n.entity = code, true
	case code >= 192:
		n.code, n.entity = code-64, true
	default:
		r.refuseIf(true, errCode)
	}
	n.name = byte(r.unsigned(1))
	if n.entity && n.code != codeList {
		n.id = r.signed(8)
	}
	r.body(&n, depthLeft)
	if n.entity && n.code == codeList {
		n.id = r.signed(8)
	}
	return n
}

func (r *reference) body(n *node, depthLeft int) {
	switch {
	case n.code == codeList:
		r.refuseIf(depthLeft == 0, errDeep)
		r.times(r.count(32767), func() { n.fields = append(n.fields, r.message(depthLeft-1)) })
	case n.code == codeStrings:
		r.times(r.count(65535), func() { r.shape(n) })
	case n.code == codeTransaction:
		r.times(r.count(32767), func() { r.shape(n) })
	case n.code == codeMap:
		r.shape(n)
		width, height, layers := n.numbers[2], n.numbers[3], n.numbers[5]
		r.refuseIf(width < 0 || height < 0 || layers < 0 || width*height == 0 && layers > 16, errCount)
		r.times(width*height*layers, func() { n.numbers = append(n.numbers, r.signed(2)) })
	case n.code >= codeBytes:
		n.payload = slices.Clone(r.take(r.varint()))
	default:
		r.shape(n)
	}
}

func (r *reference) count(most int64) int64 {
	count := r.unsigned(2)
	r.refuseIf(count > most, errCount)
	return count
}

func (r *reference) times(count int64, read func()) {
	for ; count > 0 && r.err == nil; count-- {
		read()
	}
}

func (r *reference) shape(n *node) {
	for _, part := range shapes[n.code] {
		if part == 's' {
			units, ok := decodeText(r.take(r.unsigned(2)))
			r.refuseIf(!ok, errText)
			n.texts = append(n.texts, units)
		} else {
			n.numbers = append(n.numbers, r.signed(int(part-'0')))
		}
	}
}

func (r *reference) varint() (v int64) {
	for i := range 5 {
		b := r.unsigned(1)
		v |= b & 0x7F << (7 * i)
		if b < 0x80 {
			r.refuseIf(b == 0 && i > 0, errCount)
			r.refuseIf(v >= 1<<31, errLarge)
			return v
		}
	}
	r.refuseIf(true, errLarge)
	return 0
}

// decodeText reads each unit loosely, and takes it only if it is written back
// the same. With false, it returns the units before the fault.
func decodeText(b []byte) (units []uint16, ok bool) {
	for len(b) > 0 {
		unit := uint16(b[0])
		switch {
		case b[0] >= 0xE0 && len(b) >= 3:
			unit = unit<<12 | uint16(b[1]&0x3F)<<6 | uint16(b[2]&0x3F)
		case b[0] >= 0xC0 && len(b) >= 2:
			unit = unit&0x1F<<6 | uint16(b[1]&0x3F)
		}
		again := encodeText(make([]byte, 0, 3), unit)
		if len(again) > len(b) || !slices.Equal(again, b[:len(again)]) {
			return units, false
		}
		units, b = append(units, unit), b[len(again):]
	}
	return units, true
}

func encodeText(b []byte, units ...uint16) []byte {
	for _, u := range units {
		switch {
		case u >= 0x800:
			b = append(b, 0xE0|byte(u>>12), 0x80|byte(u>>6&0x3F), 0x80|byte(u&0x3F))
		case u >= 0x80 || u == 0:
			b = append(b, 0xC0|byte(u>>6), 0x80|byte(u&0x3F))
		default:
			b = append(b, byte(u))
		}
	}
	return b
}

// goStrings returns n's texts, and whether they have no lone surrogate.
func (n node) goStrings() (all []string, exact bool) {
	exact = true
	for _, units := range n.texts {
		runes := utf16.Decode(units)
		all, exact = append(all, string(runes)), exact && slices.Equal(utf16.Encode(runes), units)
	}
	return all, exact
}

func (n node) isInteger() bool {
	return n.code == codeByte || n.code == codeShort || n.code == codeInt || n.code == codeLong
}

// depth counts the lists on the longest way down.
func (n node) depth() (deepest int) {
	if n.code != codeList {
		return 0
	}
	for _, field := range n.fields {
		deepest = max(deepest, field.depth())
	}
	return 1 + deepest
}

// first returns the first field of a name.
func (n node) first(name byte) (node, bool) {
	for _, field := range n.fields {
		if field.name == name {
			return field, true
		}
	}
	return node{}, false
}

func (n node) encode() []byte {
	b := []byte{byte(n.code), n.name}
	number := func(size int, v int64) { b = append(b, binary.BigEndian.AppendUint64(nil, uint64(v))[8-size:]...) }
	shape := func() {
		for _, part := range shapes[n.code] {
			if part == 's' {
				text := encodeText(nil, n.texts[0]...)
				number(2, int64(len(text)))
				b, n.texts = append(b, text...), n.texts[1:]
			} else {
				number(int(part-'0'), n.numbers[0])
				n.numbers = n.numbers[1:]
			}
		}
	}
	if n.entity && n.code >= 128 {
		b[0] += 64
	} else if n.entity && n.code != codeEntityUpdate {
		b[0] += 8
	}
	if n.entity && n.code != codeList {
		number(8, n.id)
	}
	switch {
	case n.code == codeList:
		number(2, int64(len(n.fields)))
		for _, field := range n.fields {
			b = append(b, field.encode()...)
		}
		if n.entity {
			number(8, n.id)
		}
	case n.code == codeStrings:
		for number(2, int64(len(n.texts))); len(n.texts) > 0; {
			shape()
		}
	case n.code == codeTransaction:
		for number(2, int64(len(n.texts)/2)); len(n.texts) > 0; {
			shape()
		}
	case n.code >= codeBytes:
		b = append(binary.AppendUvarint(b, uint64(len(n.payload))), n.payload...)
	default:
		shape()
		for _, tile := range n.numbers {
			number(2, tile)
		}
	}
	return b
}
