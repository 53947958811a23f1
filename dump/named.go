package dump

import (
	"strconv"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
)

// named writes m's line of the named form.
func (p *Printer) named(m dusk.Message, origin *Origin) {
	sent := origin.Size
	if sent == 0 {
		sent = len(m.Wire())
	}
	opened := p.namedOpener().Open(unwrapped(m), origin.From, origin.Conn)
	start := len(p.out)
	p.origin(origin)
	p.out = strconv.AppendInt(append(p.out, `,"size":`...), int64(sent), 10)
	p.out[start] = '{' // in place of the first key's comma
	p.out = opened.AppendKeys(append(p.out, ','), func(out []byte) []byte {
		p.out = out
		p.spill()
		return p.out
	})
	p.write("}\n")
}

func (p *Printer) namedOpener() *named.Opener {
	if p.netcode.opener == nil {
		p.netcode.opener = &named.Opener{Schema: p.options.Schema, Reveal: p.options.Reveal}
	}
	return p.netcode.opener
}

// unwrapped returns the message inside a wrapper that can be opened, and otherwise m.
func unwrapped(m dusk.Message) dusk.Message {
	if !wrapsMessage(m.Wire()[0]) {
		return m
	}
	inner, err := openerOf(m.Wire()[0]).unwrap(view.Bytes(m.Wire()), dusk.Limits{})
	if err != nil {
		return m
	}
	return inner
}
