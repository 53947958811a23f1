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
	for _, term := range r.Vocabulary {
		line(fmt.Sprintf("knows %d fields of kind %d", term.Fields, term.Kind))
	}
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
	separator := ": "
	for i := range Fields(item.sent.Mask | item.changed) {
		f := &item.kind.Fields[i]
		b.WriteString(separator + f.Name)
		switch {
		case item.known>>i&1 != 0:
			b.WriteString(" = " + f.show(item.kind.Get(item.state, i)))
		case !f.Relative:
			b.WriteString(" = <a string that was sent earlier>")
		case int64(item.sentValue(i).N) < 0:
			b.WriteString(" -= " + f.showSteps(-item.sentValue(i).N))
		default:
			b.WriteString(" += " + f.showSteps(item.sentValue(i).N))
		}
		separator = ", "
	}
	return b.String()
}

func (f *Field) show(v Value) string {
	switch {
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
