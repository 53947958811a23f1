package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// ErrDirection is the cause of the error for a message that its sender may not send.
var ErrDirection = errors.New("wrong direction")

// maxUnknown is how many unknown names Validate reports for one message.
const maxUnknown = 16

// Validate checks m's direction, containers, ranges and lengths. What it passes,
// generated code decodes. Its error is a [*dusk.Error], whose offset counts from
// the start of m.
//
// A name that the schema doesn't have is no error. The paths of the first 16
// such are returned; a path of one name means that m itself is unknown. The
// messages of a relay and of package replica count as known if their containers
// fit, and their contents are left to those packages.
//
// Each message in a batch is checked as if the batch's sender had sent it alone.
//
// If from is [Either] and the message differs by direction, m is held against
// the one that knows more of its fields. It also passes if it fits the other
// with no unknown name.
func (s *Schema) Validate(m dusk.Message, from Direction) (unknown []dusk.Path, err error) {
	if err := m.Err(); err != nil {
		return nil, err
	}
	client, server := s.byName[m.Name()][0], s.byName[m.Name()][1]
	switch decl := s.Message(m.Name(), from); {
	case client == nil && server == nil:
		_, entity := m.EntityID()
		if _, t := s.Scope(from).Enter(m.Name(), m.Type(), entity).Fit(); t != nil {
			return nil, nil
		}
		return []dusk.Path{{m.Name()}}, nil
	case decl == nil:
		decl = s.Message(m.Name(), Either)
		return nil, &dusk.Error{Path: dusk.Path{m.Name()}, Err: ErrDirection, Detail: fmt.Sprintf("only the %v sends %s", decl.From, decl.Symbol)}
	case from != Either || client == nil || server == nil || client == server:
		return s.validateMessage(m, decl, from)
	}
	lead := client.Type.countKnownFields(m) - server.Type.countKnownFields(m)
	likely, other := client, server
	if lead < 0 {
		likely, other = server, client
	}
	unknown, err = s.validateMessage(m, likely, from)
	if err == nil {
		return unknown, nil
	}
	otherUnknown, otherErr := s.validateMessage(m, other, from)
	if lead == 0 || otherErr == nil && len(otherUnknown) == 0 {
		return otherUnknown, otherErr
	}
	return unknown, err
}

// countKnownFields counts the fields of m that t declares.
func (t *Type) countKnownFields(m dusk.Message) (count int) {
	for f := range m.Fields() {
		if t.List != nil && t.List.Field(f.Name()) != nil {
			count++
		}
	}
	return count
}

// A validator reads a message with the calls that a generated decoder makes.
type validator struct {
	wire.Cursor
	unknown []dusk.Path // each is built from its innermost name outward, and reversed at the end
}

func validate(m dusk.Message, t *Type) ([]dusk.Path, error) {
	if t.pass(view.Bytes(m.Wire())) != undecided {
		return nil, nil
	}
	return diagnose(m, t)
}

// diagnose decodes m, to find its first error and its unknown names.
func diagnose(m dusk.Message, t *Type) ([]dusk.Path, error) {
	var v validator
	v.ResetString(m.Wire())
	v.field(m.Name(), t)
	for _, path := range v.unknown {
		slices.Reverse(path)
	}
	return v.unknown, v.Close()
}

// field checks the next message, and returns its value if that can be a key.
func (v *validator) field(name dusk.Name, t *Type) Value {
	start := v.Offset()
	unknownBefore := len(v.unknown)
	if container, entity := v.Peek(); !t.fits(container, entity) {
		v.Fail(start, &dusk.Error{Err: dusk.ErrType, Detail: fmt.Sprintf("want %v, found %s%v", t, textIf(entity, "entity "), container)})
		return Value{}
	}
	value, length := v.value(t)
	switch {
	case t.Kind.IsFloat():
		v.Check(start, t.checkRange(value))
	case t.Fixed && length < t.MaxLen:
		v.Fail(start, &dusk.Error{Err: dusk.ErrCount, Detail: fmt.Sprintf("want %d bytes, found %d", t.MaxLen, length)})
	case t.MaxLen > 0 && t.Kind == KindString:
		v.Check(start, wire.CheckText(name, value.Text, t.MaxLen))
	case t.MaxLen > 0:
		v.Check(start, wire.CheckLen(name, length, t.MaxLen))
	}
	for i := unknownBefore; i < len(v.unknown); i++ {
		v.unknown[i] = append(v.unknown[i], name)
	}
	return value
}

func (v *validator) value(t *Type) (value Value, length int) {
	switch start := v.Offset(); {
	case t.exceedsLong():
		value.Int = int64(v.ConsumeUlong())
		v.Check(start, t.checkRange(value))
	case t.Kind.takesAnyInteger():
		value.Int = v.ConsumeInteger(t.Min, t.Max)
	case t.Kind == KindFloat:
		value.Float = float64(v.ConsumeFloat())
	case t.Kind == KindDouble:
		value.Float = v.ConsumeDouble()
	case t.Kind == KindString:
		value.Text = v.ConsumeString()
	case t.Kind == KindBytes:
		value.Text = string(v.ConsumeBytes())
		length = len(value.Text)
	case t.Kind.Components() > 0:
		v.Check(start, t.checkComponents(v.ConsumeBytes()))
	case t.Kind == KindEntityUpdate:
		v.ConsumeEntityUpdate()
	case t.Kind == KindTransaction:
		length = len(v.ConsumeTransaction(nil))
	case t.Kind == KindList:
		v.list(t.List)
	case t.Kind == KindPacked:
		_, _, err := t.Packed.Parse(v.ConsumeCustom(t.Packed.Code))
		v.Check(start, err)
	case t.Kind == KindRepeated:
		length = v.repeated(t)
	case t.Kind == KindIndexed:
		r := v.ConsumeRecord()
		for ; v.NextField(&r); length++ {
			v.field(r.Name(), t.Elem)
		}
		v.EndRecord(&r, nil)
	case t.Kind == KindKeyValue:
		length = v.pairs(t)
	default:
		v.ConsumeMessage()
	}
	return value, length
}

func (v *validator) list(l *List) {
	r := v.ConsumeRecord()
	for v.NextField(&r) {
		f := l.Field(r.Name())
		if f == nil {
			v.ConsumeMessage()
			if len(v.unknown) < maxUnknown {
				v.unknown = append(v.unknown, dusk.Path{r.Name()})
			}
			continue
		}
		for i := 0; f.Oneof != "" && i < len(l.Fields); i++ {
			if l.Fields[i].Oneof == f.Oneof {
				v.Exclusive(&r, l.Fields[i].Number)
			}
		}
		v.field(f.Number, f.Type)
	}
	v.EndRecord(&r, nil)
}

func (v *validator) repeated(t *Type) (count int) {
	start := v.Offset()
	elem := t.Elem
	switch t.Container() {
	case dusk.TypeStrings:
		texts := v.ConsumeStrings(nil)
		for i := 0; elem.MaxLen > 0 && i < len(texts); i++ {
			v.Check(start, wire.CheckText(0, texts[i], elem.MaxLen))
		}
		return len(texts)
	case dusk.TypeBytes:
		count, err := elem.checkArray(v.ConsumeBytes())
		v.Check(start, err)
		return count
	}
	l := v.ConsumeList()
	for name, ok := v.Next(&l); ok; name, ok = v.Next(&l) {
		v.field(name, elem)
		count++
	}
	v.EndList(&l)
	return count
}

func (v *validator) pairs(t *Type) (count int) {
	var key Value
	return v.ConsumePairs(func() bool {
		before := key
		key = v.field(0, t.Key)
		if t.Key.Kind == KindUlong {
			return uint64(before.Int) < uint64(key.Int)
		}
		return before.Int < key.Int || before.Text < key.Text
	}, func() { v.field(1, t.Elem) })
}

// checkArray returns how many values an array of t holds, and checks their range.
func (t *Type) checkArray(array []byte) (count int, err error) {
	count, err = t.arrayLen(array)
	for i := 0; t.Ranged && i < count && err == nil; i++ {
		err = t.checkRange(t.element(array, i))
	}
	return count, err
}

// checkComponents checks the bytes of a vector or quaternion.
func (t *Type) checkComponents(content []byte) error {
	component := t.component()
	if size := t.Kind.Components() * component.Kind.Bits() / 8; len(content) != size {
		return &dusk.Error{Offset: -1, Err: dusk.ErrCount, Detail: fmt.Sprintf("want %d bytes, found %d", size, len(content))}
	}
	_, err := component.checkArray(content)
	return err
}

// checkRange holds a number against the range that the schema gave, if any.
func (t *Type) checkRange(v Value) error {
	switch {
	case !t.Ranged:
		return nil
	case t.Kind == KindFloat || t.Kind.isVector():
		return wire.CheckRange(0, float32(v.Float), float32(t.Low), float32(t.High))
	case t.Kind == KindDouble:
		return wire.CheckRange(0, v.Float, t.Low, t.High)
	case t.Kind == KindUlong:
		return wire.CheckRange(0, uint64(v.Int), uint64(t.Min), uint64(t.Max))
	}
	return wire.CheckRange(0, v.Int, t.Min, t.Max)
}
