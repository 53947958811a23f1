package replication

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxRemembered is roughly the most bytes that a Describer keeps. Past it, it
// starts afresh.
const maxRemembered = 32 << 20

// A Describer puts replication's messages into words.
//
// It remembers which entity is in each slot, and the strings of each table, as far
// as it has seen them. It shows a difference as one, and never adds it up: only
// the mirror knows which updates arrived.
type Describer struct {
	layout     *Layout
	streams    map[source]*streamMemory
	remembered int
}

type source struct {
	conn int
	Stream
}

// A streamMemory is what a Describer has seen of one stream.
type streamMemory struct {
	latest uint64
	ids    map[int]int64
	texts  map[uint8]string
}

// NewDescriber returns a Describer for the kinds of s.
func NewDescriber(s *schema.Schema) *Describer {
	return &Describer{layout: NewLayout(s), streams: map[source]*streamMemory{}}
}

// Describe calls line for each part of a payload of type t, which passed on a
// connection, and input for each message inside it. It stops at the first part
// that is wrong.
func (d *Describer) Describe(t dusk.Type, payload []byte, conn int, line func(string), input func(dusk.Message)) error {
	var p packed.Parser
	p.Reset(payload)
	switch t {
	case netwire.TypeUpdate:
		d.update(&p, conn, line)
	case netwire.TypeReport:
		d.report(&p, line, input)
	case netwire.TypeCheckpoint:
		d.checkpoint(&p, line)
	}
	return p.Err()
}

func (s Stream) String() string { return fmt.Sprintf("epoch %d, viewer %d", s.Epoch, s.Serial) }

func (d *Describer) update(p *packed.Parser, conn int, line func(string)) {
	h := ParseHeader(p)
	if p.Err() != nil {
		return
	}
	line(fmt.Sprintf("update %d (%v): tick %d, base %d, applied %d, lag %d%s%s",
		h.Number, h.Stream, h.Tick, h.Base, h.Applied, h.Lag, when(h.Synced, ", synced"), when(h.Partial, ", partial")))
	if h.Base == 0 {
		line(fmt.Sprintf("greeting: peer %d, a tick is %v%s", int64(h.Peer), h.Interval,
			when(h.Fingerprint != d.layout.Fingerprint, "; its kinds are not those of this schema")))
	}
	describeSeeds(h.Seeds, line)

	r := d.memoryOf(source{conn, h.Stream}, h.Number)
	learned := func(p *packed.Parser, text *string) { d.learned(p, r, text) }
	d.layout.ParseOperations(p, learned, func(op Operation) {
		id, known := r.ids[op.Slot]
		switch {
		case op.Verb == Create:
			id, known = op.ID, true
			r.ids[op.Slot] = op.ID
			d.remembered += 32
		case op.Verb != Change:
			delete(r.ids, op.Slot)
		}
		line(fmt.Sprintf("slot %d: %v%s", op.Slot, op.Verb, op.describe(id, known, op.Verb == Change)))
	})
}

// memoryOf returns what is known of a stream. An update that was overtaken may be
// about a slot's earlier entity, so it gets no ids.
func (d *Describer) memoryOf(s source, number uint64) *streamMemory {
	if d.remembered > maxRemembered {
		d.streams = map[source]*streamMemory{}
		d.remembered = 0
	}
	r := d.streams[s]
	if r == nil {
		r = &streamMemory{ids: map[int]int64{}, texts: map[uint8]string{}}
		d.streams[s] = r
		d.remembered += 256
	}
	if number < r.latest {
		return &streamMemory{ids: map[int]int64{}, texts: r.texts}
	}
	r.latest = number
	return r
}

// learned reads a string as packed.Parser.Learned does, but gives unknownText for
// an entry of the table that was taught before the dump began.
func (d *Describer) learned(p *packed.Parser, r *streamMemory, text *string) {
	var id uint8
	switch {
	case parseBool(p):
		p.Uint8(&id)
		var known bool
		if *text, known = r.texts[id]; !known {
			*text = unknownText
		}
	case parseBool(p):
		p.Uint8(&id).String(text)
		if p.Err() == nil {
			r.texts[id] = *text
			d.remembered += 32 + len(*text)
		}
	default:
		p.String(text)
	}
}

// unknownText is not UTF-8, so no real string equals it.
const unknownText = "\xff"

func (d *Describer) report(p *packed.Parser, line func(string), input func(dusk.Message)) {
	r := d.layout.ParseReport(p)
	if p.Err() != nil && r.First == 0 {
		return
	}
	var lost []string
	for n := r.Latest - min(r.Latest, uint64(r.Span)); n < r.Latest; n++ {
		if !r.Has(n) {
			lost = append(lost, strconv.FormatUint(n, 10))
		}
	}
	line(fmt.Sprintf("report (%v): has update %d%s", r.Stream, r.Latest, when(lost != nil, ", but not "+strings.Join(lost, ", "))))
	for _, term := range r.Vocabulary {
		line(fmt.Sprintf("knows %d fields of kind %d", term.Fields, term.Kind))
	}
	for i, request := range r.Requests {
		head := fmt.Sprintf("request %d: %v", r.First+uint64(i), request.Verb)
		if request.Verb == Input {
			line(head)
			input(request.Input)
		} else {
			line(head + request.describe(request.ID, true, false))
		}
	}
}

func (d *Describer) checkpoint(p *packed.Parser, line func(string)) {
	k := d.layout.ParseCheckpoint(p)
	if p.Err() != nil && k.Entities == nil {
		return
	}
	line(fmt.Sprintf("checkpoint (epoch %d): tick %d", k.Epoch, k.Tick))
	describeSeeds(k.Seeds, line)
	for _, e := range k.Entities {
		line("saved" + e.describe(e.ID, true, false) + when(e.Always, " (always in range)"))
	}
}

func describeSeeds(seeds []Seed, line func(string)) {
	for _, s := range seeds {
		line(fmt.Sprintf("seed %#x from tick %d", s.Value, s.From))
	}
}

func (v Verb) String() string { return [...]string{"create", "change", "leave", "destroy", "input"}[v] }

// describe returns ` Ship @7: x += 0.5, hp = 90`, or as much of that as is known.
func (p Patch) describe(id int64, hasID, differences bool) string {
	var b strings.Builder
	if p.Kind != nil {
		b.WriteString(" " + p.Kind.Decl.Name)
	}
	b.WriteString(when(hasID, " @"+strconv.FormatInt(id, 10)))
	separator := ": "
	for i, v := range p.All() {
		f := &p.Kind.Fields[i]
		b.WriteString(separator + f.Name)
		switch {
		case !differences || !f.Relative:
			b.WriteString(" = " + f.show(v))
		case int64(v.N) < 0:
			b.WriteString(" -= " + f.showSteps(-v.N))
		default:
			b.WriteString(" += " + f.showSteps(v.N))
		}
		separator = ", "
	}
	return b.String()
}

func (f *Field) show(v Value) string {
	switch {
	case f.Form == String && v.Text == unknownText:
		return "<a string that was sent earlier>"
	case f.Form == String:
		return strconv.Quote(v.Text)
	case f.Form > String:
		return fmt.Sprintf("0x%x", v.Text)
	case f.Form == Stepped:
		return f.showFloat(f.Float(v))
	case f.Type.Kind.IsFloat():
		return strconv.FormatFloat(f.Float(v), 'g', -1, f.Type.Kind.Bits())
	}
	if meaning, _ := f.Type.Meaning(f.Int(v)); meaning != "" {
		return meaning
	}
	return strconv.FormatInt(f.Int(v), 10)
}

func (f *Field) showSteps(n uint64) string {
	switch {
	case f.Form == Stepped:
		return f.showFloat(float64(n) * f.Type.Step)
	case f.Type.Kind == schema.KindDuration && int64(n) > 0:
		return time.Duration(n).String()
	}
	return strconv.FormatUint(n, 10)
}

// showFloat gives v no more decimals than the range and the step have.
func (f *Field) showFloat(v float64) string {
	decimals := 0
	for _, given := range []float64{f.Type.Low, f.Type.High, f.Type.Step} {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(given, 'f', -1, 64), ".")
		decimals = max(decimals, len(fraction))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'f', decimals, 64), 64)
	return strconv.FormatFloat(rounded+0, 'f', -1, 64) // adding 0 turns -0 into 0
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
