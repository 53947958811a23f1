package gen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A number is a container of fixed width.
type number struct {
	word, goType string
	size         int
	append       string // an expression that appends the value %s to b
}

var numbers = map[dusk.Type]number{
	dusk.TypeNotify: {word: "Notify"},
	dusk.TypeByte:   {"Byte", "int8", 1, "append(b, byte(%s))"},
	dusk.TypeShort:  {"Short", "int16", 2, "binary.BigEndian.AppendUint16(b, uint16(%s))"},
	dusk.TypeInt:    {"Int", "int32", 4, "binary.BigEndian.AppendUint32(b, uint32(%s))"},
	dusk.TypeLong:   {"Long", "int64", 8, "binary.BigEndian.AppendUint64(b, uint64(%s))"},
	dusk.TypeFloat:  {"Float", "float32", 4, "binary.BigEndian.AppendUint32(b, math.Float32bits(%s))"},
	dusk.TypeDouble: {"Double", "float64", 8, "binary.BigEndian.AppendUint64(b, math.Float64bits(%s))"},
}

// carrierOf returns the number that holds a t, though perhaps other values too.
// A time has none here, since Go can't convert one.
func carrierOf(t *schema.Type) (number, bool) {
	n := numbers[t.Container()]
	return n, n.size > 0 && t.Kind != schema.KindTime
}

// borrows reports whether t travels in another type's container.
func borrows(t *schema.Type) bool {
	return t.Kind == schema.KindBool || schema.KindUbyte <= t.Kind && t.Kind <= schema.KindUlong
}

// numberOf returns t's container, if t is a notify or takes every value of that.
func numberOf(t *schema.Type) (number, bool) {
	n, ok := carrierOf(t)
	return n, t.Kind == schema.KindNotify || ok && !borrows(t) && !t.Ranged
}

// read returns a statement that sets target, of type t, from an offset in run.
func (n number) read(t *schema.Type, target string, at int) string {
	if n.size == 0 {
		return ""
	}
	return fmt.Sprintf("%s = %s\n", target, convert(goType(plain(t)), n.goType, fmt.Sprintf("run.%s(%d)", n.word, at)))
}

// shortestRun is the fewest fields for which a run pays.
const shortestRun = 3

// A placed field is one of a run.
type placed struct {
	*schema.Field
	number
	at int
}

// runOf returns the numbers at the start of fields and their size, if there are
// enough with consecutive names in one block of 64.
func runOf(fields []*schema.Field) (run []placed, size int) {
	for i, f := range fields {
		n, ok := numberOf(f.Type)
		if first := fields[0].Number; !ok || n.size == 0 || f.Optional || f.Type.Entity || int(f.Number) != int(first)+i || f.Number/64 != first/64 {
			break
		}
		run, size = append(run, placed{f, n, size}), size+scan.HeaderSize+n.size
	}
	if len(run) < shortestRun {
		return nil, 0
	}
	return run, size
}

// appendRun writes the statements for the run at the start of fields, if there is
// one, and returns how many fields that is.
func (g *generator) appendRun(fields []*schema.Field) int {
	run, size := runOf(fields)
	if run == nil {
		return 0
	}
	g.line("{\nvar run wire.Run\nb, run = wire.AppendRun(b, %d)", size)
	for _, f := range run {
		g.line("run.Put%s(%d, %s, %s)", f.word, f.at, f.Symbol, convert(f.goType, goType(f.Type), "x."+goName(f.Name)))
	}
	g.line("}")
	return len(run)
}

// consumeRun writes the fast path for the run at the start of fields, if there is
// one, and returns how many fields that is.
func (g *generator) consumeRun(fields []*schema.Field) int {
	run, _ := runOf(fields)
	if run == nil {
		return 0
	}
	condition, reads, size := readNumbers(fields[:len(run)])
	names := run[0].Symbol + ", " + run[len(run)-1].Symbol
	g.line("if run := c.Run(&r, %s); %s {\n%sc.PassRun(&r, %[1]s, %[4]d)\ncontinue\n}", names, condition, reads, size)
	return len(run)
}

// readNumbers returns the test that a wire.Run starts with these numbers, the
// statements that then read them, and their size.
func readNumbers(fields []*schema.Field) (condition, statements string, size int) {
	var tests, reads strings.Builder
	for _, f := range fields {
		t, at := f.Type, size+scan.HeaderSize
		n, _ := carrierOf(t)
		value := fmt.Sprintf("run.%s(%d)", n.word, at)
		fmt.Fprintf(&tests, " &&\nrun.Has(%d, dusk.Type%s, %s)", size, n.word, f.Symbol)
		switch {
		case t.Ranged && t.Kind.IsFloat():
			fmt.Fprintf(&tests, " && wire.Within(%s, %v, %v)", value, t.Low, t.High)
		case t.Ranged || borrows(t) && t.Kind != schema.KindUlong:
			fmt.Fprintf(&tests, " && wire.Within(%s, %d, %d)", value, t.Min, t.Max)
		}
		if t.Kind == schema.KindBool {
			fmt.Fprintf(&reads, "x.%s = %s == 1\n", goName(f.Name), value)
		} else {
			reads.WriteString(n.read(t, "x."+goName(f.Name), at))
		}
		size = at + n.size
	}
	return fmt.Sprintf("len(run) >= %d%s", size, &tests), reads.String(), size
}

// consumeScalar writes the fast path of UnmarshalBinary, if m is one number or string.
func (g *generator) consumeScalar(m *schema.Field) {
	if t := m.Type; t.Kind == schema.KindString && !t.Entity {
		g.line("if text, ok := wire.ExactText(b, %s, %d); ok {\nx.Value = text\nreturn nil\n}", m.Symbol, cmp.Or(t.MaxLen, scan.MaxStringSize))
	}
	n, ok := numberOf(m.Type)
	if !ok {
		return
	}
	has, id, at := "Has", "", scan.HeaderSize
	if m.Type.Entity {
		has, id, at = "HasEntity", fmt.Sprintf("x.ID = run.Long(%d)\n", at), at+scan.IDSize
	}
	g.line("if run := wire.Run(b); len(run) == %d && run.%s(0, dusk.Type%s, %s) {", at+n.size, has, n.word, m.Symbol)
	g.line("%s%sreturn nil\n}", id, n.read(m.Type, "x.Value", at))
}
