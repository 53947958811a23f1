package randomschema

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Evolve returns a later version of s. It tries so many random edits, one after another,
// and keeps each that leaves the schema valid, without a warning, and acceptable to accept.
//
// The edits know nothing of what is compatible, and most are not. So if accept asks
// [schema.Compare], the result gathers whatever that lets through, rightly or wrongly.
func (s Schema) Evolve(t testing.TB, seed uint64, edits int, accept func(*schema.Schema) bool) Schema {
	random := rand.New(rand.NewPCG(seed, 1))
	dir := t.TempDir()
	for range edits {
		m := &maker{Rand: random, Schema: s}
		m.editDeclaration()
		edited, err := m.load(t, dir)
		if err == nil && len(model.Resolve(edited).Warnings()) == 0 && accept(edited) {
			s = m.Schema
		}
	}
	return s
}

func (m *maker) editDeclaration() {
	m.declarations = slices.Clone(m.declarations)
	d := &m.declarations[m.IntN(len(m.declarations))]
	if d.place == nowhere {
		d = &m.declarations[len(m.declarations)-1] // the messages, which have the most to edit
	}
	d.block = m.editedBlock(d.block)
}

func (m *maker) editedBlock(b block) block {
	b.fields = slices.Clone(b.fields)
	if len(b.fields) == 0 || m.oneIn(8) {
		at := pick(m, len(b.fields), m.IntN(len(b.fields)+1))
		b.fields = slices.Insert(b.fields, at, m.field(b, b.place))
		return b
	}
	i := m.IntN(len(b.fields))
	f := &b.fields[i]
	switch m.IntN(16) {
	case 0:
		if b.isNumbered() && !m.oneIn(4) {
			b.reserved = append(slices.Clone(b.reserved), f.number)
		}
		b.fields = slices.Delete(b.fields, i, i+1)
	case 1:
		other := &b.fields[m.IntN(len(b.fields))]
		*f, *other = *other, *f
	case 2:
		f.name = m.newName("renamed")
	case 3:
		f.number = m.freeNumber(b)
	default:
		if b.place != inEnum {
			*f = m.editedField(*f, b)
		}
	}
	return b
}

func (m *maker) editedField(f field, b block) field {
	other := m.field(b, b.place)
	switch m.IntN(8) {
	case 0:
		f.attributes = other.attributes
		return f
	case 1:
		f.optional = other.optional
		f.inOneof = other.inOneof
	case 2:
		f.typ = other.typ
	case 3: // only its default changes
	default:
		f.typ = m.editedType(f.typ, b.place)
		if f.defaultTo != "" || !f.typ.excludesZero {
			return f
		}
	}
	if b.place == inMessages {
		return f
	}
	return m.withType(f, f.typ)
}

// editedType returns a type that is close to t.
func (m *maker) editedType(t valueType, where place) valueType {
	if where == inMessages {
		where = inList
	}
	switch {
	case t.inPlace != nil:
		t.inPlace = new(m.editedBlock(*t.inPlace))
	case t.key != nil && m.oneIn(3):
		t.key = new(m.editedType(*t.key, where))
	case t.elem != nil && !m.oneIn(3):
		t.elem = new(m.editedType(*t.elem, where))
	case m.oneIn(10):
		t.entity = !t.entity
	case t.elem == nil && m.oneIn(2):
		t = m.limited(valueType{word: m.relative(t.word), entity: t.entity}, where)
	default:
		t = m.limited(t, where)
	}
	return t
}

// relative returns a type that is easily taken for this one.
func (m *maker) relative(word string) string {
	whole := append([]string{"bool", "time", "duration"}, integers...)
	for _, enum := range m.names.enums {
		whole = append(whole, enum.word)
	}
	for _, family := range [][]string{
		whole,
		{"float", "double"},
		{"bytes", "bytes[1]", "bytes[3]", "bytes[12]", "string", "vec2", "vec3", "quat"},
		m.names.lists,
		m.names.packed,
	} {
		if slices.Contains(family, word) {
			return pick(m, family...)
		}
	}
	return word
}
