package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	maxForms  = 3 // enough to say why a place can't be declared
	maxValues = 6 // more integers than this are shown as a range

	firstPackedCode dusk.Type = 128
)

// A place is what was seen under one path of names.
type place struct {
	count  int
	forms  []form
	secret bool
	flaw   string // why some value fits no declaration

	// Of a field.
	lists    int  // how many lists had it
	lastList int  // the last of those, by the count of its place
	repeats  bool // a list had it more than once

	// Of a list.
	fields     map[dusk.Name]*place
	incomplete bool // some fields were past the limits

	values   []int64 // the first few that differ
	integers span[int64]
	floats   span[float64]
	lengths  span[int]
}

// A form is a container, or its entity variant.
type form struct {
	container dusk.Type
	entity    bool
}

var integersByWidth = []dusk.Type{dusk.TypeByte, dusk.TypeShort, dusk.TypeInt, dusk.TypeLong}

// width is negative unless f holds an integer.
func (f form) width() int { return slices.Index(integersByWidth, f.container) }

// agrees reports whether one declaration takes both forms. That of an integer takes any width.
func (f form) agrees(other form) bool {
	return f == other || f.entity == other.entity && f.width() >= 0 && other.width() >= 0
}

// prefix returns what stands before the container's word.
func (f form) prefix() string {
	if f.entity && f.container != dusk.TypeEntityUpdate {
		return "entity "
	}
	return ""
}

func (f form) String() string { return f.prefix() + f.container.String() }

// A span is the lowest and the highest of some numbers.
type span[T cmp.Ordered] struct {
	low, high T
	isSet     bool
}

func (s *span[T]) add(v T) {
	if !s.isSet || cmp.Less(v, s.low) {
		s.low = v
	}
	if !s.isSet || cmp.Less(s.high, v) {
		s.high = v
	}
	s.isSet = true
}

// text prints each end with a verb of package fmt.
func (s span[T]) text(verb string) string {
	if cmp.Compare(s.low, s.high) == 0 {
		return fmt.Sprintf(verb, s.low)
	}
	return fmt.Sprintf(verb+" to "+verb, s.low, s.high)
}

func (p *place) observe(m dusk.Message, secret bool) {
	p.count++
	p.secret = p.secret || secret
	p.flaw = cmp.Or(p.flaw, flawOf(m))

	_, entity := m.EntityID()
	f := form{m.Type(), entity}
	i := slices.IndexFunc(p.forms, f.agrees)
	if i < 0 && len(p.forms) < maxForms {
		p.forms = append(p.forms, f)
	} else if i >= 0 && f.width() > p.forms[i].width() {
		p.forms[i] = f
	}

	// The accessors can't fail, since m is valid and each is that of its container.
	switch t := m.Type(); {
	case f.width() >= 0:
		v, _ := m.Long()
		p.integers.add(v)
		if len(p.values) <= maxValues && !slices.Contains(p.values, v) {
			p.values = append(p.values, v)
		}
	case t == dusk.TypeFloat:
		v, _ := m.Float()
		p.floats.add(float64(v))
	case t == dusk.TypeDouble:
		v, _ := m.Double()
		p.floats.add(v)
	case t == dusk.TypeString, t == dusk.TypeBytes, t.IsCustom():
		p.lengths.add(contentSize(m))
	case t == dusk.TypeList, t == dusk.TypeStrings, t == dusk.TypeTransaction:
		p.lengths.add(m.Len())
	}
}

// flawOf says why generated code would refuse a valid message whatever the schema said, or returns "".
func flawOf(m dusk.Message) string {
	var err error
	switch t := m.Type(); {
	case t.IsCustom():
		payload, _ := m.Payload()
		if _, _, err := new(schema.Packed).Parse(payload); err != nil {
			return fmt.Sprintf("%v doesn't end as a packed type does", t)
		}
	case t == dusk.TypeString:
		_, err = m.Text()
	case t == dusk.TypeStrings:
		_, err = m.Strings()
	case t == dusk.TypeEntityUpdate:
		_, err = m.EntityUpdate()
	case t == dusk.TypeTransaction:
		_, err = m.Transaction()
	}
	if err != nil {
		return "it had text with a lone surrogate"
	}
	return ""
}

// contentSize returns how many bytes a string, bytes or a custom type holds on the wire.
func contentSize(m dusk.Message) int {
	body := scan.BodyOf(view.Bytes(m.Wire()))
	if m.Type() == dusk.TypeString {
		return len(body.Str())
	}
	return len(body.Counted())
}

// obstacle says why p can't be declared, or returns "".
func (p *place) obstacle() string {
	if len(p.forms) > 1 {
		var words []string
		for _, f := range p.forms {
			words = append(words, f.String())
		}
		return "it came as " + strings.Join(words, " and as ")
	}
	if t := p.forms[0].container; t.IsCustom() && t < firstPackedCode {
		return fmt.Sprintf("%v is one of netcode's own types", t)
	}
	return p.flaw
}

// element returns the place of a list's elements if it is what a schema calls repeated, or nil.
func (p *place) element() *place {
	element := p.fields[0]
	if len(p.fields) != 1 || p.incomplete || element == nil || !element.repeats || element.obstacle() != "" {
		return nil
	}
	// Repeated numbers and strings have containers of their own, and are no lists.
	f := element.forms[0]
	isNumber := f.width() >= 0 || f.container == dusk.TypeFloat || f.container == dusk.TypeDouble
	if !f.entity && (isNumber || f.container == dusk.TypeString) {
		return nil
	}
	return element
}

// sameShape reports whether two places had the same containers, and fields of the same names.
func sameShape(a, b *place) bool {
	return slices.EqualFunc(a.forms, b.forms, form.agrees) && maps.EqualFunc(a.fields, b.fields, sameShape)
}

// contents describes the values that were seen, or returns "". It gives only the size of any text.
func (p *place) contents() string {
	switch t := p.forms[0].container; {
	case p.secret:
		return ""
	case p.integers.isSet && len(p.values) <= maxValues:
		var words []string
		for _, v := range slices.Sorted(slices.Values(p.values)) {
			words = append(words, fmt.Sprint(v))
		}
		return "values " + strings.Join(words, ", ")
	case p.integers.isSet:
		return "values " + p.integers.text("%d")
	case p.floats.isSet:
		return "values " + p.floats.text("%.7g")
	case !p.lengths.isSet || t == dusk.TypeList && p.element() == nil:
		return ""
	default:
		return "length " + p.lengths.text("%d")
	}
}
