package golang

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The straight-line code of a packed type takes its payload as groups of numbers,
// with blocks of whole bytes between them:
//
//	hp:13 mp:13 | 5 "title" 4 "clan" | level:7 end mark
//	\_ group _/   \_____ block _____/  \____ group ____/
//
// A block may start inside a byte, but it ends just as far into one. So the place of
// each bit of a group is constant, counted from the byte in which the group starts.
// Those bytes are loaded or stored as a few words, and each number is a shift or two.

// A bitLayout is a packed type as groups. The last has the end mark, and no block.
type bitLayout struct {
	*model.Struct
	groups []bitGroup
}

// A bitGroup is neighbouring numbers, and the block that follows them.
type bitGroup struct {
	phase   int // the bits of its first byte that belong to the block before
	numbers []bitField
	end     int            // the bit after its last number
	block   []*model.Field // neighbouring strings, or one field of bytes
}

// A bitField is a number of a group.
type bitField struct {
	*model.Field
	bitRange
}

// A bitRange is the bits from start up to end, counted as in a group.
type bitRange struct{ start, end int }

func (r bitRange) width() int { return r.end - r.start }

func (r bitRange) overlaps(other bitRange) bool { return r.start < other.end && other.start < r.end }

// layOutBits returns the layout of p, or nil if only general code can take it.
func layOutBits(p *model.Struct) *bitLayout {
	if p.Import != nil {
		return nil
	}
	groups := []bitGroup{{}}
	for _, f := range p.Fields {
		last := &groups[len(groups)-1]
		isBlock := f.Type.Packing == schema.PackCounted || f.Type.Packing == schema.PackFixed
		joinsBlock := f.Type.Encoding == model.String && len(last.block) > 0 && last.block[0].Type.Encoding == model.String
		if len(last.block) > 0 && !joinsBlock {
			groups = append(groups, bitGroup{phase: last.end % 8, end: last.end % 8})
			last = &groups[len(groups)-1]
		}
		switch {
		case f.Optional:
			return nil
		case isBlock:
			last.block = append(last.block, f)
		case !isNumber(f.Type) || f.Type.Width == 0: // as a varint's is
			return nil
		default:
			last.numbers = append(last.numbers, bitField{f, bitRange{last.end, last.end + f.Type.Width}})
			last.end += f.Type.Width
		}
	}
	if last := groups[len(groups)-1]; len(last.block) > 0 {
		groups = append(groups, bitGroup{phase: last.end % 8, end: last.end % 8})
	}
	return &bitLayout{p, groups}
}

// endMark returns where the last group has a 1, and then zeros up to a whole byte.
func (group bitGroup) endMark() bitRange { return bitRange{group.end, group.end/8*8 + 8} }

// words cuts size bytes into the fewest pieces that the machine loads and stores.
func words(size int) (pieces []bitRange) {
	at := 0
	for _, width := range []int{64, 32, 16, 8} {
		for ; at+width <= 8*size; at += width {
			pieces = append(pieces, bitRange{at, at + width})
		}
	}
	return pieces
}

// shifted returns value, whose last bit ends at from, as part of a number whose last
// bit ends at to.
func shifted(value string, from, to int) string {
	switch {
	case from < to:
		return fmt.Sprintf("%s<<%d", value, to-from)
	case from > to:
		return fmt.Sprintf("%s>>%d", value, from-to)
	}
	return value
}

// plus returns an expression for the int64 value with n added, which may wrap round.
func plus(value string, n int64) string {
	if n == math.MinInt64 { // whose magnitude is no int64
		return value + "+math.MinInt64"
	}
	return fmt.Sprintf("%s%+d", value, n)
}

// endOf returns the variable that holds the offset at which a string or bytes ends.
func endOf(f *model.Field) offset { return offset{variable: "end" + goName(f.Name)} }
