package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/spelling"
)

// This file has the advice in errors that guesses what was meant: a name that was
// mistyped, or a habit from protobuf or Go.

// didYouMean asks about the name that is nearest to typed, or returns "".
func didYouMean(typed string, names []string) string {
	closest := spelling.Closest(typed, names)
	return textIf(closest != "" && closest != typed, "did you mean %s?", closest)
}

// foreignTypes gives our word for each of theirs.
var foreignTypes = map[string]string{
	"int8": "byte", "int16": "short", "int32": "int", "int64": "long", "sint32": "int", "sint64": "long",
	"uint8": "ubyte", "uint16": "ushort", "uint32": "uint", "uint64": "ulong", "fixed32": "uint", "fixed64": "ulong",
	"sfixed32": "int", "sfixed64": "long", "float32": "float", "float64": "double", "boolean": "bool",
	"uuid": "bytes[16]", "timestamp": "time", "vector2": "vec2", "vector3": "vec3", "quaternion": "quat",
}

// foreignDeclarations has advice for the words that start a line of a .proto file.
var foreignDeclarations = map[string]string{
	"syntax":  `a .dusk file starts with "protocol NAME version 1"`,
	"edition": `a .dusk file starts with "protocol NAME version 1"`,
	"package": `write "protocol NAME version 1", and name the Go package with --package`,
	"option":  "there are no options, so remove this line",
	"service": `declare each method on its own, as "call NAME = NUMBER REQUEST returns RESULT"`,
	"rpc":     `write "call NAME = NUMBER REQUEST returns RESULT"`,
	"struct":  `write "list NAME {"`,
}

// unexpectedWord is [parser.unexpected] where one of these words should be next.
func (p *parser) unexpectedWord(words ...string) {
	p.unexpected(strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1])
	if advice := didYouMean(p.peek().text, words); advice != "" {
		p.advise(advice)
	}
}

func (p *parser) unexpectedDeclaration() {
	p.unexpectedWord("protocol", "import", "include", "const", "type", "enum", "list", "extend", "packed", "kind", "message", "call", "reserved")
	if advice, ok := foreignDeclarations[p.peek().text]; ok {
		p.advise(advice)
	}
}

// advise adds to the error that was just reported at the next token, if there is one.
func (p *parser) advise(advice string) {
	if len(p.errs) > 0 && p.errs[len(p.errs)-1].Pos == p.peek().pos {
		p.errs[len(p.errs)-1].Text += "; " + advice
	}
}

// refuseProtobufMessage fails at "message Player {", once the name has been read.
func (p *parser) refuseProtobufMessage(name string) {
	if p.atBlock() {
		p.fail(p.peek().pos, `a message has a number; write "message %s = 4 {" for one that is sent, or "list %s {" for a type`,
			strings.ToLower(symbolOf(name)), name)
	}
}

// refuseProtobufField fails at a field whose type comes first, as in "int32 hp = 1".
func (p *parser) refuseProtobufField() {
	var line []string
	for _, t := range p.tokens {
		if t.text == "=" || t.kind != word && t.kind != mark || t.text == ";" || t.text == "}" {
			break
		}
		line = append(line, t.text)
	}
	rest := p.tokens[len(line):]
	if len(line) < 2 || rest[0].text != "=" || rest[1].kind != number {
		return
	}
	typ := slices.DeleteFunc(line[:len(line)-1:len(line)-1], func(word string) bool { return word == "required" })
	for i, word := range typ {
		if ours, ok := foreignTypes[word]; ok {
			typ[i] = ours
		}
	}
	spelled := strings.NewReplacer(" < ", "<", " ,", ",", " >", ">", " . ", ".").Replace(strings.Join(typ, " "))
	p.fail(p.peek().pos, "a field's name comes first; write %+.80q", fmt.Sprintf("%s = %s %s", line[len(line)-1], rest[1].text, spelled))
}

// refuseJoinedRange fails at the ends of a range that are not just parted by a space,
// as in "0..10", "0-10", "0, 10", "0 to 10" or "(0, 10)".
func (p *parser) refuseJoinedRange() {
	first := p.peek()
	if first.kind == endOfFile {
		return
	}
	second := p.tokens[1]
	_, _, isNumber := plainValue(first.text)
	joined := first.kind == number && !isNumber && strings.ContainsAny(first.text[1:], ".-") && second.kind != number
	if joined || strings.Contains(first.text, "..") || slices.Contains([]string{"(", "[", "="}, first.text) ||
		slices.Contains([]string{",", "."}, second.text) || second.text == "to" && p.tokens[2].kind == number {
		p.fail(first.pos, `the ends of a range are parted by a space, as in "range 0 10"`)
	}
}
