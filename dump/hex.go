package dump

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

const (
	bytesPerRow = 16

	// hexMargin is the width of a row's offset and bytes, with the gaps after them.
	hexMargin = 8 + 2 + 3*bytesPerRow + 1
)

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
		v.depth = depth + 1
		if scan.HasID(list[0]) {
			v.id("entity id ")
		}
	})
}

func (v *hexView) message(n *node) {
	v.depth = n.depth
	v.group(scan.HeaderSize, func(scan.Body) { v.heading(n, false) })
	v.depth++
	if scan.BodyOffset(n.msg[0]) > scan.HeaderSize {
		v.id("entity id ")
	}
	body := scan.BodyOf(n.msg)
	if n.hidden {
		v.hide(len(body))
	} else {
		v.body(n, body)
	}
	if n.form == scan.PayloadForm {
		v.open(n)
	}
}

func (v *hexView) body(n *node, body scan.Body) {
	switch n.form {
	case scan.IntegerForm, scan.FloatForm:
		v.group(len(body), func(scan.Body) {
			v.scalar(n)
			v.remark(n)
		})
	case scan.StringForm:
		v.str("")
	case scan.ListForm:
		v.count("fields ")
	case scan.StringsForm:
		for range v.count("strings ") {
			v.str("")
		}
	case scan.RecordForm:
		v.record(n)
	case scan.RowsForm:
		for range v.count("items ") {
			v.record(n)
		}
	case scan.PayloadForm:
		whole := len(body)
		size := len(body.Counted())
		v.group(whole-size, func(scan.Body) { v.number("length ", int64(size)) })
		v.group(size, func(scan.Body) { v.write("content") })
	}
}

// record shows n's record, or its next row. Numbers that are neighbours share a group.
func (v *hexView) record(n *node) {
	parts := scan.Parts(n.code)
	for len(parts) > 0 {
		shown := 1
		switch parts[0].Kind {
		case scan.SecondIDPart:
			v.id("second id ")
		case scan.StringPart:
			v.str(parts[0].Name + " ")
		case scan.LayersPart:
			v.tiles(n)
		default:
			size := parts[0].Size
			for ; shown < len(parts) && parts[shown].Size > 0; shown++ {
				size += parts[shown].Size
			}
			v.group(size, func(b scan.Body) { v.parts(n, parts[:shown], &b) })
		}
		parts = parts[shown:]
	}
}

func (v *hexView) id(label string) {
	v.group(scan.IDSize, func(b scan.Body) { v.number(label, b.Int64()) })
}

func (v *hexView) count(label string) (count int) {
	v.group(2, func(b scan.Body) {
		count = b.Count()
		v.number(label, int64(count))
	})
	return count
}

func (v *hexView) str(label string) {
	v.group(v.count(label+"length "), func(text scan.Body) { v.quoted(label, text) })
}

func (v *hexView) tiles(n *node) {
	width, height := scan.MapSize(n.msg)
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
