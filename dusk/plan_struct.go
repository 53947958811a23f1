package dusk

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A structPlan lists a struct's tagged fields, and encodes and decodes them as a list.
type structPlan struct {
	fields             []*fieldPlan
	byName             [256]*fieldPlan
	oneofs             map[string][]Name
	id, value, unknown *fieldPlan
}

type fieldPlan struct {
	*plan
	typ    reflect.Type
	offset uintptr
	name   Name
	oneof  string
	absent func(p unsafe.Pointer) bool // nil if the field is always sent

	// plain is TypeInt, TypeLong or TypeString for a field that is always sent, and
	// is that container as it lies in memory. The commonest fields need no plan.
	plain Type
	// run is the plain numbers that start here and have consecutive names.
	run []*fieldPlan

	// makeEmpty replaces a nil slice or map by an empty one. It is set where nil
	// means absent, so that a field that arrived empty is sent again.
	makeEmpty func(v reflect.Value)
}

func (f *fieldPlan) in(structure unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(structure, f.offset)
}

func (pl *planner) structure(t reflect.Type) plan {
	s := &structPlan{oneofs: map[string][]Name{}}
	pl.collect(s, t, 0)
	var p plan
	switch isList := len(s.fields) > 0 || s.unknown != nil; {
	case isList && s.value != nil:
		return pl.refuse(`%v has a field tagged "value", so it can have only an "id" beside that`, t)
	case isList:
		s.findRuns()
		p = nested(plan{encode: s.encode, decode: s.decode})
		p.flat = s.flatten()
	case s.value != nil:
		p = plan{
			encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
				return s.value.encode(b, name, s.value.in(p), depth)
			},
			decode: func(c *wire.Cursor, p unsafe.Pointer, merge bool) { s.value.decode(c, s.value.in(p), merge) },
		}
	case s.id == nil && t.NumField() > 0:
		return pl.refuse("%v has no field with a tag such as `dusk:\"0\"`", t)
	default:
		p = plan{
			encode: func(b []byte, name Name, _ unsafe.Pointer, _ int) ([]byte, error) {
				return wire.AppendNotify(b, name), nil
			},
			decode: func(c *wire.Cursor, _ unsafe.Pointer, _ bool) { c.ConsumeNotify() },
		}
	}
	if s.id != nil {
		return withID(p, s.id)
	}
	return p
}

func withID(inner plan, id *fieldPlan) plan {
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
			out, err := inner.encode(b, name, p, depth)
			if err != nil {
				return b, err
			}
			return wire.SetEntityID(out, len(b), *(*int64)(id.in(p)))
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, merge bool) {
			start := c.Offset()
			inner.decode(c, p, merge)
			*(*int64)(id.in(p)) = c.EntityID(start)
		},
	}
}

// collect adds the tagged fields of t, which is at this offset in the outermost struct.
func (pl *planner) collect(s *structPlan, t reflect.Type, offset uintptr) {
	for f := range t.Fields() {
		tag, tagged := f.Tag.Lookup("dusk")
		field := &fieldPlan{typ: f.Type, offset: offset + f.Offset}
		special := func(slot **fieldPlan, ok bool, want string) {
			if !ok || *slot != nil {
				pl.refuse("%v.%s: a struct has at most one field tagged %q, and it is %s", t, f.Name, tag, want)
			}
			*slot = field
		}
		switch {
		case !tagged && f.Anonymous && f.Type.Kind() == reflect.Struct:
			pl.collect(s, f.Type, field.offset)
		case !tagged && f.Anonymous && f.Type.Kind() == reflect.Pointer:
			pl.refuse("%v embeds the pointer %v; embed the struct, or tag it with a number or \"-\"", t, f.Type)
		case !tagged || tag == "-":
		case !f.IsExported():
			pl.refuse("%v.%s is tagged but not exported", t, f.Name)
		case tag == "id":
			special(&s.id, f.Type.Kind() == reflect.Int64, "an int64")
		case tag == "unknown":
			special(&s.unknown, f.Type == reflect.TypeFor[Unknown](), "a dusk.Unknown")
		case tag == "value":
			special(&s.value, f.Type.Kind() != reflect.Pointer, "no pointer")
			field.plan = pl.plan(f.Type)
		default:
			pl.numbered(s, field, tag, t.String()+"."+f.Name)
		}
	}
}

// hasTags reports whether t is a struct in which [planner.collect] finds a tagged field.
func hasTags(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		tag, tagged := f.Tag.Lookup("dusk")
		if tagged && tag != "-" || !tagged && f.Anonymous && hasTags(f.Type) {
			return true
		}
	}
	return false
}

func (pl *planner) numbered(s *structPlan, f *fieldPlan, tag, goName string) {
	digits, option, _ := strings.Cut(tag, ",")
	number, err := strconv.ParseUint(digits, 10, 8)
	f.name = Name(number)
	if err != nil {
		pl.refuse(`%s: a tag starts with a number from 0 to 255, or is "id", "value", "unknown" or "-"`, goName)
	} else if s.byName[f.name] != nil {
		pl.refuse("%s: another field has the number %d", goName, number)
	}
	s.fields = append(s.fields, f)
	s.byName[f.name] = f

	kind := f.typ.Kind()
	isZero := isZeroMethod(f.typ)
	if oneof, ok := strings.CutPrefix(option, "oneof="); ok && oneof != "" {
		f.oneof = oneof
		s.oneofs[oneof] = append(s.oneofs[oneof], f.name)
		option = "omitzero"
	}
	switch {
	case option != "" && option != "omitempty" && option != "omitzero":
		pl.refuse("%s: the option of a tag is omitempty, omitzero or oneof=NAME", goName)
	case kind == reflect.Pointer:
		f.absent = func(p unsafe.Pointer) bool { return *(*unsafe.Pointer)(p) == nil }
	case f.typ == reflect.TypeFor[Message]():
		f.absent = func(p unsafe.Pointer) bool { return (*Message)(p).missing() }
	case option == "omitempty" && (kind == reflect.Slice || kind == reflect.Map):
		f.absent = func(p unsafe.Pointer) bool { return at(f.typ, p).Len() == 0 }
	case f.oneof != "" && isZero != nil:
		// Decoding zeroes the other fields of a oneof, so Go's zero has to be absent too.
		f.absent = func(p unsafe.Pointer) bool { return at(f.typ, p).IsZero() || isZero(p) }
	case option == "omitzero" && isZero != nil:
		f.absent = isZero
	case option != "" && (kind == reflect.Float32 || kind == reflect.Float64):
		// By the bits, since negative zero is not what an absent field becomes.
		f.absent = func(p unsafe.Pointer) bool {
			return !slices.ContainsFunc(unsafe.Slice((*byte)(p), f.typ.Size()), func(b byte) bool { return b != 0 })
		}
	case option != "":
		f.absent = func(p unsafe.Pointer) bool { return at(f.typ, p).IsZero() }
	}
	if option == "omitzero" && kind == reflect.Slice {
		f.makeEmpty = func(v reflect.Value) { v.Set(reflect.MakeSlice(f.typ, 0, 0)) }
	} else if option == "omitzero" && kind == reflect.Map {
		f.makeEmpty = func(v reflect.Value) { v.Set(reflect.MakeMap(f.typ)) }
	}
	f.plain = TypeInvalid
	if option == "" && !encodesItself(f.typ) {
		f.plain = plainContainer(f.typ)
	}
	pl.path = append(pl.path, f.name)
	f.plan = pl.plan(f.typ)
	pl.path = pl.path[:len(pl.path)-1]
}

type zeroer interface{ IsZero() bool }

// isZeroMethod returns a function that calls IsZero on the t at p, or nil if t has
// no such method that speaks for all of it.
func isZeroMethod(t reflect.Type) func(p unsafe.Pointer) bool {
	switch method := reflect.TypeFor[zeroer](); {
	case hasMethods(t, method) && !embedsMethods(t, method):
		return func(p unsafe.Pointer) bool { return reflect.NewAt(t, p).Interface().(zeroer).IsZero() }
	case isTime(t): // a type that is defined from time.Time has none of its methods
		return func(p unsafe.Pointer) bool { return (*time.Time)(p).IsZero() }
	}
	return nil
}

func plainContainer(t reflect.Type) Type {
	switch kind := t.Kind(); {
	case kind == reflect.Int32:
		return TypeInt
	case kind == reflect.Int64 || kind == reflect.Int && t.Size() == 8:
		return TypeLong
	case kind == reflect.String:
		return TypeString
	}
	return TypeInvalid
}

// findRuns sets each field's run. A run ends at a multiple of 64, as [wire.Cursor.Run] requires.
func (s *structPlan) findRuns() {
	end := len(s.fields)
	for i, f := range slices.Backward(s.fields) {
		if f.plain != TypeInt && f.plain != TypeLong {
			end = i
		} else if i+1 < end && (s.fields[i+1].name != f.name+1 || f.name%64 == 63) {
			end = i + 1
		}
		f.run = s.fields[i:end]
	}
}

func (s *structPlan) encode(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
	out := wire.AppendList(b, name)
	count := 0
	for _, f := range s.fields {
		var err error
		switch {
		case f.plain == TypeInt:
			out = wire.AppendInt(out, f.name, *(*int32)(f.in(p)))
		case f.plain == TypeLong:
			out = wire.AppendLong(out, f.name, *(*int64)(f.in(p)))
		case f.plain == TypeString:
			out, err = wire.AppendString(out, f.name, *(*string)(f.in(p)))
		case f.absent != nil && f.absent(f.in(p)):
			continue
		case f.oneof != "":
			if err = s.checkOneof(f.oneof, p); err != nil {
				break
			}
			fallthrough
		default:
			out, err = f.encode(out, f.name, f.in(p), depth)
		}
		if err != nil {
			return b, wire.In(name, err)
		}
		count++
	}
	var unknown Unknown
	if s.unknown != nil {
		unknown = *(*Unknown)(s.unknown.in(p))
	}
	return wire.EndRecord(out, len(b), count, unknown)
}

func (s *structPlan) checkOneof(oneof string, p unsafe.Pointer) error {
	var present []bool
	for _, name := range s.oneofs[oneof] {
		f := s.byName[name]
		present = append(present, !f.absent(f.in(p)))
	}
	return wire.CheckOneof(oneof, present...)
}

func (s *structPlan) decode(c *wire.Cursor, p unsafe.Pointer, merge bool) {
	var unknown *Unknown
	if s.unknown != nil {
		unknown = (*Unknown)(s.unknown.in(p))
	}
	r := c.ConsumeRecord()
	for c.NextField(&r) {
		switch f := s.byName[r.Name()]; {
		case f != nil && len(f.run) > 0 && decodeRun(c, &r, f.run, p):
		case f != nil && f.plain == TypeString:
			*(*string)(f.in(p)) = c.ConsumeString()
		case f != nil:
			if f.oneof != "" {
				s.clearOtherOneofFields(c, &r, f, p)
			}
			f.decode(c, f.in(p), merge)
			if f.makeEmpty != nil && at(f.typ, f.in(p)).IsNil() {
				f.makeEmpty(at(f.typ, f.in(p)))
			}
		case unknown != nil:
			c.Keep(&r)
		default:
			c.ConsumeMessage()
		}
	}
	c.EndRecord(&r, unknown)
}

// decodeRun reads as many of these numbers as come in their order, and reports
// whether that was any.
func decodeRun(c *wire.Cursor, r *wire.Record, fields []*fieldPlan, p unsafe.Pointer) bool {
	first := fields[0].name
	run := c.Run(r, first, fields[len(fields)-1].name)
	var size, count int
	for _, f := range fields {
		if rest := run[size:]; f.plain == TypeInt && len(rest) >= scan.IntSize && rest.Has(0, TypeInt, f.name) {
			*(*int32)(f.in(p)) = rest.Int(scan.HeaderSize)
			size += scan.IntSize
		} else if f.plain == TypeLong && len(rest) >= longSize && rest.Has(0, TypeLong, f.name) {
			*(*int64)(f.in(p)) = rest.Long(scan.HeaderSize)
			size += longSize
		} else {
			break
		}
		count++
	}
	if count > 0 {
		c.PassRun(r, first, first+Name(count-1), size)
	}
	return count > 0
}

// clearOtherOneofFields zeroes the other fields of f's oneof, and fails if the list had one of them.
func (s *structPlan) clearOtherOneofFields(c *wire.Cursor, r *wire.Record, f *fieldPlan, p unsafe.Pointer) {
	c.Exclusive(r, s.oneofs[f.oneof]...)
	for _, name := range s.oneofs[f.oneof] {
		if other := s.byName[name]; other != f {
			at(other.typ, other.in(p)).SetZero()
		}
	}
}
