package dump

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// remark writes a comment on what a value means, or on how it departs from the schema.
func (p *Printer) remark(n *node) {
	if n.misfit && !n.isCompressed() {
		p.paint(warningStyle)
		p.write("  # the schema has ")
		p.out = appendInert(p.out, n.scope.Want().String())
		p.write(" here")
		p.paint(plainStyle)
	} else if v, ok := scan.Integer(n.msg); ok && !n.hidden {
		p.meaning(n, v)
	}
}

// meaning writes a comment on an integer, if there is more to it than its digits.
func (p *Printer) meaning(n *node, v int64) {
	t := n.typ
	meaning, inRange := "", true
	if t != nil {
		meaning, inRange = t.Meaning(v)
	}
	switch {
	case !inRange:
		p.styled(warningStyle, fmt.Sprintf("  # out of range: want %d to %d", t.Min, t.Max))
	case meaning != "":
		p.comment(meaning)
	case n.plain == scan.Byte && (t == nil || t.Kind == schema.KindByte && !t.Ranged) && 'a' <= v|0x20 && v|0x20 <= 'z':
		p.comment(string([]byte{'\'', byte(v), '\''}))
	}
}

func (p *Printer) comment(text string) {
	p.paint(commentStyle)
	p.write("  # ")
	p.write(text)
	p.paint(plainStyle)
}

// open returns a line for each value in a custom type or an array of numbers.
func (p *Printer) open(n *node) (lines []string) {
	if n.hidden || n.plain != scan.Bytes && !scan.IsCustom(n.plain) {
		return nil
	}
	if p.isReplication(n) {
		return p.openReplication(n)
	}
	body := scan.BodyOf(n.msg)
	payload := body.Counted()
	var fields []Field
	var err error
	if decode := p.options.Decoders[dusk.Type(n.plain)]; decode != nil {
		fields, err = decode(slices.Clone(payload))
	} else if n.typ != nil {
		err = n.typ.Open(payload, func(name, value string) { fields = append(fields, Field{name, value}) })
	}
	for _, f := range fields {
		lines = append(lines, string(appendInert(nil, f.Name+" = "+f.Value)))
	}
	if err != nil {
		lines = append(lines, string(appendInert(nil, "can't open it: "+err.Error())))
	}
	return lines
}
