package dump

import (
	"strconv"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/jsonform"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (p *Printer) json(m dusk.Message, origin *Origin) {
	p.out = jsonform.Append(p.out, view.Bytes(m.Wire()), func(dst []byte, depth int, msg []byte) ([]byte, bool) {
		p.out = dst
		p.spill()
		n := p.enter(depth, msg)
		if p.options.Symbols && n.symbol != "" {
			p.write(`,"symbol":"`)
			p.write(n.symbol)
			p.write(`"`)
		}
		if depth == 0 && (!origin.Time.IsZero() || origin.Conn > 0 || origin.From != schema.Either) {
			p.origin(origin)
		}
		return p.out, n.hidden
	})
	p.write("\n")
}

func appendOriginKeys(dst []byte, o *Origin) []byte {
	if !o.Time.IsZero() {
		dst = append(o.Time.UTC().AppendFormat(append(dst, `,"time":"`...), named.TimeLayout), '"')
	}
	if o.Conn > 0 {
		dst = strconv.AppendInt(append(dst, `,"conn":`...), int64(o.Conn), 10)
	}
	if o.From != schema.Either {
		dst = append(append(append(dst, `,"from":"`...), o.From.String()...), '"')
	}
	return dst
}
