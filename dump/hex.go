package dump

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

const bytesPerRow = 16

// A hexView takes the bytes of a message in order, a group at a time.
type hexView struct {
	*Printer
	rest   scan.Body
	offset int64
	depth  int
}

func (p *Printer) hex(m dusk.Message, offset int64) {
	v := hexView{Printer: p, rest: view.Bytes(m.Wire()), offset: offset}
	p.walk(v.rest, v.message, func(depth int, list []byte) {
		if v.depth = depth + 1; scan.HasID(list[0]) {
			v.id("entity id ")
		}
	})
}

func (v *hexView) message(n *node) {
	v.depth = n.depth
	v.group(scan.HeaderSize, func(scan.Body) { v.heading(n, false) })
	if v.depth++; scan.BodyOffset(n.msg[0]) > scan.HeaderSize {
		v.id("entity id ")
	}
	body := scan.BodyOf(n.msg)
	if n.hidden {
		v.hide(len(body))
		return
	}
	switch n.plain {
	case scan.Notify:
	case scan.Byte, scan.Short, scan.Int, scan.Long, scan.Float, scan.Double:
		v.group(len(body), func(scan.Body) { v.scalar(n); v.remark(n) })
	case scan.String:
		v.str("")
	case scan.List:
		v.count("fields ")
	case scan.Strings:
		for range v.count("strings ") {
			v.str("")
		}
	case scan.Transaction:
		for range v.count("items ") {
			v.str("name ")
			v.group(8, func(b scan.Body) { v.number("count=", int64(b.Int32())); v.number(" cost=", int64(b.Int32())) })
			v.str("units ")
		}
	case scan.EntityUpdate:
		v.id("second id ")
		v.str("name ")
		v.group(9, v.entityNumbers)
	case scan.Map:
		v.tiles()
	default:
		whole, size := len(body), len(body.Counted())
		v.group(whole-size, func(scan.Body) { v.number("length ", int64(size)) })
		v.group(size, func(scan.Body) { v.write("content") })
		for _, line := range v.open(n) {
			v.write(spaces[:8+2+3*bytesPerRow+1])
			v.indent(v.depth)
			v.styled(commentStyle, "# "+line)
			v.write("\n")
		}
	}
}

func (v *hexView) id(label string) {
	v.group(scan.IDSize, func(b scan.Body) { v.number(label, b.Int64()) })
}

func (v *hexView) count(label string) (count int) {
	v.group(2, func(b scan.Body) { count = b.Count(); v.number(label, int64(count)) })
	return count
}

func (v *hexView) str(label string) {
	v.group(v.count(label+"length "), func(text scan.Body) { v.quoted(label, text) })
}

func (v *hexView) tiles() {
	var width, height int
	v.group(10, func(b scan.Body) { width, height = v.mapHead(&b) })
	for layer := range v.count("layers ") {
		for row := 0; row < height && width > 0; row++ {
			v.group(2*width, func(tiles scan.Body) {
				v.out = fmt.Appendf(v.out, "layer %d, row %d: ", layer, row)
				v.tileRow(tiles, 1)
			})
		}
	}
}

// group shows the next size bytes, with what meaning writes beside their first row.
func (v *hexView) group(size int, meaning func(scan.Body)) {
	all := v.rest.Take(size)
	for row := range slices.Chunk(all, bytesPerRow) {
		v.rowStart()
		for _, b := range row {
			v.out = appendHexByte(append(v.out, ' '), b)
		}
		if &row[0] == &all[0] {
			v.write(spaces[:3*(bytesPerRow-len(row))+2])
			v.indent(v.depth)
			meaning(all)
		}
		v.write("\n")
		v.offset += int64(len(row))
		v.spill()
	}
}

func (v *hexView) hide(size int) {
	v.rowStart()
	v.write(" **" + spaces[:3*(bytesPerRow-1)+2])
	v.indent(v.depth)
	v.styled(warningStyle, hiddenMark)
	v.write("\n")
	v.offset += int64(len(v.rest.Take(size)))
}

func (v *hexView) rowStart() {
	v.paint(commentStyle)
	v.out = appendOffset(v.out, v.offset)
	v.paint(plainStyle)
	v.write(" ")
}

// appendOffset appends at least eight hex digits.
func appendOffset(dst []byte, offset int64) []byte {
	var digits [8]byte
	binary.BigEndian.PutUint64(digits[:], uint64(offset))
	for i, b := range digits {
		if i >= 4 || offset>>(56-8*i) != 0 {
			dst = appendHexByte(dst, b)
		}
	}
	return dst
}

func appendHexByte(dst []byte, b byte) []byte {
	const digits = "0123456789abcdef"
	return append(dst, digits[b>>4], digits[b&15])
}
