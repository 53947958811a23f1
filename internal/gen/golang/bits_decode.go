package golang

import (
	"fmt"
	"math"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// bitsDecoder writes exactDusk, which reads a payload that has just the declared
// fields, with short strings and bytes. For any other it changes nothing, and
// reports false.
func (g *printer) bitsDecoder(layout *bitLayout) {
	g.line("func (x *%s) exactDusk(run wire.Run) bool {", goName(layout.Name))
	starts := g.findGroups(layout)

	var invalid, assignments []string
	var loaded int
	for i, group := range layout.groups {
		size := (group.end + 7) / 8
		if len(group.block) == 0 {
			size = group.endMark().end / 8
		} else if len(group.numbers) == 0 {
			continue
		}
		in := loadedWords{words(size), loaded}
		g.loadWords(in, starts[i])
		loaded += len(in.words)

		for _, f := range group.numbers {
			bits := in.bits(f.bitRange)
			if f.Type.Packing != schema.PackWhole && f.Type.Top != math.MaxUint64>>(64-f.Type.Width) {
				invalid = append(invalid, fmt.Sprintf("%s > %d", bits, f.Type.Top))
			}
			assignments = append(assignments, fieldOfX(f.Field)+" = "+f.fromBits(bits))
		}
		if mark := group.endMark(); len(group.block) == 0 {
			invalid = append(invalid, fmt.Sprintf("%s != %#x", in.bits(mark), 1<<(mark.width()-1)))
		}
	}
	g.failIf(invalid, "return false")

	for i, group := range layout.groups[:len(layout.groups)-1] {
		assignments = append(assignments, g.readBlock(group, starts[i].plus(group.end/8), starts[i+1])...)
	}
	assignments = append(assignments, "x.UnknownBits = packed.Tail{}")
	g.line("%s\nreturn true\n}\n", strings.Join(assignments, "\n"))
}

// findGroups writes the statements that measure the blocks and test the payload's
// size. It returns the byte in which each group starts.
func (g *printer) findGroups(layout *bitLayout) (starts []offset) {
	var at offset
	var tooLong []string
	for _, group := range layout.groups {
		starts = append(starts, at)
		at = at.plus(group.end / 8)
		for _, f := range group.block {
			if f.Type.Packing == schema.PackFixed {
				at = at.plus(f.Type.Length)
				continue
			}
			g.line("%v := run.CountedEnd(%v, %d)", endOf(f), at, group.end%8)
			if f.Type.LimitsLength() {
				tooLong = append(tooLong, fmt.Sprintf("%s > %d", endOf(f).minus(at.plus(1)), f.Type.MaxLen))
			}
			at = endOf(f)
		}
	}
	g.failIf(append([]string{fmt.Sprint("len(run) != ", at.plus(1))}, tooLong...), "return false")
	return starts
}

// loadedWords are the bytes of a group, in the variables from w<first> on.
type loadedWords struct {
	words []bitRange
	first int
}

func (g *printer) loadWords(in loadedWords, start offset) {
	for i, word := range in.words {
		at := start.plus(word.start / 8)
		load := fmt.Sprintf("binary.BigEndian.Uint%d(run[%v:])", word.width(), at)
		if word.width() == 8 {
			load = fmt.Sprintf("run[%v]", at)
		}
		g.line("w%d := %s", in.first+i, convert("uint64", fmt.Sprint("uint", word.width()), load))
	}
}

// bits returns a uint64 expression for a range of the group's bits.
func (in loadedWords) bits(r bitRange) string {
	var terms []string
	needsMask := false
	for i, word := range in.words {
		if word.overlaps(r) {
			terms = append(terms, shifted(fmt.Sprint("w", in.first+i), word.end, r.end))
			needsMask = needsMask || word.start < r.start
		}
	}
	value := strings.Join(terms, " | ")
	if len(terms) > 1 {
		value = "(" + value + ")"
	}
	if needsMask && r.width() < 64 {
		value += fmt.Sprintf("&%#x", uint64(1)<<r.width()-1)
	}
	return value
}

// fromBits is the inverse of asBits.
func (f bitField) fromBits(bits string) string {
	t := f.Type
	switch {
	case t.Packing == schema.PackStepped:
		return convert(goType(t), "float64", fmt.Sprintf("wire.Stepped(%s, %s, %v)", bits, rangeOf(t), t.Step))
	case t.Packing == schema.PackRanged && t.Min != 0:
		return convert(goType(t), "int64", plus("int64("+bits+")", t.Min))
	case t.Encoding == model.Bool:
		return bits + " == 1"
	case t.Encoding == model.Float:
		return fmt.Sprintf("math.Float%dfrombits(uint%[1]d(%s))", t.Width, bits)
	}
	return convert(goType(t), "uint64", bits)
}

// readBlock writes the statements that check a group's block, which lies between two
// offsets, and returns those that then store its fields.
func (g *printer) readBlock(group bitGroup, start, end offset) (assignments []string) {
	phase := group.end % 8
	first := group.block[0]
	value := fieldOfX(first)
	switch first.Type.Encoding {
	case model.FixedBytes:
		return []string{fmt.Sprintf("run.CopyBits(%s, %v, %d)", sliced(value), start, phase)}
	case model.Bytes:
		return []string{
			fmt.Sprintf("%s = append([]byte(nil), make([]byte, %s)...)", value, end.minus(start.plus(1))), // nil if it is empty
			fmt.Sprintf("run.CopyBits(%s, %v, %d)", value, start.plus(1), phase),
		}
	}
	text := "text" + goName(first.Name)
	g.line("%s, ok := run.CopyText(%v, %v, %d)\nif !ok {\nreturn false\n}", text, start, end, phase)
	at := start
	for _, f := range group.block {
		assignments = append(assignments, fmt.Sprintf("%s = %s[%s:%s]", fieldOfX(f), text, at.plus(1).minus(start), endOf(f).minus(start)))
		at = endOf(f)
	}
	return assignments
}
