package named

import (
	"encoding/hex"
	"strconv"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/jsonform"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// value opens a message or a field, which is at this place. A number out of its range
// is still a number; only what has no reading at all is Raw.
func (o *Opener) value(m dusk.Message, place schema.Scope, optional bool) Value {
	_, t := place.Fit()
	if t == nil {
		return o.raw(m, place)
	}
	if o.hidesBody(m.Type(), place) {
		return withID(m, t, Value{Form: Hidden})
	}
	v, err := o.content(m, t, place, optional)
	if err != nil {
		return o.raw(m, place)
	}
	v.Bits = 8 * int64(len(m.Wire()))
	return withID(m, t, v)
}

func withID(m dusk.Message, t *schema.Type, v Value) Value {
	if id, ok := m.EntityID(); ok && t.Entity {
		return about(id, v)
	}
	return v
}

// content opens a message whose container fits t.
func (o *Opener) content(m dusk.Message, t *schema.Type, place schema.Scope, optional bool) (Value, error) {
	isCollection := t.Kind == schema.KindTransaction || t.Elem != nil && t.Container() != dusk.TypeBytes
	if isCollection && m.Len() == 0 && !optional {
		return Value{}, nil
	}
	switch m.Type() {
	case dusk.TypeNotify:
		return object(), nil
	case dusk.TypeByte, dusk.TypeShort, dusk.TypeInt, dusk.TypeLong:
		n, err := m.Long()
		return integer(t, n), err
	case dusk.TypeFloat:
		f, err := m.Float()
		return scalar(t, schema.Value{Float: float64(f)}), err
	case dusk.TypeDouble:
		f, err := m.Double()
		return scalar(t, schema.Value{Float: f}), err
	case dusk.TypeString:
		s, err := m.Text()
		return text(s), err
	case dusk.TypeStrings:
		all, err := m.Strings()
		return texts(all), err
	case dusk.TypeMap:
		tiles, err := m.Map()
		return tileMap(tiles), err
	case dusk.TypeEntityUpdate:
		e, err := m.EntityUpdate()
		return entityUpdate(e), err
	case dusk.TypeTransaction:
		items, err := m.Transaction()
		return transaction(items), err
	case dusk.TypeList:
		return o.list(m, t, place)
	}
	return payload(payloadOf(m), t, optional)
}

// payloadOf returns the content of bytes or of a custom type, which is part of m.
func payloadOf(m dusk.Message) []byte {
	body := scan.BodyOf(view.Bytes(m.Wire()))
	return body.Counted()
}

func (o *Opener) list(m dusk.Message, t *schema.Type, place schema.Scope) (Value, error) {
	switch t.Kind {
	case schema.KindList:
		return o.record(m, t.List, place), nil
	case schema.KindKeyValue:
		return o.pairs(m, place)
	}
	form := Array
	if t.Kind == schema.KindIndexed {
		form = Map
	}
	return Value{Form: form, Members: func(yield func(string, Value) bool) {
		var seen [256]bool
		for field := range m.Fields() {
			key := ""
			element := o.value(field, scoped.Enter(place, field), false)
			if form == Map {
				key = strconv.Itoa(int(field.Name()))
				if seen[field.Name()] {
					element = o.unknown(field, place)
				}
				seen[field.Name()] = true
			}
			if !yield(key, element) {
				return
			}
		}
	}}, nil
}

// record opens a declared list: its fields in the schema's order, and then the unknown
// ones. Of several with one name a decoder takes the first, so the rest are unknown too.
func (o *Opener) record(m dusk.Message, l *schema.List, place schema.Scope) Value {
	return Value{Form: Object, Members: func(yield func(string, Value) bool) {
		index := m.Index()
		for _, f := range l.Fields {
			var v Value
			if field := index.Get(f.Number); field.Err() == nil {
				v = o.value(field, scoped.Enter(place, field), f.Optional)
			} else if f.Optional {
				continue
			} else {
				v = initial(f)
			}
			if !yield(f.Name, v) {
				return
			}
		}
		var seen [256]bool
		for field := range m.Fields() {
			known := l.Field(field.Name()) != nil && !seen[field.Name()]
			seen[field.Name()] = true
			if !known && !yield(strconv.Itoa(int(field.Name())), o.unknown(field, place)) {
				return
			}
		}
	}}
}

// pairs opens a map<K, V>, whose keys and values come by turns.
func (o *Opener) pairs(m dusk.Message, place schema.Scope) (Value, error) {
	var turn dusk.Name
	for field := range m.Fields() {
		if field.Name() != turn || turn == 0 && o.value(field, scoped.Enter(place, field), true).Form != Scalar {
			return Value{}, dusk.ErrType
		}
		turn = 1 - turn
	}
	if turn != 0 {
		return Value{}, dusk.ErrCount
	}
	return Value{Form: Map, Members: func(yield func(string, Value) bool) {
		key := ""
		for field := range m.Fields() {
			v := o.value(field, scoped.Enter(place, field), false)
			if field.Name() == 0 {
				key = keyText(v)
			} else if !yield(key, v) {
				return
			}
		}
	}}, nil
}

func keyText(key Value) string {
	switch key.Type.Kind {
	case schema.KindString:
		return key.Text
	case schema.KindBytes:
		return hex.EncodeToString([]byte(key.Text))
	}
	return integerText(key.Type, key.Int)
}

// integerText returns an enum's name, or else a number.
func integerText(t *schema.Type, n int64) string {
	if t.Enum != nil && t.Enum.Value(n) != nil {
		return t.Enum.Value(n).Name
	}
	if t.Kind == schema.KindUlong {
		return strconv.FormatUint(uint64(n), 10)
	}
	return strconv.FormatInt(n, 10)
}

func (o *Opener) unknown(field dusk.Message, outer schema.Scope) Value {
	v := o.raw(field, scoped.Enter(outer, field))
	v.Unknown = true
	return v
}

// raw returns m, which is at this place, as a value that is shown in the JSON form.
func (o *Opener) raw(m dusk.Message, place schema.Scope) Value {
	v := Value{Form: Raw, Bits: 8 * int64(len(m.Wire())-o.hiddenBytes(m, place))}
	v.appendRaw = func(dst []byte) []byte {
		places := []schema.Scope{place}
		return jsonform.Append(dst, view.Bytes(m.Wire()), func(dst []byte, depth int, msg []byte) ([]byte, bool) {
			if depth > 0 {
				places = append(places[:depth], scoped.EnterHeader(places[depth-1], msg))
			}
			if symbol, _ := places[depth].Fit(); symbol != "" {
				dst = AppendQuoted(append(dst, `,"symbol":`...), symbol)
			}
			return dst, o.hidesBody(dusk.Type(scan.Plain(msg[0])), places[depth])
		})
	}
	return v
}
