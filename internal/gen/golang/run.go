package golang

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// The general code of a list takes neighbouring numbers at once, as a wire.Run.

// minRunFields is the fewest fields for which a run pays.
const minRunFields = 3

// runOf returns the numbers at the start of fields and their size, if there are
// enough with consecutive names in one block of 64.
func runOf(fields []*model.Field) (run []*model.Field, size int) {
	first := int(fields[0].Number)
	for i, f := range fields {
		if !isRequiredNumber(f) || f.Type.Narrow || int(f.Number) != first+i || int(f.Number)/64 != first/64 {
			break
		}
		run = append(run, f)
		size += numberSize(f.Type)
	}
	if len(run) < minRunFields {
		return nil, 0
	}
	return run, size
}

func isRequiredNumber(f *model.Field) bool { return isNumber(f.Type) && !f.Optional && !f.Type.Entity }

// appendRun writes the statements for the run at the start of fields, if there is
// one, and returns how many fields that is.
func (g *printer) appendRun(fields []*model.Field) int {
	run, size := runOf(fields)
	if run == nil {
		return 0
	}
	g.line("{\nvar run wire.Run\nb, run = wire.AppendRun(b, %d)", size)
	var at offset
	for _, f := range run {
		g.putNumber(f, fieldOfX(f), "run", at)
		at = at.plus(numberSize(f.Type))
	}
	g.line("}")
	return len(run)
}

// consumeRun writes the fast path for the run at the start of fields, if there is
// one, and returns how many fields that is.
func (g *printer) consumeRun(fields []*model.Field) int {
	run, size := runOf(fields)
	if run == nil {
		return 0
	}
	tests := []string{fmt.Sprint("len(run) >= ", size)}
	var reads []string
	var at offset
	for _, f := range run {
		tests = append(tests, fmt.Sprintf("run.Has(%v, dusk.Type%s, %s)", at, numbers[f.Type.Container].word, f.Symbol))
		reads = append(reads, fieldOfX(f)+" = "+fromContainer(f.Type, loadNumber(f.Type, "run", at.plus(scan.HeaderSize))))
		at = at.plus(numberSize(f.Type))
	}
	names := run[0].Symbol + ", " + run[len(run)-1].Symbol
	g.line("if run := c.Run(&r, %s); %s {", names, strings.Join(tests, " &&\n"))
	g.line("%s\nc.PassRun(&r, %s, %d)\ncontinue\n}", strings.Join(reads, "\n"), names, size)
	return len(run)
}
