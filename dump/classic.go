package dump

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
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
	if s := p.options.Schema; s != nil {
		// Java has no names for the messages of netcode, which a schema only implies.
		declared := s.Message(m.Name(), schema.Either)
		if slices.Contains(s.Messages, declared) {
			p.write(declared.Symbol + " ")
		}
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
		id = body.Int64() // Java shows the second id
	}
	if entity && n.plain != scan.List {
		p.number(" id=", id)
	}
	p.number(" name=", int64(int8(n.msg[1])))
	if scan.IsCustom(n.plain) {
		p.number(" code=", int64(n.plain))
	}
}

func (p *Printer) classicValue(n *node) {
	body := scan.BodyOf(n.msg)
	switch {
	case n.form == scan.EmptyForm || n.form == scan.RecordForm: // Java shows no value
	case n.hidden:
		p.write(" value=" + hiddenMark)
	case n.form == scan.IntegerForm:
		p.number(" value=", body.Int(len(body)))
	case n.form == scan.FloatForm:
		v := literal.FloatOfSize(len(body)).Value(literal.FloatBits(body))
		p.out = appendJavaFloat(append(p.out, " value="...), v)
	case n.form == scan.StringForm:
		p.classicText(" value=", body.Str())
	case n.form == scan.ListForm:
		p.write(" value = {")
	case n.form == scan.StringsForm || n.form == scan.RowsForm:
		p.write(" value= {\n")
		for range body.Count() {
			p.write(tabs[:n.depth])
			p.classicItem(n, &body)
			p.spill()
		}
		p.write(tabs[:n.depth])
		p.write("}")
	default:
		p.out = hex.AppendEncode(append(p.out, " value="...), body.Counted())
	}
}

// classicItem writes one of n's strings, or one row. Java has an order and a
// punctuation of its own for a transaction's row: count 'name' cost units.
func (p *Printer) classicItem(n *node, body *scan.Body) {
	if n.form == scan.StringsForm {
		p.classicText("  '", body.Str())
		p.write("'")
	} else {
		name := body.Str()
		p.number("  ", int64(body.Int32()))
		p.classicText(" '", name)
		p.number("' ", int64(body.Int32()))
		p.classicText(" ", body.Str())
	}
	p.write("\n")
}

func (p *Printer) classicText(label string, text []byte) {
	p.write(label)
	p.scratch, _ = mutf8.Decode(p.scratch[:0], text, '?')
	if p.options.Terminal {
		p.out = literal.AppendInert(p.out, view.String(p.scratch))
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
	carry := fraction[places] >= '5'
	for i := len(digits) - 1; carry; i-- {
		if i < 0 {
			digits = slices.Insert(digits, 0, '1')
			break
		}
		carry = digits[i] == '9'
		digits[i] = '0' + (digits[i]-'0'+1)%10
	}
	return append(dst, slices.Insert(digits, len(digits)-places, '.')...)
}
