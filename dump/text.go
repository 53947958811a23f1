package dump

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

const (
	// Indentation stops growing here, so that output stays in step with input.
	spaces = "                                                                "

	// A strings message with more bytes than this gets a line for each string.
	longStrings = 80
)

func (p *Printer) indent(depth int) { p.write(spaces[:min(2*depth, len(spaces))]) }

func (p *Printer) newLine(depth int) {
	p.spill()
	p.out = append(p.out, '\n')
	p.indent(depth)
}

func (p *Printer) text(m dusk.Message) {
	p.walk(view.Bytes(m.Wire()), p.line, func(depth int, list []byte) {
		if count, _ := scan.Fields(list); count > 0 {
			p.indent(depth)
			p.write("}\n")
		}
	})
}

// line writes a message, or for a list its first line.
func (p *Printer) line(n *node) {
	switch {
	case n.headingText == "":
		p.indent(n.depth)
		p.heading(n, true)
	case n.code == scan.Int && !n.hidden && !n.misfit && !p.options.Color:
		// A shortcut for the most common field.
		v := int64(int32(binary.BigEndian.Uint32(n.msg[scan.HeaderSize:])))
		p.out = literal.AppendInt(append(append(p.out, n.headingText...), ' '), v)
		if n.typ != nil {
			p.meaning(n, v)
		}
		p.write("\n")
		return
	case scan.HasID(n.code):
		p.write(n.headingText[:n.idAt])
		p.entityID(n)
		p.write(n.headingText[n.idAt:])
	default:
		p.write(n.headingText)
	}
	p.value(n)
	p.remark(n)
	for _, line := range p.open(n) {
		p.newLine(n.depth + 1)
		p.styled(commentStyle, "# "+line)
	}
	p.write("\n")
}

// heading writes NAME [@ID] CONTAINER.
func (p *Printer) heading(n *node, withID bool) {
	p.name(n)
	if withID && scan.HasID(n.code) {
		p.entityID(n)
	}
	p.container(n)
}

func (p *Printer) name(n *node) {
	if n.depth == 0 {
		p.paint(messageStyle)
	} else {
		p.paint(fieldStyle)
	}
	if symbol, _ := n.scope.Fit(); symbol != "" {
		p.out = append(append(p.out, symbol...), '=')
	}
	p.out = literal.AppendInt(p.out, int64(n.msg[1]))
	p.paint(plainStyle)
}

func (p *Printer) entityID(n *node) {
	id, _ := scan.ID(n.msg)
	p.paint(entityStyle)
	p.out = literal.AppendInt(append(p.out, " @"...), id)
	p.paint(plainStyle)
}

func (p *Printer) container(n *node) {
	p.write(" ")
	p.styled(containerStyle, dusk.Type(n.plain).String())
}

// value writes what follows the heading, or for a list its opening brace.
func (p *Printer) value(n *node) {
	if n.plain == scan.Notify {
		return
	}
	if p.out = append(p.out, ' '); n.hidden {
		p.styled(warningStyle, hiddenMark)
		return
	}
	switch body := scan.BodyOf(n.msg); n.plain {
	case scan.Byte, scan.Short, scan.Int, scan.Long, scan.Float, scan.Double:
		p.scalar(n)
	case scan.String:
		p.quoted("", body.Str())
	case scan.List:
		if p.write("{"); body.Count() == 0 {
			p.write("}")
		}
	case scan.Strings:
		p.strings(body, n.depth)
	case scan.Map:
		p.tileMap(body, n.depth)
	case scan.EntityUpdate:
		id, _ := scan.ID(n.msg)
		p.entity(body, id)
	case scan.Transaction:
		p.transaction(body, n.depth)
	default:
		if content := body.Counted(); len(content) == 0 {
			p.write(`""`)
		} else {
			p.paint(numberStyle)
			p.out = hex.AppendEncode(p.out, content)
			p.paint(plainStyle)
		}
	}
}

// scalar writes the value of an integer or float.
func (p *Printer) scalar(n *node) {
	p.paint(numberStyle)
	if v, ok := scan.Integer(n.msg); ok {
		p.out = literal.AppendInt(p.out, v)
	} else {
		kind, bits := floatOf(n.msg)
		p.out = kind.Append(p.out, bits)
	}
	p.paint(plainStyle)
}

// floatOf returns the value of a float or double.
func floatOf(msg []byte) (literal.Float, uint64) {
	body := scan.BodyOf(msg)
	if scan.Plain(msg[0]) == scan.Float {
		return literal.Float32, uint64(uint32(body.Int32()))
	}
	return literal.Float64, uint64(body.Int64())
}

func (p *Printer) strings(body scan.Body, depth int) {
	count, long := body.Count(), len(body) > longStrings
	p.write("[")
	for i := range count {
		if i > 0 {
			p.write(",")
		}
		if long {
			p.newLine(depth + 1)
		} else if i > 0 {
			p.write(" ")
		}
		p.quoted("", body.Str())
	}
	if long {
		p.newLine(depth)
	}
	p.write("]")
}

func (p *Printer) entity(body scan.Body, id int64) {
	if second := body.Int64(); second != id {
		p.number("id2=", second)
		p.write(" ")
	}
	p.quoted("name=", body.Str())
	p.write(" ")
	p.entityNumbers(body)
}

func (p *Printer) entityNumbers(body scan.Body) {
	p.number("kind=", int64(body.Int8()))
	for _, label := range [...]string{" x=", " y=", " image=", " step="} {
		p.number(label, int64(body.Int16()))
	}
}

func (p *Printer) transaction(body scan.Body, depth int) {
	count := body.Count()
	p.write("{")
	for range count {
		p.newLine(depth + 1)
		p.item(&body)
	}
	p.closeBlock(count > 0, depth)
}

func (p *Printer) item(body *scan.Body) {
	p.quoted("", body.Str())
	p.number(" count=", int64(body.Int32()))
	p.number(" cost=", int64(body.Int32()))
	p.quoted(" units=", body.Str())
}

// mapHead writes what comes before a map's layer count.
func (p *Printer) mapHead(body *scan.Body) (width, height int) {
	p.number("x=", int64(body.Int16()))
	p.number(" y=", int64(body.Int16()))
	width, height = body.Count(), body.Count()
	p.number(" width=", int64(width))
	p.number(" height=", int64(height))
	p.number(" ground=", int64(body.Int16()))
	return width, height
}

func (p *Printer) tileMap(body scan.Body, depth int) {
	width, height := p.mapHead(&body)
	layers := body.Count()
	p.write(" {")
	for range layers {
		p.newLine(depth + 1)
		p.write("layer {")
		tiles := scan.Body(body.Take(2 * width * height))
		for column := widestTile(tiles); len(tiles) > 0; {
			p.newLine(depth + 2)
			p.tileRow(tiles.Take(2*width), column)
		}
		p.closeBlock(width*height > 0, depth+1)
	}
	p.closeBlock(layers > 0, depth)
}

func widestTile(tiles []byte) int {
	var lowest, highest int16
	for i := 0; i+1 < len(tiles); i += 2 {
		tile := int16(tiles[i])<<8 | int16(tiles[i+1])
		lowest, highest = min(lowest, tile), max(highest, tile)
	}
	return max(literal.TileWidth(lowest), literal.TileWidth(highest))
}

// tileRow writes tiles aligned to the right in columns of this width.
func (p *Printer) tileRow(tiles scan.Body, column int) {
	if !p.options.Color {
		p.out = literal.AppendTiles(p.out, tiles, ' ', column)
		return
	}
	for gap := 0; len(tiles) > 0; gap = 1 {
		if tile := tiles.Int16(); tile != 0 {
			p.out = literal.AppendAligned(append(p.out, spaces[:gap]...), tile, column)
		} else { // dimmed, so that what is there stands out
			p.write(spaces[:gap+column-1])
			p.styled(commentStyle, "0")
		}
	}
}

func (p *Printer) closeBlock(onNewLine bool, depth int) {
	if onNewLine {
		p.newLine(depth)
	}
	p.write("}")
}
