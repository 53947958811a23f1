package named

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/codec/literal"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// payload opens the content of a packed type or of a bytes container.
func payload(content []byte, t *schema.Type, optional bool) (Value, error) {
	switch {
	case t.Kind == schema.KindPacked:
		fields, unknown, err := t.Packed.Parse(content)
		if len(t.Packed.Fields) == 0 && unknown.Len() > 0 {
			err = dusk.ErrType // such as replication, where it isn't opened
		}
		return packedFields(t.Packed.Fields, fields), err
	case isByteSlice(t):
		return byteSlice(content, optional), nil
	case t.Kind == schema.KindBytes:
		return scalar(t, schema.Value{Text: string(content)}), nil
	}
	numbers, ok := NumbersIn(content, t)
	switch {
	case !ok:
		return Value{}, dusk.ErrCount
	case t.Kind.Components() > 0:
		return ofDatum(t, schema.Datum{Parts: numbers.Data()}, optional), nil
	case numbers.Len() == 0 && !optional:
		return Value{}, nil
	}
	return array(numbers.Len(), func(i int) Value { return scalar(numbers.Type, numbers.At(i)) }), nil
}

// packedFields returns the struct of a packed type, of which the leading fields were sent.
func packedFields(fields []*schema.Field, sent []schema.Datum) Value {
	return Value{Form: Object, Members: func(yield func(string, Value) bool) {
		for i, f := range fields {
			var v Value
			if i < len(sent) && !sent[i].Absent {
				var measure packed.Composer
				f.ComposePacked(&measure, sent[i])
				v = ofDatum(f.Type, sent[i], f.Optional)
				v.Bits = measure.Len()
			} else if f.Optional {
				continue
			} else {
				v = initial(f)
			}
			if !yield(f.Name, v) {
				return
			}
		}
	}}
}

// Numbers are those in a bytes container: the elements of an array, or the components of
// a vector or a quaternion. Each is big-endian, at its type's own width.
type Numbers struct {
	Type    *schema.Type
	content []byte
}

// NumbersIn returns the numbers in the content of a t. It reports false if a t holds
// none, or the length doesn't fit.
func NumbersIn(content []byte, t *schema.Type) (Numbers, bool) {
	if t.Kind.Components() > 0 {
		numbers := Numbers{floatType, content}
		return numbers, len(content) == t.Kind.Components()*numbers.size()
	}
	if t.Kind != schema.KindRepeated || t.Container() != dusk.TypeBytes {
		return Numbers{}, false
	}
	numbers := Numbers{t.Elem, content}
	return numbers, len(content)%numbers.size() == 0
}

func (n Numbers) size() int { return n.Type.Kind.Bits() / 8 }

// Len returns how many numbers there are.
func (n Numbers) Len() int { return len(n.content) / n.size() }

// At returns one number.
func (n Numbers) At(i int) schema.Value {
	var bits uint64
	for _, b := range n.content[i*n.size():][:n.size()] {
		bits = bits<<8 | uint64(b)
	}
	switch n.Type.Kind {
	case schema.KindFloat, schema.KindDouble:
		return schema.Value{Float: literal.FloatOfSize(n.size()).Value(bits)}
	case schema.KindByte, schema.KindShort, schema.KindInt:
		unused := 64 - n.Type.Kind.Bits()
		return schema.Value{Int: int64(bits<<unused) >> unused}
	}
	return schema.Value{Int: int64(bits)}
}

// Data returns all the numbers.
func (n Numbers) Data() []schema.Datum {
	data := make([]schema.Datum, n.Len())
	for i := range data {
		data[i].Value = n.At(i)
	}
	return data
}
