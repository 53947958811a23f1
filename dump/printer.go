// Package dump shows Dusk messages to people, and reads back what it showed.
//
// A [Printer] writes messages in one of five formats. Given a schema, it names
// them, and hides what the schema marks secret. A [Reader] turns the text form
// or JSON Lines into the same messages again. [Explain] shows where a stream
// went wrong, and [LogValue] puts a message into a log.
package dump

import (
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Format is a way to show messages.
type Format uint8

// The formats.
const (
	Text    Format = iota // named and indented; a [Reader] reads it back
	Classic               // what DuskZ's own dumper prints
	JSON                  // the JSON form, a line for each message; a [Reader] reads it back
	Hex                   // offsets and bytes, beside what they mean
	Named                 // JSON Lines by the schema's names, with the values that generated structs give
)

// Options say how to show messages. The zero value gives plain text, with
// numbers for names and nothing hidden.
type Options struct {
	Format Format

	// Schema names messages and values, opens packed types and marks secrets.
	Schema *schema.Schema
	// Reveal shows the secrets too.
	Reveal bool
	// Decoders open custom types that were written by hand.
	Decoders map[dusk.Type]Decoder

	// Color adds terminal colours to Text and Hex.
	Color bool
	// Terminal makes Classic escape control characters, as the others always do.
	Terminal bool
	// Symbols adds the key "symbol" to JSON.
	Symbols bool
}

// A Decoder opens the payload of a custom type, which it must not keep. It may
// return the fields that it read together with an error.
type Decoder func(payload []byte) ([]Field, error)

// A Field is one value inside a custom type, as it should be shown.
type Field struct{ Name, Value string }

// An Origin says where a message came from, as far as that is known.
type Origin struct {
	Offset int64 // in its stream
	Size   int   // as it was sent, if it was compressed and has been opened; only Named shows it

	Time                time.Time
	Conn                int // 1, 2, … in order of appearance
	From                schema.Direction
	Source, Destination netip.AddrPort
}

// spillSize is how much output a Printer gathers inside one message.
const spillSize = 64 << 10

// A Printer writes messages. It is for one goroutine at a time.
type Printer struct {
	options Options
	dst     io.Writer
	err     error
	out     []byte
	scratch []byte

	cursor  scoped.Cursor[place]
	node    node // the part of the message that is being shown
	netcode netcodeState

	inComment bool // the output becomes another Printer's comments

	// Messages that came in one packet have the same origin, but for the offset and the size.
	lastOrigin     Origin
	lastOriginText []byte
}

// NewPrinter returns a Printer to dst.
func NewPrinter(dst io.Writer, options Options) *Printer {
	const shortLine = 64
	p := &Printer{dst: dst, options: options, out: make([]byte, 0, shortLine)}
	p.cursor.Schema = options.Schema
	return p
}

// Print writes m, in one write unless it is large. It returns m's error if m is
// invalid. An error in writing sticks.
func (p *Printer) Print(m dusk.Message, origin Origin) error {
	if err := m.Err(); err != nil {
		return err
	}
	if p.node.place != nil {
		p.cursor.StartCaching() // not for the first message, which may be the only one
	}
	p.cursor.From = origin.From
	p.netcode.conn = origin.Conn
	if m.Name() == 0 {
		p.namedOpener().LearnLogin(m, origin.From, origin.Conn)
	}
	hasOrigin := !origin.Time.IsZero() || origin.Source.IsValid() || origin.Conn > 0 && origin.From != schema.Either
	if hasOrigin && !p.writesJSON() && !p.inComment {
		p.origin(&origin)
	}
	switch p.options.Format {
	case Classic:
		p.classic(m)
	case JSON:
		p.json(m, &origin)
	case Named:
		p.named(m, &origin)
	case Hex:
		p.hex(m, origin.Offset)
	default:
		p.text(m)
	}
	p.node.msg = nil // so that an idle Printer keeps no message alive
	p.flush()
	return p.err
}

// Skip takes a message that a filter has left out, and writes nothing. The values of
// replication and the text of phrases are known only if p has seen each message.
func (p *Printer) Skip(m dusk.Message, origin Origin) {
	if s := p.options.Schema; m.Err() == nil && (m.Name() == 0 || s != nil && len(s.Kinds) > 0) {
		p.namedOpener().Open(unwrapped(m), origin.From, origin.Conn)
	}
}

func (p *Printer) writesJSON() bool { return p.options.Format == JSON || p.options.Format == Named }

// String returns m in the format of options, or its error.
func String(m dusk.Message, options Options) string {
	p := NewPrinter(nil, options)
	if err := p.Print(m, Origin{}); err != nil {
		return m.String() + "\n"
	}
	return view.String(p.out)
}

// origin writes where a message came from: as keys in JSON, or else as a comment.
func (p *Printer) origin(o *Origin) {
	key := *o
	key.Offset = 0
	key.Size = 0
	if p.lastOrigin == key {
		p.out = append(p.out, p.lastOriginText...)
		return
	}
	start := len(p.out)
	if p.writesJSON() {
		p.out = appendOriginKeys(p.out, o)
	} else {
		p.originComment(o)
	}
	p.lastOrigin = key
	p.lastOriginText = append(p.lastOriginText[:0], p.out[start:]...)
}

func (p *Printer) originComment(o *Origin) {
	p.paint(commentStyle)
	p.out = append(p.out, '#')
	if !o.Time.IsZero() {
		p.out = o.Time.AppendFormat(p.out, " 15:04:05.000 ")
	}
	if o.Source.IsValid() {
		p.out = o.Source.AppendTo(append(p.out, ' '))
		p.out = o.Destination.AppendTo(append(p.out, " > "...))
	} else if o.From != schema.Either {
		p.out = fmt.Appendf(p.out, " conn %d, from %v", o.Conn, o.From)
	} else {
		p.out = p.out[:len(p.out)-1] // the space after the time
	}
	p.paint(plainStyle)
	p.out = append(p.out, '\n')
}

// walk calls show for msg and everything visible in it, and end after the
// fields of each list that isn't hidden.
func (p *Printer) walk(msg []byte, show func(*node), end func(depth int, list []byte)) {
	open := make([][]byte, 0, 8)
	closeTo := func(depth int) {
		for ; len(open) > depth; open = open[:len(open)-1] {
			end(len(open)-1, open[len(open)-1])
		}
	}
	for depth, m := range scan.Walk(msg) {
		if depth > len(open) {
			continue // inside a hidden list
		}
		if depth < len(open) {
			closeTo(depth)
		}
		n := p.enter(depth, m)
		show(n)
		if n.plain == scan.List && !n.hidden {
			open = append(open, m)
		}
		p.spill()
	}
	closeTo(0)
}

// spill keeps the output of a large message from piling up.
func (p *Printer) spill() {
	if len(p.out) >= spillSize {
		p.flush()
	}
}

func (p *Printer) flush() {
	if p.dst == nil {
		return
	}
	if p.err == nil {
		_, p.err = p.dst.Write(p.out)
	}
	p.out = p.out[:0]
}
