package replication

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Describe puts o into words. It calls line for each part, and input for each message inside.
func (o *Opened) Describe(line func(string), input func(dusk.Message)) {
	switch {
	case o.Update != nil:
		o.describeUpdate(line)
	case o.Report != nil:
		o.describeReport(line, input)
	case o.Checkpoint != nil:
		o.describeCheckpoint(line)
	}
}

func (s Stream) String() string { return fmt.Sprintf("epoch %d, viewer %d", s.Epoch, s.Serial) }

func (o *Opened) describeUpdate(line func(string)) {
	h := o.Update
	line(fmt.Sprintf("update %d (%v): tick %d, base %d, applied %d, lag %d%s%s",
		h.Number, h.Stream, h.Tick, h.Base, h.Applied, h.Lag, when(h.Synced, ", synced"), when(h.Partial, ", partial")))
	if h.Base == 0 {
		line(fmt.Sprintf("greeting: peer %d, a tick is %v%s", int64(h.Peer), h.Interval, when(o.OtherKinds, "; its kinds are not those of this schema")))
	}
	describeVocabulary(h.Vocabulary, line)
	describeSeeds(h.Seeds, line)
	for _, item := range o.Items {
		line(fmt.Sprintf("slot %d: %v%s", item.Slot, item.Verb, item.describe()))
	}
}

func (o *Opened) describeReport(line func(string), input func(dusk.Message)) {
	r := o.Report
	var lost []string
	for _, number := range r.Lost() {
		lost = append(lost, strconv.FormatUint(number, 10))
	}
	line(fmt.Sprintf("report (%v): has update %d%s", r.Stream, r.Latest, when(lost != nil, ", but not "+strings.Join(lost, ", "))))
	describeVocabulary(r.Vocabulary, line)
	for i, item := range o.Items {
		line(fmt.Sprintf("request %d: %v%s", r.First+uint64(i), item.Verb, item.describe()))
		if item.Verb == Input {
			input(item.Input)
		}
	}
}

func (o *Opened) describeCheckpoint(line func(string)) {
	k := o.Checkpoint
	line(fmt.Sprintf("checkpoint (epoch %d): tick %d", k.Epoch, k.Tick))
	describeSeeds(k.Seeds, line)
	for i, item := range o.Items {
		line("saved" + item.describe() + when(k.Entities[i].Always, " (always in range)"))
	}
}

func describeVocabulary(terms []Term, line func(string)) {
	for _, term := range terms {
		line(fmt.Sprintf("knows %d fields of kind %d", term.Fields, term.Kind))
	}
}

func describeSeeds(seeds []Seed, line func(string)) {
	for _, s := range seeds {
		line(fmt.Sprintf("seed %#x from tick %d", s.Value, s.From))
	}
}

func (v Verb) String() string { return [...]string{"create", "change", "leave", "destroy", "input"}[v] }

// describe returns ` Ship @7: x = 12.5, hp = 90`, or as much of that as is known, with the
// fields that were sent or have changed. One whose baseline is unknown is `x += 0.5`.
func (item *Item) describe() string {
	var b strings.Builder
	if item.kind != nil {
		b.WriteString(" " + item.kind.Decl.Name)
	}
	b.WriteString(when(item.HasID, " @"+strconv.FormatInt(item.ID, 10)))
	var parts []string
	for i := range Fields(item.sent.Mask | item.changed) {
		f := &item.kind.Fields[i]
		if item.known>>i&1 != 0 {
			parts = append(parts, f.Name+" = "+showPart(&f.Part, item.kind.datum(item.state, i)))
			continue
		}
		for _, v := range item.sent.Values {
			if c := &item.kind.Cells[v.Cell]; c.Field == i {
				parts = append(parts, c.showSent(v.Value, item.Verb == Change))
			}
		}
	}
	b.WriteString(when(parts != nil, ": "+strings.Join(parts, ", ")))
	return b.String()
}

// showSent returns what was sent for a cell of a field whose whole value is unknown.
func (c *Cell) showSent(v Value, isChange bool) string {
	isDifference := isChange && c.Relative
	switch {
	case isDifference && int64(v.N) < 0:
		return c.Name + " -= " + showSteps(c.Type, -v.N)
	case isDifference:
		return c.Name + " += " + showSteps(c.Type, v.N)
	case c.Form == Presence && v.N == 0:
		return c.Name + " = none"
	case c.Form == Presence:
		return c.Name + " is there"
	case c.Form == Count:
		return fmt.Sprintf("%s has %d", c.Name, v.N)
	case c.isUnknown(v):
		return c.Name + " = <a string that was sent earlier>"
	}
	return c.Name + " = " + showCell(c.Type, c.datum(v))
}

// showPart returns a value such as (1, 2.5), [{effect = 3, stacks = 1}] or none.
func showPart(p *Part, d schema.Datum) string {
	if d.Absent {
		return "none"
	}
	if p.IsCell() {
		return showCell(p.Type, d)
	}
	var inner []string
	switch p.Type.Kind {
	case schema.KindRepeated:
		for _, element := range d.Parts {
			inner = append(inner, showPart(&p.Parts[0], element))
		}
		return "[" + strings.Join(inner, ", ") + "]"
	case schema.KindPacked:
		for i, field := range d.Parts {
			inner = append(inner, p.Parts[i].Name+" = "+showPart(&p.Parts[i], field))
		}
		return "{" + strings.Join(inner, ", ") + "}"
	}
	for i, component := range d.Parts {
		inner = append(inner, showPart(&p.Parts[i], component))
	}
	return "(" + strings.Join(inner, ", ") + ")"
}

func showCell(t *schema.Type, d schema.Datum) string {
	switch {
	case t.Kind == schema.KindString:
		return strconv.Quote(d.Text)
	case t.Kind == schema.KindBytes:
		return fmt.Sprintf("0x%x", d.Text)
	case t.Kind == schema.KindQuat:
		return fmt.Sprintf("(%.3f, %.3f, %.3f, %.3f)", d.Parts[0].Float, d.Parts[1].Float, d.Parts[2].Float, d.Parts[3].Float)
	case t.Kind.IsFloat() && t.Ranged:
		return showFloat(t, d.Float)
	case t.Kind.IsFloat():
		return strconv.FormatFloat(d.Float, 'g', -1, t.Kind.Bits())
	}
	if meaning, _ := t.Meaning(d.Int); meaning != "" {
		return meaning
	}
	return strconv.FormatInt(d.Int, 10)
}

func showSteps(t *schema.Type, n uint64) string {
	switch {
	case t.Kind.IsFloat():
		return showFloat(t, float64(n)*t.Step)
	case t.Kind == schema.KindDuration && int64(n) > 0:
		return time.Duration(n).String()
	}
	return strconv.FormatUint(n, 10)
}

// showFloat gives v no more decimals than the range and the step of t have.
func showFloat(t *schema.Type, v float64) string {
	decimals := 0
	for _, given := range []float64{t.Low, t.High, t.Step} {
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
