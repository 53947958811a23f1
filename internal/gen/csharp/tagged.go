package csharp

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A lambda that is static is allocated only once.
const writeLambda = "static (w, name, v) => "

// reader returns the ReadFunc for a t.
func (g *printer) reader(t *model.Type) string { return "static (ref dusk::Reader r) => " + g.read(t) }

// writer returns the WriteAction for a t.
func (g *printer) writer(t *model.Type) string { return writeLambda + g.write(t, "name", "v") }

// read returns the expression that takes the next message of the Reader r, as a t.
func (g *printer) read(t *model.Type) string {
	if t.Entity {
		return call("r.ReadAbout", g.reader(t.WithoutID()))
	}
	switch t.Encoding {
	case model.Integer, model.Ulong, model.Time:
		return readInteger(t)
	case model.Float:
		return checked(t, call("r.Read"+methodWord(t)))
	case model.Array:
		return call("r.ReadArray", elementSize(t.Elem), "static bits => "+fromBits(t.Elem), maxOf(t))
	case model.List, model.Packed:
		return call("self::Codec.Read"+typeName(t.Struct.Name), "ref r")
	case model.Repeated, model.Indexed:
		return call("r.Read"+methodWord(t), g.reader(t.Elem), maxOf(t))
	case model.KeyValue:
		return call(g.mapMethod("r.ReadMap", t), keyOrder(t.Key), g.reader(t.Key), g.reader(t.Elem), maxOf(t))
	case model.Messages:
		return call("r.ReadBatch", theProtocol, maxOf(t))
	}
	return call("r.Read"+methodWord(t), limitsOf(t))
}

func readInteger(t *model.Type) string {
	bounds := textIf(t.Narrow || t.Size < 8, integerRange(t))
	if t.Kind == schema.KindUlong {
		return fromWide(t, call("r.ReadULong", bounds))
	}
	return fromWide(t, call("r.ReadInteger", bounds))
}

// write returns the expression that gives the Writer w a value of type t, as a message of this name.
func (g *printer) write(t *model.Type, name, value string) string {
	w := "w"
	if t.Entity {
		w = call("w.About", value+".Id")
		value += ".Value"
	}
	if t.Limit == model.IntRange || t.Limit == model.FloatRange {
		w += call(".At", name)
	}
	method := w + ".Write" + methodWord(t)
	switch t.Encoding {
	case model.Notify:
		return call(method, name)
	case model.Integer, model.Ulong, model.Time:
		return call(method, name, toContainer(t, value))
	case model.Float:
		return call(method, name, checked(t, value))
	case model.Bytes, model.FixedBytes:
		return call(method, name, value+".Span", limitsOf(t))
	case model.Array:
		return call(method, name, value, elementSize(t.Elem), "static v => "+toBits(t.Elem), maxOf(t))
	case model.List, model.Packed:
		return call("self::Codec.Write"+typeName(t.Struct.Name), w, name, value)
	case model.Repeated, model.Indexed:
		return call(method, name, value, g.writer(t.Elem), maxOf(t))
	case model.KeyValue:
		return call(g.mapMethod(method, t), name, value, keyOrder(t.Key), g.writer(t.Key), g.writer(t.Elem), maxOf(t))
	}
	return call(method, name, value, limitsOf(t))
}

var methodWords = map[model.Encoding]string{
	model.Bool:         "Bool",
	model.FixedBytes:   "Fixed",
	model.TileMap:      "TileMap",
	model.EntityUpdate: "EntityUpdate",
	model.Array:        "Array",
	model.Repeated:     "Repeated",
	model.Indexed:      "Indexed",
	model.KeyValue:     "Map",
}

// methodWord returns what follows Read or Write in the method for t. Mostly that is its container.
func methodWord(t *model.Type) string {
	if t.Encoding == model.Vector {
		return vectorWord(t)
	}
	if word, ok := methodWords[t.Encoding]; ok {
		return word
	}
	return model.PascalCase(t.Container.String())
}

// limitsOf returns the last arguments of the method for t.
func limitsOf(t *model.Type) string {
	switch {
	case t.Encoding == model.FixedBytes:
		return fmt.Sprint(t.Length)
	case t.Encoding == model.Vector:
		return textIf(t.LimitsItems(), "("+floatRange(t.Elem)+")")
	case t.Encoding == model.Strings && t.LimitsItems():
		return textIf(t.LimitsLength(), maxOf(t)+", ") + "maxSize: " + maxOf(t.Elem)
	}
	return maxOf(t)
}

// containerTypes has the C# type that the integer container of each size takes.
var containerTypes = map[int]string{1: "sbyte", 2: "short", 4: "int", 8: "long"}

// toContainer checks a value of the integer type t, and converts it for its container.
func toContainer(t *model.Type, value string) string {
	if t.Limit == model.NoLimit && !isTime(t) {
		return cast(scalarType(t), containerTypes[t.Size], value)
	}
	return cast(wideType(t), containerTypes[t.Size], checked(t, toWide(t, value)))
}

// mapMethod returns a method with the type arguments of the map t.
func (g *printer) mapMethod(method string, t *model.Type) string {
	_, arguments := g.collectionOf(t)
	return method + "<" + arguments + ">"
}

func keyOrder(key *model.Type) string {
	if key.Encoding == model.String || key.Encoding == model.FixedBytes {
		return "static (a, b) => dusk::MapKeys.Compare(a, b)"
	}
	return "static (a, b) => " + call("dusk::MapKeys.Compare", toWide(key, "a"), toWide(key, "b"))
}

// elementSize returns the bytes of each number in an array.
func elementSize(t *model.Type) string {
	if t.Encoding == model.Float || isTime(t) {
		return fmt.Sprint(t.Size)
	}
	return fmt.Sprint(t.Kind.Bits() / 8)
}

// fromBits returns the element of an array that the ulong bits stands for.
func fromBits(t *model.Type) string {
	switch {
	case t.Encoding == model.Float:
		return checked(t, call("dusk::Bits.To"+methodWord(t), "bits"))
	case isTime(t):
		return fromWide(t, checked(t, "(long)bits"))
	}
	// The cast to its own width extends the sign.
	return fromWide(t, checked(t, cast(plainTypes[t.Kind], wideType(t), cast("ulong", plainTypes[t.Kind], "bits"))))
}

// toBits is the inverse of fromBits, for the element v.
func toBits(t *model.Type) string {
	if t.Encoding == model.Float {
		return call("dusk::Bits.Of", checked(t, "v"))
	}
	return cast(wideType(t), "ulong", checked(t, toWide(t, "v")))
}
