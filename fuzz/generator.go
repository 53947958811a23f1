// Package fuzz makes Dusk messages, valid and broken, to test the code that
// receives them.
//
// A [Generator] makes valid messages: of every container, or only those that a
// schema allows. [Generator.Mutate] damages one as a hostile peer would. For a
// quick test that repeats exactly, start from a seed with [New]. Under
// go test -fuzz, start from the fuzzer's bytes with [FromBytes], so that coverage
// steers the choices. [Handler] does that for you, and prints the message that a
// handler fails on. A [Corpus] brings the messages closer to what players send.
//
// This package's own tests are the fuzz targets of the library's parsers.
package fuzz

import (
	"bytes"
	"cmp"

	gofuzz "github.com/google/gofuzz"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Options say which messages to make. The zero value allows any.
type Options struct {
	// Schema, if not nil, allows only messages that pass its Validate and have
	// no unknown name.
	Schema *schema.Schema
	// From allows only the schema's messages that this end sends.
	From schema.Direction
	// Size is about the most fields and elements in one message: 40 by default.
	// While it is above 1,000, some strings and counts are as long as the format allows.
	Size int
	// Corpus, if not nil, has messages and words to start from.
	Corpus *Corpus
}

const (
	defaultSize = 40
	largeSize   = 1000
)

// A Generator makes messages. The same start and options give the same ones,
// within one version of this package. It is for one goroutine at a time.
type Generator struct {
	fuzzer  *gofuzz.Fuzzer
	options Options
}

// New returns a Generator whose choices follow from a seed.
func New(seed int64, options Options) *Generator {
	return &Generator{gofuzz.NewWithSeed(seed), options}
}

// FromBytes returns a Generator that reads its choices from data, and goes on
// pseudo-randomly when that runs out. It keeps data.
func FromBytes(data []byte, options Options) *Generator {
	return &Generator{gofuzz.NewFromGoFuzz(data), options}
}

// Message returns a valid message within the default limits. It favours the
// values at which code breaks: bounds, NaNs, empty and repeated things, NUL,
// emoji and, without a schema, lone surrogates.
//
// If the schema has no message that From sends, the result is missing.
func (g *Generator) Message() (m dusk.Message) {
	g.draw(func(d *dice) { m = d.message(g.options) })
	if tracing {
		g.trace([]byte(m.Wire()))
	}
	return m
}

func (g *Generator) draw(use func(*dice)) {
	d := dice{room: cmp.Or(max(g.options.Size, 0), defaultSize)}
	if g.options.Corpus != nil {
		d.words = g.options.Corpus.Words
	}
	g.fuzzer.Fuzz(&d)
	use(&d)
}

func (d *dice) message(options Options) dusk.Message {
	if c := options.Corpus; c != nil && len(c.Seeds) > 0 && d.RandBool() {
		if m := d.vary(pick(d, c.Seeds...)); options.allow(m) {
			return m
		}
	}
	if options.Schema != nil {
		return d.declared(options.Schema, options.From)
	}
	return d.arbitrary(d.name())
}

// containers has list several times, so that messages have structure.
var containers = []dusk.Type{
	dusk.TypeList, dusk.TypeList, dusk.TypeList, dusk.TypeList, dusk.TypeList,
	dusk.TypeNotify, dusk.TypeByte, dusk.TypeShort, dusk.TypeInt, dusk.TypeLong, dusk.TypeFloat, dusk.TypeDouble,
	dusk.TypeString, dusk.TypeStrings, dusk.TypeBytes, dusk.TypeMap, dusk.TypeEntityUpdate, dusk.TypeTransaction,
	scan.FirstReserved, scan.FirstCustom,
}

// customCodes is how many custom types the library has, and how many an application has.
const customCodes = scan.FirstCustom - scan.FirstReserved

// arbitrary returns a message of any container.
func (d *dice) arbitrary(name dusk.Name) dusk.Message {
	var m dusk.Message
	switch container := pick(d, containers...); {
	case container == dusk.TypeList:
		m = d.list(name)
	case container.IsCustom():
		b, _ := wire.AppendCustom(nil, name, container+dusk.Type(d.Intn(customCodes)), d.bytes(0)) // Parse refuses a failure
		m, _ = dusk.Parse(b)
	default:
		m = withLoneSurrogates(d.leaf(name, container))
	}
	if d.oneIn(4) {
		if variant := m.For(d.integer(64)); variant.Err() == nil {
			return variant
		}
	}
	return m
}

func (d *dice) list(name dusk.Name) dusk.Message {
	if d.depth == 0 && d.oneIn(30) {
		m := d.leaf(name, dusk.TypeInt)
		for range pick(d, scan.DefaultDepth, 1+d.Intn(scan.DefaultDepth)) {
			m = dusk.List(d.name(), m)
		}
		return m
	}
	return dusk.List(name, several(d, scan.MaxItems, func() dusk.Message { return d.arbitrary(d.name()) })...)
}

// leaf returns a message of a container that is neither a list nor custom.
func (d *dice) leaf(name dusk.Name, container dusk.Type) dusk.Message {
	switch container {
	case dusk.TypeByte:
		return dusk.Byte(name, int8(d.integer(8)))
	case dusk.TypeShort:
		return dusk.Short(name, int16(d.integer(16)))
	case dusk.TypeInt:
		return dusk.Int(name, int32(d.integer(32)))
	case dusk.TypeLong:
		return dusk.Long(name, d.integer(64))
	case dusk.TypeFloat:
		return dusk.Float(name, d.float32())
	case dusk.TypeDouble:
		return dusk.Double(name, d.float64())
	case dusk.TypeString:
		return dusk.String(name, d.text(0))
	case dusk.TypeStrings:
		return dusk.Strings(name, several(d, scan.MaxStrings, func() string { return d.text(0) })...)
	case dusk.TypeBytes:
		return dusk.Bytes(name, d.bytes(0))
	case dusk.TypeMap:
		return dusk.Map(name, d.tileMap())
	case dusk.TypeEntityUpdate:
		return dusk.EntityUpdate(name, d.entity())
	case dusk.TypeTransaction:
		return dusk.Transaction(name, several(d, scan.MaxItems, d.item)...)
	}
	return dusk.Notify(name)
}

// withLoneSurrogates turns the stand-ins in m's text into what they stand for,
// which no Go string can hold.
func withLoneSurrogates(m dusk.Message) dusk.Message {
	b := bytes.ReplaceAll([]byte(m.Wire()), []byte(highStandIn), []byte("\xED\xA0\x80"))
	b = bytes.ReplaceAll(b, []byte(lowStandIn), []byte("\xED\xBF\xBF"))
	if lone, err := dusk.Parse(b); err == nil {
		return lone
	}
	return m
}
