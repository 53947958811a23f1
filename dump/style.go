package dump

import (
	"github.com/duskmsg/duskmsg/internal/codec/literal"
)

// A style is the escape sequence that starts a colour.
type style string

const (
	plainStyle     style = "\x1b[0m"
	messageStyle   style = "\x1b[1;36m"
	fieldStyle     style = "\x1b[36m"
	entityStyle    style = "\x1b[35m"
	containerStyle style = "\x1b[2m"
	numberStyle    style = "\x1b[33m"
	stringStyle    style = "\x1b[32m"
	commentStyle   style = "\x1b[90m"
	warningStyle   style = "\x1b[31m"
)

const hiddenMark = "<hidden>"

func (p *Printer) paint(s style) {
	if p.options.Color && p.options.Format != Classic {
		p.out = append(p.out, s...)
	}
}

func (p *Printer) write(text string) { p.out = append(p.out, text...) }

func (p *Printer) styled(s style, text string) {
	p.paint(s)
	p.write(text)
	p.paint(plainStyle)
}

// number writes a label and an integer.
func (p *Printer) number(label string, v int64) {
	p.write(label)
	p.paint(numberStyle)
	p.out = literal.AppendInt(p.out, v)
	p.paint(plainStyle)
}

// quoted writes a label and modified UTF-8.
func (p *Printer) quoted(label string, text []byte) {
	p.write(label)
	p.paint(stringStyle)
	p.out = literal.AppendQuoted(p.out, text)
	p.paint(plainStyle)
}
