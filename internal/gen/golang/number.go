package golang

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// A number is a container of fixed width.
type number struct {
	word   string // in the names of package wire's functions
	goType string
	append string // an expression that appends the value %s to b
}

var numbers = map[dusk.Type]number{
	dusk.TypeNotify: {word: "Notify"},
	dusk.TypeByte:   {"Byte", "int8", "append(b, byte(%s))"},
	dusk.TypeShort:  {"Short", "int16", "binary.BigEndian.AppendUint16(b, uint16(%s))"},
	dusk.TypeInt:    {"Int", "int32", "binary.BigEndian.AppendUint32(b, uint32(%s))"},
	dusk.TypeLong:   {"Long", "int64", "binary.BigEndian.AppendUint64(b, uint64(%s))"},
	dusk.TypeFloat:  {"Float", "float32", "binary.BigEndian.AppendUint32(b, math.Float32bits(%s))"},
	dusk.TypeDouble: {"Double", "float64", "binary.BigEndian.AppendUint64(b, math.Float64bits(%s))"},
}

// isNumber reports whether a t and its container's value convert into each other.
// A time doesn't.
func isNumber(t *model.Type) bool {
	switch t.Encoding {
	case model.Bool, model.Integer, model.Ulong, model.Float:
		return true
	}
	return false
}

// needsNoCheck reports whether t is a notify, or a number that takes every value of
// its container.
func needsNoCheck(t *model.Type) bool { return t.Encoding == model.Notify || isNumber(t) && !t.Narrow }

// numberSize returns the size of a plain message that holds a t.
func numberSize(t *model.Type) int { return scan.HeaderSize + t.Size }

// putNumber writes the statement that puts field f at an offset in run.
func (g *printer) putNumber(f *model.Field, value, run string, at offset) {
	n := numbers[f.Type.Container]
	if f.Type.Encoding == model.Bool {
		value = "wire.Bit(" + value + ")"
	}
	g.line("%s.Put%s(%v, %s, %s)", run, n.word, at, f.Symbol, convert(n.goType, goType(f.Type), value))
}

// loadNumber returns an expression for the value of t's container, at an offset in run.
func loadNumber(t *model.Type, run string, at offset) string {
	return fmt.Sprintf("%s.%s(%v)", run, numbers[t.Container].word, at)
}

// containerOutside returns the condition that a container's value is none of t's.
func containerOutside(t *model.Type, value string) string {
	if t.Encoding == model.Ulong {
		value = "uint64(" + value + ")"
	}
	return outside(t, value)
}

// fromContainer returns an expression for the t that a container's value stands for.
func fromContainer(t *model.Type, value string) string {
	if t.Encoding == model.Bool {
		return value + " == 1"
	}
	return convert(goType(t.WithoutID()), numbers[t.Container].goType, value)
}
