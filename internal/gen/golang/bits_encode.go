package golang

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// twoByteLength is the length of a string or bytes at which its varint takes a
// second byte.
const twoByteLength = 128

// bitsEncoder writes appendDusk, which falls back on appendFields.
func (g *printer) bitsEncoder(layout *bitLayout) {
	needsGeneral := []string{"x.UnknownBits.Len() > 0"}
	for _, f := range layout.Fields {
		switch f.Type.Packing {
		case schema.PackRanged:
			needsGeneral = append(needsGeneral, outside(f.Type, fieldOfX(f)))
		case schema.PackStepped:
			needsGeneral = append(needsGeneral, outside(withInnerRange(f.Type), fieldOfX(f)))
		case schema.PackCounted:
			needsGeneral = append(needsGeneral, fmt.Sprintf("len(%s) > %d", fieldOfX(f), maxShortLength(f)))
		}
	}
	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, depth int) ([]byte, error) {", goName(layout.Name))
	g.failIf(needsGeneral, toGeneralEncoder)
	if len(layout.groups) == 1 {
		g.appendOnlyGroup(layout)
	} else {
		g.putGroupsAndBlocks(layout)
	}
	g.line("}\n")
}

// maxShortLength returns the greatest length of f that straight-line code takes.
func maxShortLength(f *model.Field) int {
	if f.Type.LimitsLength() {
		return min(f.Type.MaxLen, twoByteLength-1)
	}
	return twoByteLength - 1
}

// withInnerRange returns t with a range in which a value is quantised as it is. That
// leaves out the float32 nearest to a bound, unless it is the bound: package packed
// takes that one as the bound itself.
func withInnerRange(t *model.Type) *model.Type {
	if t.Kind != schema.KindFloat {
		return t
	}
	inward := func(bound float64, toward float32) float64 {
		if nearest := float32(bound); float64(nearest) != bound {
			return float64(math.Nextafter32(nearest, toward))
		}
		return bound
	}
	inside := *t
	inside.Low = inward(t.Low, math.MaxFloat32)
	inside.High = inward(t.High, -math.MaxFloat32)
	return &inside
}

// appendOnlyGroup writes the rest of the encoder of a type that has only numbers.
func (g *printer) appendOnlyGroup(layout *bitLayout) {
	group := layout.groups[0]
	size := group.endMark().end / 8
	g.quantise(group)
	head := fmt.Sprintf("byte(Type%s), byte(name)", goName(layout.Name))
	for _, digit := range binary.AppendUvarint(nil, uint64(size)) {
		head += fmt.Sprint(", ", digit)
	}
	g.line("b = append(b, %s)", head)
	for _, word := range words(size) {
		if word.width() == 8 {
			g.line("b = append(b, %s)", group.word(word))
		} else {
			g.line("b = binary.BigEndian.AppendUint%d(b, %s)", word.width(), group.word(word))
		}
	}
	g.line("return b, nil")
}

// putGroupsAndBlocks writes the rest of the encoder of a type that has blocks.
func (g *printer) putGroupsAndBlocks(layout *bitLayout) {
	fixedSize := 1 // the byte with the end mark
	lengths := ""
	for _, group := range layout.groups {
		fixedSize += group.end / 8
		for _, f := range group.block {
			if f.Type.Packing == schema.PackFixed {
				fixedSize += f.Type.Length
			} else {
				fixedSize++
				lengths += " + len(" + fieldOfX(f) + ")"
			}
		}
	}
	g.line("out, run := wire.AppendPayload(b, Type%s, name, %d%s)", goName(layout.Name), fixedSize, lengths)

	var at offset
	carrying := false
	for _, group := range layout.groups {
		size := group.end / 8
		if len(group.block) == 0 {
			size++
		}
		g.quantise(group)
		for _, word := range words(size) {
			if word.width() == 8 {
				g.line("run[%v] = %s", at.plus(word.start/8), group.word(word))
			} else {
				g.line("binary.BigEndian.PutUint%d(run[%v:], %s)", word.width(), at.plus(word.start/8), group.word(word))
			}
		}
		start := at.plus(size)
		at = g.putBlock(group.block, start)
		if phase := group.end % 8; phase > 0 && len(group.block) > 0 {
			assign := ":="
			if carrying {
				assign = "="
			}
			carrying = true
			g.line("carry %s run[%v:%v].ShiftIn(%s, %d)", assign, start, at, group.bits(bitRange{8 * size, group.end}), phase)
		}
	}
	g.line("return out, nil")
}

// putBlock writes the statements that lay a block out at a byte's edge, and returns
// where it ends.
func (g *printer) putBlock(block []*model.Field, at offset) offset {
	for _, f := range block {
		value := fieldOfX(f)
		if f.Type.Packing == schema.PackFixed {
			g.line("copy(run[%v:], %s)", at, sliced(value))
			at = at.plus(f.Type.Length)
			continue
		}
		g.line("run[%v] = byte(len(%s))", at, value)
		at = at.plus(1)
		if f.Type.Encoding == model.String {
			g.failIf([]string{fmt.Sprintf("!run.PutText(%v, %s) && !utf8.ValidString(%[2]s)", at, value)}, toGeneralEncoder)
		} else {
			g.line("copy(run[%v:], %s)", at, value)
		}
		g.line("%v := %v + len(%s)", endOf(f), at, value)
		at = endOf(f)
	}
	return at
}

// quantise declares the steps of each float that has them, since two words may need them.
func (g *printer) quantise(group bitGroup) {
	for _, f := range group.numbers {
		if t := f.Type; t.Packing == schema.PackStepped {
			g.line("%s := wire.Steps(%s, %v, %v)", f.asBits(), convert("float64", goType(t), fieldOfX(f.Field)), t.Low, t.Step)
		}
	}
}

// word returns an expression for some whole bytes of the group, as an unsigned
// integer of their width.
func (group bitGroup) word(r bitRange) string {
	return convert(fmt.Sprint("uint", r.width()), "uint64", group.bits(r))
}

// bits returns a uint64 expression whose low bits are a range of the group's. Those
// above them are of no use.
func (group bitGroup) bits(r bitRange) string {
	var terms []string
	if group.phase > 0 && r.start == 0 {
		terms = append(terms, shifted("carry", group.phase, r.end))
	}
	for _, f := range group.numbers {
		if f.overlaps(r) {
			terms = append(terms, shifted(f.asBits(), f.end, r.end))
		}
	}
	if len(group.block) == 0 && group.endMark().overlaps(r) {
		terms = append(terms, shifted("1", group.end+1, r.end))
	}
	return strings.Join(terms, " | ")
}

// asBits returns a uint64 expression for what the payload holds of a number in range.
func (f bitField) asBits() string {
	t := f.Type
	value := fieldOfX(f.Field)
	switch {
	case t.Packing == schema.PackStepped:
		return "steps" + goName(f.Name)
	case t.Packing == schema.PackRanged && t.Min != 0:
		return "uint64(" + plus(convert("int64", goType(t), value), -t.Min) + ")"
	case t.Encoding == model.Bool:
		return "wire.Bit(" + value + ")"
	case t.Encoding == model.Float:
		value = fmt.Sprintf("math.Float%dbits(%s)", t.Width, value)
	case t.Packing == schema.PackWhole && t.Min < 0 && t.Width < 64:
		value = fmt.Sprintf("uint%d(%s)", t.Width, value)
	}
	return "uint64(" + value + ")"
}
