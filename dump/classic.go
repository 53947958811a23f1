package dump

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// classNames are what Java's classes are called, between "Entity" and "Message".
var classNames = [...]string{
	scan.List: "List", scan.Byte: "Byte", scan.Int: "Integer", scan.Long: "Long", scan.Float: "Float",
	scan.String: "String", scan.Strings: "StringList", scan.Map: "Map", scan.EntityUpdate: "Update",
	scan.Transaction: "Transaction", scan.Short: "Short", scan.Double: "Double", scan.Bytes: "Bytes",
}

var tabs = strings.Repeat("\t", scan.MaxDepth)

func (p *Printer) classic(m dusk.Message) {
	if s := p.options.Schema; s != nil && s.Message(m.Name(), schema.Either) != nil {
		p.write(s.Message(m.Name(), schema.Either).Symbol + " ")
	}
	p.walk(view.Bytes(m.Wire()), func(n *node) {
		p.write(tabs[:n.depth])
		p.classicHeading(n)
		p.classicValue(n)
		p.write("\n")
	}, func(depth int, _ []byte) {
		p.write(tabs[:depth])
		p.write("}\n")
	})
}

func (p *Printer) classicHeading(n *node) {
	id, entity := scan.ID(n.msg)
	if entity {
		p.write("Entity")
	} else if n.plain == scan.Notify {
		p.write("Dusk")
	}
	if scan.IsCustom(n.plain) {
		p.write("Custom")
	} else {
		p.write(classNames[n.plain])
	}
	p.write("Message")
	if body := scan.BodyOf(n.msg); n.plain == scan.EntityUpdate && !n.hidden {
		id = body.Int64()
	}
	if entity && n.plain != scan.List {
		p.number(" id=", id)
	}
	if p.number(" name=", int64(int8(n.msg[1]))); scan.IsCustom(n.plain) {
		p.number(" code=", int64(n.plain))
	}
}

func (p *Printer) classicValue(n *node) {
	body := scan.BodyOf(n.msg)
	switch v, integer := scan.Integer(n.msg); {
	case n.plain == scan.Notify || n.plain == scan.Map || n.plain == scan.EntityUpdate:
	case n.hidden:
		p.write(" value=" + hiddenMark)
	case integer:
		p.number(" value=", v)
	case n.plain == scan.Float || n.plain == scan.Double:
		kind, bits := floatOf(n.msg)
		p.out = appendJavaFloat(append(p.out, " value="...), kind.Value(bits))
	case n.plain == scan.String:
		p.classicText(" value=", body.Str())
	case n.plain == scan.List:
		p.write(" value = {")
	case n.plain == scan.Strings || n.plain == scan.Transaction:
		p.write(" value= {\n")
		for range body.Count() {
			p.write(tabs[:n.depth])
			p.classicItem(&body, n.plain)
			p.spill()
		}
		p.write(tabs[:n.depth])
		p.write("}")
	default:
		p.out = hex.AppendEncode(append(p.out, " value="...), body.Counted())
	}
}

func (p *Printer) classicItem(body *scan.Body, container byte) {
	name := body.Str()
	if container == scan.Strings {
		p.classicText("  '", name)
		p.write("'\n")
		return
	}
	p.number("  ", int64(body.Int32()))
	p.classicText(" '", name)
	p.number("' ", int64(body.Int32()))
	p.classicText(" ", body.Str())
	p.write("\n")
}

func (p *Printer) classicText(label string, text []byte) {
	p.write(label)
	if p.scratch, _ = mutf8.Decode(p.scratch[:0], text, '?'); p.options.Terminal {
		p.out = appendInert(p.out, view.String(p.scratch))
	} else {
		p.out = append(p.out, p.scratch...)
	}
}

// appendJavaFloat appends v as Java's %f does. That rounds the shortest decimal
// half up, where Go rounds the exact value half to even.
func appendJavaFloat(dst []byte, v float64) []byte {
	const places = 6
	if math.IsNaN(v) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(v) {
		dst = append(dst, '-')
	}
	if math.IsInf(v, 0) {
		return append(dst, "Infinity"...)
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'f', -1, 64), ".")
	fraction += strings.Repeat("0", places+1)
	digits := []byte(whole + fraction[:places])
	for i, carry := len(digits)-1, fraction[places] >= '5'; carry; i-- {
		if i < 0 {
			digits = slices.Insert(digits, 0, '1')
			break
		}
		carry = digits[i] == '9'
		digits[i] = '0' + (digits[i]-'0'+1)%10
	}
	return append(dst, slices.Insert(digits, len(digits)-places, '.')...)
}
