package dusk

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
)

func (pl *planner) slice(t reflect.Type) plan {
	elem := t.Elem()
	switch kind := elem.Kind(); {
	case encodesItself(elem):
	case elem == reflect.TypeFor[Item]():
		return direct(wire.AppendTransaction, func(c *wire.Cursor) []Item { return c.ConsumeTransaction(nil) })
	case kind == reflect.String:
		return direct(wire.AppendStrings, func(c *wire.Cursor) []string { return c.ConsumeStrings(nil) })
	case kind == reflect.Int:
		return wordsPlan[int, int64]()
	case kind == reflect.Uint:
		return wordsPlan[uint, uint64]()
	case isInteger(kind) || kind == reflect.Float32 || kind == reflect.Float64:
		return arrayPlans[elem.Size()]
	}
	inner := pl.plan(elem)
	return nested(plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
			all := at(t, p)
			return wire.AppendRepeated(b, name, all.Len(), func(b []byte, i int) ([]byte, error) {
				return inner.encode(b, 0, address(all.Index(i)), depth)
			})
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) {
			all := at(t, p)
			all.SetZero()
			c.ConsumeEach(func() {
				all.Grow(1)
				all.SetLen(all.Len() + 1)
				inner.decode(c, address(all.Index(all.Len()-1)), false)
			})
		},
	})
}

// array carries an array as a slice of its elements, and takes back only that many.
func (pl *planner) array(t reflect.Type) plan {
	sliceType := reflect.SliceOf(t.Elem())
	slice := pl.plan(sliceType)
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
			return slice.encode(b, name, address(at(t, p).Slice(0, t.Len())), depth)
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) {
			start := c.Offset()
			found := reflect.New(sliceType).Elem()
			slice.decode(c, address(found), false)
			if found.Len() != t.Len() {
				c.Fail(start, &Error{Err: ErrCount, Detail: fmt.Sprintf("want %d elements, found %d", t.Len(), found.Len())})
			}
			reflect.Copy(at(t, p), found)
		},
	}
}

// An array holds bits, so one plan serves all numbers of a width.
var arrayPlans = [...]plan{
	1: direct(wire.AppendArray[uint8], wire.ConsumeArray[uint8]),
	2: direct(wire.AppendArray[uint16], wire.ConsumeArray[uint16]),
	4: direct(wire.AppendArray[uint32], wire.ConsumeArray[uint32]),
	8: direct(wire.AppendArray[uint64], wire.ConsumeArray[uint64]),
}

// wordsPlan carries a slice of int or uint at 64 bits on every machine.
func wordsPlan[T int | uint, W int64 | uint64]() plan {
	return direct(func(b []byte, name Name, words []T) ([]byte, error) {
		wide := make([]W, len(words))
		for i, v := range words {
			wide[i] = W(v)
		}
		return wire.AppendArray(b, name, wide)
	}, func(c *wire.Cursor) (words []T) {
		start := c.Offset()
		for _, v := range wire.ConsumeArray[W](c) {
			words = append(words, T(v))
			if W(T(v)) != v {
				c.Fail(start, &Error{Err: ErrRange, Detail: "an element doesn't fit this machine's int"})
			}
		}
		return words
	})
}

func (pl *planner) mapping(t reflect.Type) plan {
	if !canBeKey(t.Key()) {
		return pl.refuse("the keys of %v are not plain integers or strings, or arrays of those", t)
	}
	m := mapPlan{t, pl.plan(t.Key()), pl.plan(t.Elem())}
	if t.Key() == reflect.TypeFor[Name]() {
		return nested(plan{encode: m.encodeIndexed, decode: m.decodeIndexed})
	}
	return nested(plan{encode: m.encodePairs, decode: m.decodePairs})
}

// canBeKey reports whether [compareKeys] can order the values of t.
func canBeKey(t reflect.Type) bool {
	switch {
	case encodesItself(t):
		return false
	case t.Kind() == reflect.Array:
		return canBeKey(t.Elem())
	}
	return isInteger(t.Kind()) || t.Kind() == reflect.String
}

type mapPlan struct {
	typ        reflect.Type
	key, value *plan
}

func (m mapPlan) encodeIndexed(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
	all := at(m.typ, p)
	keys := sortedKeys(all)
	return wire.AppendRepeated(b, name, len(keys), func(b []byte, i int) ([]byte, error) {
		return m.value.encode(b, Name(keys[i].Uint()), address(all.MapIndex(keys[i])), depth)
	})
}

func (m mapPlan) encodePairs(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
	all := at(m.typ, p)
	keys := sortedKeys(all)
	return wire.AppendPairs(b, name, len(keys), func(b []byte, name Name, i int) ([]byte, error) {
		return m.key.encode(b, name, address(keys[i]), depth)
	}, func(b []byte, name Name, i int) ([]byte, error) {
		return m.value.encode(b, name, address(all.MapIndex(keys[i])), depth)
	})
}

func (m mapPlan) decodeIndexed(c *wire.Cursor, p unsafe.Pointer, _ bool) {
	all := at(m.typ, p)
	all.SetZero()
	r := c.ConsumeRecord()
	for c.NextField(&r) {
		m.decodeValue(c, all, reflect.ValueOf(r.Name()))
	}
	c.EndRecord(&r, nil)
}

func (m mapPlan) decodePairs(c *wire.Cursor, p unsafe.Pointer, _ bool) {
	all := at(m.typ, p)
	all.SetZero()
	key, before := reflect.New(m.typ.Key()).Elem(), reflect.New(m.typ.Key()).Elem()
	c.ConsumePairs(func() bool {
		key, before = before, key
		m.key.decode(c, address(key), false)
		return compareKeys(before, key) < 0
	}, func() { m.decodeValue(c, all, key) })
}

func (m mapPlan) decodeValue(c *wire.Cursor, all, key reflect.Value) {
	value := reflect.New(m.typ.Elem())
	m.value.decode(c, value.UnsafePointer(), false)
	if all.IsNil() {
		all.Set(reflect.MakeMap(m.typ))
	}
	all.SetMapIndex(key, value.Elem())
}

func sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, compareKeys)
	return keys
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.Kind() == reflect.Array:
		return compareArrays(a, b)
	}
	return cmp.Compare(a.String(), b.String())
}

// compareArrays orders arrays by the bytes of the first elements that differ.
// Numbers are big-endian, so a negative one comes after the others.
func compareArrays(a, b reflect.Value) int {
	for i := range a.Len() {
		x, y := a.Index(i), b.Index(i)
		order := compareKeys(x, y)
		if x.CanInt() {
			order = cmp.Compare(uint64(x.Int()), uint64(y.Int()))
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// address returns where v is, or where a copy of it is.
func address(v reflect.Value) unsafe.Pointer {
	if v.CanAddr() {
		return v.Addr().UnsafePointer()
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.UnsafePointer()
}

// nested counts the list that a plan writes toward the limit on depth.
func nested(list plan) plan {
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
			if err := wire.CheckDepth(name, depth); err != nil {
				return b, err
			}
			return list.encode(b, name, p, depth+1)
		},
		decode: list.decode,
	}
}
