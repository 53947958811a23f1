package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
)

// Meaning says what an integer on the wire stands for, where that is more than
// the number: an enum's constant, a bool, a time. It also reports whether the
// integer is within t's range.
func (t *Type) Meaning(v int64) (text string, inRange bool) {
	switch {
	case !t.values().holds(v):
		return "", false
	case t.Enum != nil && t.Enum.Value(v) != nil:
		return t.Enum.Value(v).Symbol, true
	case t.Kind == KindUlong && v < 0:
		return t.Kind.integerText(v), true
	case t.Kind == KindBool:
		return strconv.FormatBool(v != 0), true
	case t.Kind == KindDuration:
		return time.Duration(v).String(), true
	case t.Kind == KindTime && v == math.MinInt64:
		return "the zero time", true
	case t.Kind == KindTime:
		return time.Unix(0, v).UTC().Format(time.RFC3339Nano), true
	}
	return "", true
}

// Open shows what is inside the payload of a packed type, or inside the bytes of
// repeated numbers, a vector or a quaternion. It calls show with the name and text of each value, and
// stops at the first that is wrong. For any other type it does nothing.
func (t *Type) Open(payload []byte, show func(name, value string)) error {
	switch {
	case t.Kind == KindPacked:
		return t.Packed.open(payload, show)
	case t.Kind == KindRepeated && t.Container() == dusk.TypeBytes:
		return t.Elem.openArray(payload, show)
	case t.Kind.Components() > 0:
		return t.openComponents(payload, show)
	}
	return nil
}

func (p *Packed) open(payload []byte, show func(name, value string)) error {
	fields, tail, err := p.Parse(payload)
	for i, d := range fields {
		show(p.Fields[i].Name, p.Fields[i].Type.showDatum(d))
	}
	if tail.Len() > 0 {
		show("unknown", fmt.Sprintf("%d bits", tail.Len()))
	}
	return err
}

// showDatum returns a part of a payload as a person would write it.
func (t *Type) showDatum(d Datum) string {
	var texts []string
	switch {
	case d.Absent:
		return "absent"
	case t.Kind == KindPacked:
		for i, f := range t.Packed.Fields {
			texts = append(texts, f.Name+": "+f.Type.showDatum(d.Parts[i]))
		}
		return "{" + strings.Join(texts, ", ") + "}"
	case t.Kind == KindRepeated:
		for _, element := range d.Parts {
			texts = append(texts, t.Elem.showDatum(element))
		}
		return "[" + strings.Join(texts, ", ") + "]"
	case t.Kind.Components() > 0:
		component := t.component()
		for _, part := range d.Parts {
			texts = append(texts, component.show(part.Value))
		}
		return "(" + strings.Join(texts, ", ") + ")"
	}
	return t.show(d.Value)
}

func (t *Type) openComponents(content []byte, show func(name, value string)) error {
	if err := (&Type{Kind: t.Kind}).checkComponents(content); err != nil {
		return err
	}
	component := t.component()
	for i := range t.Kind.Components() {
		show("xyzw"[i:i+1], component.show(component.element(content, i)))
	}
	return nil
}

func (t *Type) openArray(array []byte, show func(name, value string)) error {
	const maxShown = 256
	count, err := t.arrayLen(array)
	if err != nil {
		return err
	}
	var texts []string
	for i := range min(count, maxShown) {
		texts = append(texts, t.show(t.element(array, i)))
	}
	if count > maxShown {
		texts = append(texts, fmt.Sprintf("and %d more", count-maxShown))
	}
	show("values", "["+strings.Join(texts, ", ")+"]")
	return nil
}

// arrayLen returns how many values an array of t holds.
func (t *Type) arrayLen(array []byte) (int, error) {
	size := t.Kind.Bits() / 8
	if len(array)%size != 0 {
		return 0, &dusk.Error{Offset: -1, Err: dusk.ErrCount, Detail: fmt.Sprintf("%d bytes are not a whole number of %d-byte values", len(array), size)}
	}
	return len(array) / size, nil
}

// element returns one number of an array of t.
func (t *Type) element(array []byte, i int) Value {
	var bits uint64
	size := t.Kind.Bits() / 8
	for _, b := range array[i*size:][:size] {
		bits = bits<<8 | uint64(b)
	}
	return t.fromBits(bits)
}

// fromBits returns the number that these bits are, at t's own width.
func (t *Type) fromBits(bits uint64) Value {
	switch unused := 64 - t.Kind.Bits(); {
	case t.Kind == KindFloat:
		return Value{Float: literal.Float32.Value(bits)}
	case t.Kind == KindDouble:
		return Value{Float: literal.Float64.Value(bits)}
	case t.Kind.isSigned() && t.Kind != KindTime:
		return Value{Int: int64(bits<<unused) >> unused}
	}
	return Value{Int: int64(bits)}
}

// show returns a value of t as a person would write it.
func (t *Type) show(v Value) string {
	switch {
	case t.Kind.IsFloat():
		return strconv.FormatFloat(v.Float, 'g', -1, t.Kind.Bits())
	case t.Kind == KindString:
		return strconv.Quote(v.Text)
	case t.Kind == KindBytes:
		return fmt.Sprintf("%x", v.Text)
	}
	if text, _ := t.Meaning(v.Int); text != "" {
		return text
	}
	return strconv.FormatInt(v.Int, 10)
}
