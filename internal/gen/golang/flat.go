package golang

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// A list is flat if it always has the same numbers and strings, perhaps in lists of
// their own. Then each field lies at a constant offset from the end of the last
// string, and its code is a straight line:
//
//	head hp mp title-head | text | clan-head | text | pet-head level
//	 \_____ segment ____/          \_segment/          \__ segment _/

// Nested lists are written out, so these bound the code of a flat list. Its levels
// are also far within the default limit on depth, which UnmarshalBinary relies on.
const (
	maxFlatParts  = 256 + 64
	maxFlatLevels = 4
)

// A flatList is the layout of a flat list. Its own head starts the first segment.
type flatList struct {
	*model.Struct
	segments []segment
	lists    []string // an expression for the struct of each list: x, and those in it
	levels   int      // of lists
	parts    int
}

// A segment is the bytes of constant size up to the text of a string, or the end.
type segment struct {
	parts []part // the numbers, and the heads of nested lists
	text  *part  // the string whose head follows them, if any
	size  int
}

// A part is a field of a flat list, or of a list in it.
type part struct {
	*model.Field
	value string // its expression, such as x.Pet.Level
	at    int    // in its segment
}

// flatten returns the layout of l, or nil if it is not flat.
func flatten(l *model.Struct) *flatList {
	flat := &flatList{Struct: l, segments: []segment{{size: scan.ListHead}}}
	if !flat.add(l, "x", 1) {
		return nil
	}
	return flat
}

// add lays out the fields of l, whose struct is the expression value, and reports
// whether the list is still flat.
func (flat *flatList) add(l *model.Struct, value string, level int) bool {
	if l.Import != nil { // only its own package knows its fields for certain
		return false
	}
	flat.lists = append(flat.lists, value)
	flat.levels = max(flat.levels, level)
	for _, f := range l.Fields {
		flat.parts++
		if f.Optional || f.Type.Entity || flat.parts > maxFlatParts || level > maxFlatLevels {
			return false
		}
		last := &flat.segments[len(flat.segments)-1]
		p := part{f, member(value, goName(f.Name)), last.size}
		switch {
		case isNumber(f.Type):
			last.parts = append(last.parts, p)
			last.size += numberSize(f.Type)
		case f.Type.Encoding == model.String:
			last.text = &p
			last.size += scan.StringHead
			flat.segments = append(flat.segments, segment{})
		case f.Type.Encoding == model.List:
			last.parts = append(last.parts, p)
			last.size += scan.ListHead
			if !flat.add(f.Type.Struct, p.value, level+1) {
				return false
			}
		default:
			return false
		}
	}
	return len(l.Fields) > 0
}

func (flat *flatList) hasText() bool { return len(flat.segments) > 1 }

// flatEncoder writes appendDusk, which falls back on appendFields.
func (g *printer) flatEncoder(flat *flatList) {
	fixedSize := 0
	lengths := ""
	needsGeneral := []string{fmt.Sprintf("!wire.FitsRun(size, depth, %d)", flat.levels)}
	for _, list := range flat.lists {
		needsGeneral = append(needsGeneral, list+".UnknownFields.Len() > 0")
	}
	for _, s := range flat.segments {
		fixedSize += s.size
		for _, p := range s.parts {
			if p.Type.Limit != model.NoLimit {
				needsGeneral = append(needsGeneral, outside(p.Type, p.value))
			}
		}
		if s.text == nil {
			continue
		}
		lengths += " + len(" + s.text.value + ")"
		if s.text.Type.Limit != model.NoLimit {
			needsGeneral = append(needsGeneral, fmt.Sprintf("len(%s) > %d", s.text.value, s.text.Type.MaxLen))
		}
	}

	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, depth int) ([]byte, error) {", goName(flat.Name))
	g.line("size := %d%s", fixedSize, lengths)
	g.failIf(needsGeneral, toGeneralEncoder)
	g.line("out, run := wire.AppendRun(b, size)")
	var start offset
	for i, s := range flat.segments {
		// Numbers go into a part of constant length, which spares them tests of bounds.
		run := "run"
		base := start
		if len(s.parts) > 1 {
			run = fmt.Sprint("run", i)
			base = offset{}
			g.line("%s := run[%v:][:%d]", run, start, s.size)
		}
		if i == 0 {
			g.line("%s.PutHead(0, dusk.TypeList, name, %d)", run, len(flat.Fields))
		}
		for _, p := range s.parts {
			if p.Type.Encoding == model.List {
				g.line("%s.PutHead(%v, dusk.TypeList, %s, %d)", run, base.plus(p.at), p.Symbol, len(p.Type.Struct.Fields))
			} else {
				g.putNumber(p.Field, p.value, run, base.plus(p.at))
			}
		}
		if s.text == nil {
			break
		}
		g.line("%s.PutHead(%v, dusk.TypeString, %s, len(%s))", run, base.plus(s.text.at), s.text.Symbol, s.text.value)
		g.failIf([]string{fmt.Sprintf("!run.PutText(%v, %s)", start.plus(s.size), s.text.value)}, toGeneralEncoder)
		if flat.segments[i+1].size > 0 {
			g.line("%v := %v + len(%s)", endOfSegment(i), start.plus(s.size), s.text.value)
			start = endOfSegment(i)
		}
	}
	g.line("return out, nil\n}\n")
}

// toGeneralEncoder is how straight-line code gives up.
const toGeneralEncoder = "return x.appendFields(b, name, depth)"

// endOfSegment returns the variable that holds where a segment's string ends.
func endOfSegment(i int) offset { return offset{variable: fmt.Sprint("end", i+1)} }

// flatDecoder writes exactDusk, which reads the list at the start of a wire.Span and
// returns its size. If the list is not as declared, it returns the expression fallback.
func (g *printer) flatDecoder(flat *flatList, fallback string) {
	g.line("func (x *%s) exactDusk(in wire.Span) int {", goName(flat.Name))

	// First, where each segment starts.
	starts := []offset{{}}
	for i, s := range flat.segments[:len(flat.segments)-1] {
		end := endOfSegment(i)
		g.line("%v := in.StringEnd(%v, %s)", end, starts[i].plus(s.text.at), s.text.Symbol)
		starts = append(starts, end)
	}
	last := len(starts) - 1
	size := starts[last].plus(flat.segments[last].size)
	g.line("if %v > len(in.Run) {\nreturn %s\n}", size, fallback)

	// Then the tests, and only after all of them the assignments.
	mismatches := []string{fmt.Sprintf("run0.Byte(0) != int8(dusk.TypeList) || run0.Short(2) != %d", len(flat.Fields))}
	var assignments []string
	firstText := offset{constant: flat.segments[0].size}
	for i, s := range flat.segments {
		run := fmt.Sprint("run", i)
		if i == 0 {
			g.line("%s := in.Run[:%d]", run, s.size)
		} else if len(s.parts) > 0 {
			g.line("%s := in.Run[%v:][:%d]", run, starts[i], s.size)
		}
		for _, p := range s.parts {
			mismatches = append(mismatches, p.mismatch(run))
			if isNumber(p.Type) {
				assignments = append(assignments, p.value+" = "+fromContainer(p.Type, p.load(run)))
			}
		}
		if s.text == nil {
			break
		}
		from, to := starts[i].plus(s.size), starts[i+1]
		if s.text.Type.Limit != model.NoLimit {
			mismatches = append(mismatches, fmt.Sprintf("%s > %d", to.minus(from), s.text.Type.MaxLen))
		}
		mismatches = append(mismatches, fmt.Sprintf("!in.IsText(%v, %v)", from, to))
		assignments = append(assignments, fmt.Sprintf("%s = text[%s:%s]", s.text.value, from.minus(firstText), to.minus(firstText)))
	}
	g.failIf(mismatches, "return "+fallback)
	if flat.hasText() {
		g.line("text := in.Keep(%v, %v)", firstText, starts[last])
	}
	g.line("%s\nreturn %v\n}\n", strings.Join(assignments, "\n"), size)
}

// mismatch returns the condition that a number or a list's head in run is not as declared.
func (p part) mismatch(run string) string {
	if p.Type.Encoding == model.List {
		return fmt.Sprintf("!%s.Has(%d, dusk.TypeList, %s) || %[1]s.Short(%[4]d) != %d",
			run, p.at, p.Symbol, p.at+scan.HeaderSize, len(p.Type.Struct.Fields))
	}
	condition := fmt.Sprintf("!%s.Has(%d, dusk.Type%s, %s)", run, p.at, numbers[p.Type.Container].word, p.Symbol)
	if p.Type.Narrow {
		condition += " || " + containerOutside(p.Type, p.load(run))
	}
	return condition
}

func (p part) load(run string) string {
	return loadNumber(p.Type, run, offset{constant: p.at + scan.HeaderSize})
}
