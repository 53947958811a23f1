package dump

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// remark writes a comment on what a value means, or on how it departs from the schema.
func (p *Printer) remark(n *node) {
	if n.wanted != nil {
		p.paint(warningStyle)
		p.write("  # the schema has ")
		p.out = literal.AppendInert(p.out, n.wanted.String())
		p.write(" here")
		p.paint(plainStyle)
	} else if v, ok := scan.Integer(n.msg); ok && !n.hidden {
		p.meaning(n, v)
	}
}

// meaning writes a comment on an integer, if there is more to it than its digits.
func (p *Printer) meaning(n *node, v int64) {
	t := n.typ
	meaning := ""
	inRange := true
	if t != nil {
		meaning, inRange = t.Meaning(v)
	}
	switch {
	case !inRange && t.Kind == schema.KindUlong:
		p.styled(warningStyle, fmt.Sprintf("  # out of range: want %d to %d", uint64(t.Min), uint64(t.Max)))
	case !inRange:
		p.styled(warningStyle, fmt.Sprintf("  # out of range: want %d to %d", t.Min, t.Max))
	case meaning != "":
		p.comment(meaning)
	case n.plain == scan.Byte && (t == nil || t.Kind == schema.KindByte && !t.Ranged) && isLetter(int(v)):
		p.comment(string([]byte{'\'', byte(v), '\''}))
	}
}

func (p *Printer) comment(text string) {
	p.paint(commentStyle)
	p.write("  # ")
	p.write(text)
	p.paint(plainStyle)
}

// openPayload writes a comment for each value in a custom type or an array of numbers.
func (p *Printer) openPayload(n *node) {
	if n.hidden {
		return
	}
	out := p.commentsUnder(n)
	show := func(name, value string) { out.line(name + " = " + value) }
	body := scan.BodyOf(n.msg)
	payload := body.Counted()
	if decode := p.options.Decoders[dusk.Type(n.plain)]; decode != nil {
		fields, err := decode(slices.Clone(payload))
		for _, f := range fields {
			show(f.Name, f.Value)
		}
		out.failure(err)
	} else if n.typ != nil {
		out.failure(n.typ.Open(payload, show))
	}
}

// A commenter adds the lines that are written to it to a Printer's output, as comments.
type commenter struct {
	*Printer
	depth   int
	mark    string // what starts each comment
	midLine bool
}

func (p *Printer) commentsUnder(n *node) *commenter {
	return &commenter{Printer: p, depth: n.depth + 1, mark: "# "}
}

// line writes text, which may come from the wire, as one comment.
func (c *commenter) line(text string) {
	c.startLine()
	c.out = literal.AppendInert(c.out, text)
	c.endLine()
}

// failure says why a payload can't be opened, unless err is nil.
func (c *commenter) failure(err error) {
	if err != nil {
		c.line("can't open it: " + err.Error())
	}
}

// Write takes the output of another Printer, which may stop in the middle of a line.
func (c *commenter) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if !c.midLine {
			c.startLine()
		}
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		c.out = append(c.out, line...)
		c.midLine = !ended
		if ended {
			c.endLine()
		}
	}
	c.spill()
	return len(text), c.err
}

func (c *commenter) startLine() {
	if c.options.Format == Hex {
		c.write(spaces[:hexMargin])
	}
	c.indent(c.depth)
	c.paint(commentStyle)
	c.write(c.mark)
}

func (c *commenter) endLine() {
	c.paint(plainStyle)
	c.write("\n")
	c.spill()
}
