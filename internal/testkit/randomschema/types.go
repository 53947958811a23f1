package randomschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// integerEnds has the lowest and the highest value of each integer type.
var integerEnds = map[string][2]string{
	"byte":   {"-128", "127"},
	"short":  {"-32768", "32767"},
	"int":    {"-2147483648", "2147483647"},
	"long":   {"-9223372036854775808", "9223372036854775807"},
	"ubyte":  {"0", "255"},
	"ushort": {"0", "65535"},
	"uint":   {"0", "4294967295"},
	"ulong":  {"0", "18446744073709551615"},
}

var integers = slices.Sorted(maps.Keys(integerEnds))

// maxDepth is how many collections, or lists in place, may be around a type.
const maxDepth = 3

// tagged returns a type for a message or the field of a list.
func (m *maker) tagged(depth int) valueType {
	var t valueType
	choice := m.IntN(16)
	if depth == maxDepth {
		choice = -1
	}
	switch choice {
	case 0, 1:
		t = valueType{word: "repeated", elem: new(m.tagged(depth + 1))}
	case 2:
		t = valueType{word: "indexed", elem: new(m.tagged(depth + 1)), indexes: pick(m, "", m.names.enums[0].word)}
	case 3:
		t = valueType{word: "map", key: new(m.key()), elem: new(m.tagged(depth + 1))}
	case 4:
		return m.limited(valueType{word: pick(m, "map", "entity-update", "transaction")}, inList)
	case 5:
		t = valueType{word: pick(m, "notify", "strings")}
	case 6, 7:
		t = valueType{word: pick(m, slices.Concat(m.names.lists, m.names.packed)...)}
	case 8:
		f := field{name: m.freeName(block{}), number: m.IntN(256)}
		t = valueType{inPlace: &block{place: inList, fields: []field{m.withType(f, m.tagged(depth+1))}}}
	default:
		t = m.single(inList)
	}
	t.entity = m.oneIn(8)
	return m.limited(t, inList)
}

func (m *maker) key() valueType {
	word := pick(m, pick(m, integers...), "string", pick(m, "bytes[1]", "bytes[3]"), pick(m, m.names.enums...).word)
	return m.limited(valueType{word: word}, inList)
}

// packable returns a type for the field of a packed type or a kind.
func (m *maker) packable(where place) valueType {
	nested := m.names.packed
	if where == inKind {
		nested = m.names.bounded
	}
	t := m.single(where)
	if len(nested) > 0 && m.oneIn(5) {
		t = valueType{word: pick(m, nested...)}
	}
	if m.oneIn(5) {
		return m.limited(valueType{word: "repeated", elem: &t}, where)
	}
	return t
}

// single returns a type that holds no other, and that a packed type can have.
func (m *maker) single(where place) valueType {
	word := pick(m, "bool", "float", "double", "time", "duration", "string", "string", "bytes", "bytes[3]", "vec2", "vec3", "quat")
	switch choice := m.IntN(10); {
	case choice < 3:
		word = pick(m, integers...)
	case choice == 3:
		return pick(m, slices.Concat(m.names.enums, m.names.aliases)...)
	}
	return m.limited(valueType{word: word}, where)
}

// limited returns t with new limits, and the defaults that fit them. They come from a few
// choices, so that two versions of a type are often close.
func (m *maker) limited(t valueType, where place) valueType {
	if t.word != strings.ToLower(t.word) {
		return t // a declared type has its own
	}
	packed := where != inList
	t.limits = ""
	t.excludesZero = false
	if isInteger(t.word) {
		m.limitInteger(&t)
	}
	switch t.word {
	case "bool":
		t.defaults = []string{"true", "false"}
	case "duration":
		t.defaults = []string{"pause", "-1ns"}
	case "float", "double":
		t.defaults = []string{"half", "-0.1", "0"}
		t.limits = m.floatRange(packed)
	case "vec2", "vec3":
		t.limits = m.floatRange(packed)
	case "string":
		t.defaults = []string{`"a"`, `""`}
		t.limits = m.max(where == inKind)
		if t.limits == "" {
			t.defaults = []string{"motto", "\"`\\\"\\n😀\""}
		}
	case "bytes", "strings", "transaction", "indexed", "messages":
		t.limits = m.max(where == inKind)
	case "repeated":
		t.limits = m.max(packed)
	}
	if t.key != nil {
		t.limits = m.max(false)
	}
	canBeVarint := t.word == "time" || t.word == "duration" || isInteger(t.word)
	if packed && canBeVarint && m.oneIn(3) {
		t.limits += " varint"
	}
	return t
}

func isInteger(word string) bool { return slices.Contains(integers, word) }

func (m *maker) limitInteger(t *valueType) {
	ends := integerEnds[t.word]
	low, high := ends[0], ends[1]
	if m.oneIn(2) {
		low = pick(m, low, "0", "0", "1")
		high = pick(m, high, "7", "8", "100")
		t.limits = fmt.Sprintf(" range %s %s", low, high)
	}
	t.defaults = []string{low, high, "few"}
	t.excludesZero = low == "1"
}

func (m *maker) floatRange(packed bool) string {
	if m.oneIn(2) {
		return ""
	}
	return pick(m, " range -1 1", " range -half half", " range -0.1 512") + textIf(packed, pick(m, " step 0.01", " step 0.07", " step half"))
}

func (m *maker) max(required bool) string {
	if !required && m.oneIn(2) {
		return ""
	}
	return " max " + pick(m, "1", "2", "3", "few", "9")
}
