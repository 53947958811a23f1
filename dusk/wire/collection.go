package wire

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// The functions here carry slices and maps as lists. Each is given a function
// that appends or consumes one element, and decodes an empty list as nil.

// The names of the fields of a key/value map. A repeated field's are all 0.
const (
	keyName   Name = 0
	valueName Name = 1
)

// Spare returns s if it is empty, for a decoder to fill, and otherwise nil. So a
// caller lends a slice's memory by cutting it to length 0, and a value that was
// decoded earlier is never written over.
func Spare[T any](s []T) []T {
	if len(s) > 0 {
		return nil
	}
	return s
}

// AppendRepeated appends count elements as a list.
func AppendRepeated(b []byte, name Name, count int, element func(b []byte, i int) ([]byte, error)) ([]byte, error) {
	start := len(b)
	b, err := EndList(AppendList(b, name), start, count)
	if err != nil {
		return b, err
	}
	for i := range count {
		if b, err = element(b, i); err != nil {
			return b[:start], In(name, err)
		}
	}
	return b, nil
}

// ConsumeEach calls element for each field of a list, whatever its name.
func (c *Cursor) ConsumeEach(element func()) (count int) {
	l := c.ConsumeList()
	for _, ok := c.Next(&l); ok; _, ok = c.Next(&l) {
		element()
		count++
	}
	c.EndList(&l)
	return count
}

// ConsumeRepeated reads a list into a slice.
func ConsumeRepeated[T any](c *Cursor, element func(*T)) (all []T) {
	c.ConsumeEach(func() {
		var zero T
		all = append(all, zero)
		element(&all[len(all)-1])
	})
	return all
}

// AppendIndexed appends a list whose fields are named by m's keys, in their order.
func AppendIndexed[T any](b []byte, name Name, m map[Name]T, element func([]byte, Name, T) ([]byte, error)) ([]byte, error) {
	names := slices.Sorted(maps.Keys(m))
	return AppendRepeated(b, name, len(names), func(b []byte, i int) ([]byte, error) {
		return element(b, names[i], m[names[i]])
	})
}

// ConsumeIndexed reads a list into a map from its names. The first of a name wins.
func ConsumeIndexed[T any](c *Cursor, element func(*T)) (m map[Name]T) {
	r := c.ConsumeRecord()
	for c.NextField(&r) {
		var v T
		element(&v)
		if m == nil {
			m = map[Name]T{}
		}
		m[r.name] = v
	}
	c.EndRecord(&r, nil)
	return m
}

// AppendPairs appends a list of count keys, named 0, each followed by its value,
// named 1. The caller gives them in ascending order.
func AppendPairs(b []byte, name Name, count int, key, value func(b []byte, name Name, i int) ([]byte, error)) ([]byte, error) {
	return AppendRepeated(b, name, 2*count, func(b []byte, i int) ([]byte, error) {
		if i%2 == 0 {
			return key(b, keyName, i/2)
		}
		return value(b, valueName, i/2)
	})
}

// ConsumePairs reads what [AppendPairs] wrote. key reads a key, and says whether
// it is above the one before. Any other order is refused, so that a map has one encoding.
func (c *Cursor) ConsumePairs(key func() (ascending bool), value func()) (count int) {
	start := c.pos
	atKey := true
	c.ConsumeEach(func() {
		if atKey {
			at := c.pos
			c.ExpectName(keyName)
			if ascending := key(); !ascending && count > 0 {
				c.fail(at, cause.ErrSyntax, "the keys of a map must ascend, and not repeat")
			}
		} else {
			c.ExpectName(valueName)
			value()
			count++
		}
		atKey = !atKey
	})
	if !atKey {
		c.fail(start, cause.ErrCount, "the last key of the map has no value")
	}
	return count
}

// AppendKeyValue appends a map with [AppendPairs].
func AppendKeyValue[K cmp.Ordered, V any](b []byte, name Name, m map[K]V,
	key func([]byte, Name, K) ([]byte, error), value func([]byte, Name, V) ([]byte, error),
) ([]byte, error) {
	return AppendKeyValueFunc(b, name, m, cmp.Compare, key, value)
}

// AppendKeyValueFunc is [AppendKeyValue] for keys that compare orders.
func AppendKeyValueFunc[K comparable, V any](b []byte, name Name, m map[K]V, compare func(K, K) int,
	key func([]byte, Name, K) ([]byte, error), value func([]byte, Name, V) ([]byte, error),
) ([]byte, error) {
	keys := slices.SortedFunc(maps.Keys(m), compare)
	return AppendPairs(b, name, len(keys),
		func(b []byte, name Name, i int) ([]byte, error) { return key(b, name, keys[i]) },
		func(b []byte, name Name, i int) ([]byte, error) { return value(b, name, m[keys[i]]) })
}

// ConsumeKeyValue reads a map with [Cursor.ConsumePairs].
func ConsumeKeyValue[K cmp.Ordered, V any](c *Cursor, key func(*K), value func(*V)) (m map[K]V) {
	return ConsumeKeyValueFunc(c, cmp.Compare, key, value)
}

// ConsumeKeyValueFunc is [ConsumeKeyValue] for keys that compare orders.
func ConsumeKeyValueFunc[K comparable, V any](c *Cursor, compare func(K, K) int, key func(*K), value func(*V)) (m map[K]V) {
	var k K
	c.ConsumePairs(func() bool {
		before := k
		key(&k)
		return compare(before, k) < 0
	}, func() {
		var v V
		value(&v)
		if m == nil {
			m = map[K]V{}
		}
		m[k] = v
	})
	return m
}
