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

func (p *Printer) text(m dusk.Message) { p.walk(view.Bytes(m.Wire()), p.line, p.closeList) }

// closeList writes a list's last line. An empty list has been closed on its first.
func (p *Printer) closeList(depth int, list []byte) {
	if count, _ := scan.Fields(list); count > 0 {
		p.indent(depth)
		p.write("}\n")
	}
}

// line writes a message, or for a list its first line.
func (p *Printer) line(n *node) {
	switch {
	case n.headingText == "":
		p.indent(n.depth)
		p.heading(n, true)
	case n.code == scan.Int && !n.hidden && n.wanted == nil && !p.options.Color:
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
	unopened := n.form == scan.PayloadForm
	if unopened {
		unopened = !p.block(n)
	}
	p.remark(n)
	p.write("\n")
	if unopened {
		p.open(n)
	}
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
	if n.symbol != "" {
		p.out = append(append(p.out, n.symbol...), '=')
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
	p.write(" ")
	if n.hidden {
		p.styled(warningStyle, hiddenMark)
		return
	}
	body := scan.BodyOf(n.msg)
	switch n.form {
	case scan.IntegerForm, scan.FloatForm:
		p.scalar(n)
	case scan.StringForm:
		p.quoted("", body.Str())
	case scan.ListForm:
		p.write("{")
		if body.Count() == 0 {
			p.write("}")
		}
	case scan.StringsForm:
		p.strings(body, n.depth)
	case scan.RecordForm:
		parts, body := scan.Record(n.msg)
		p.parts(n, parts, &body)
	case scan.RowsForm:
		p.rows(n, body)
	case scan.PayloadForm:
		p.payload(body.Counted())
	}
}

// scalar writes the value of an integer or float.
func (p *Printer) scalar(n *node) {
	p.paint(numberStyle)
	if v, ok := scan.Integer(n.msg); ok {
		p.out = literal.AppendInt(p.out, v)
	} else {
		body := scan.BodyOf(n.msg)
		p.out = literal.FloatOfSize(len(body)).Append(p.out, literal.FloatBits(body))
	}
	p.paint(plainStyle)
}

func (p *Printer) payload(content []byte) {
	if len(content) == 0 {
		p.write(`""`)
		return
	}
	p.paint(numberStyle)
	p.out = hex.AppendEncode(p.out, content)
	p.paint(plainStyle)
}

func (p *Printer) strings(body scan.Body, depth int) {
	count := body.Count()
	long := len(body) > longStrings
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

func (p *Printer) rows(n *node, body scan.Body) {
	count := body.Count()
	p.write("{")
	for range count {
		p.newLine(n.depth + 1)
		p.parts(n, scan.Parts(n.code), &body)
	}
	p.closeBlock(count > 0, n.depth)
}

// parts takes these parts of n off body, and writes each after its label.
func (p *Printer) parts(n *node, parts []scan.Part, body *scan.Body) {
	for i := range parts {
		if i > 0 {
			p.write(" ")
		}
		switch part := &parts[i]; part.Kind {
		case scan.StringPart:
			p.quoted(part.Label, body.Str())
		case scan.LayersPart:
			p.layers(n, body)
		default:
			p.number(part.Label, body.Int(part.Size))
		}
	}
}

func (p *Printer) layers(n *node, body *scan.Body) {
	width, height := scan.MapSize(n.msg)
	count := body.Count()
	p.write("{")
	for range count {
		p.newLine(n.depth + 1)
		p.write("layer {")
		tiles := scan.Body(body.Take(2 * width * height))
		column := widestTile(tiles)
		for len(tiles) > 0 {
			p.newLine(n.depth + 2)
			p.tileRow(tiles.Take(2*width), column)
		}
		p.closeBlock(width*height > 0, n.depth+1)
	}
	p.closeBlock(count > 0, n.depth)
}

func widestTile(tiles []byte) int {
	var lowest, highest int16
	for i := 0; i+1 < len(tiles); i += 2 {
		tile := int16(tiles[i])<<8 | int16(tiles[i+1])
		lowest = min(lowest, tile)
		highest = max(highest, tile)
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
		tile := tiles.Int16()
		if tile != 0 {
			p.out = literal.AppendAligned(append(p.out, spaces[:gap]...), tile, column)
		} else { // dimmed, so that the other tiles stand out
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
