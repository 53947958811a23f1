package typescript

import (
	"fmt"
	"math"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// read returns the expression that takes the next message of the Reader r, as a t.
func read(t *model.Type) string {
	switch {
	case isBareID(t):
		return "{ id: r.about(r.expectId(), r.notify()).id }"
	case t.Entity:
		return call("r.about", "r.expectId()", read(t.WithoutID()))
	}
	switch t.Encoding {
	case model.Notify:
		return "r.notify()"
	case model.Bool:
		return "r.bool()"
	case model.Integer, model.Ulong, model.Time:
		return readInteger(t)
	case model.Float:
		return checkedFloat(t, call("r."+t.Kind.String()))
	case model.String:
		return call("r.string", maxOf(t))
	case model.Strings:
		return call("r.strings", stringsLimits(t))
	case model.Bytes:
		return call("$.readBytes", "r", maxOf(t))
	case model.FixedBytes:
		return call("$.readFixed", "r", fmt.Sprint(t.Length))
	case model.TileMap:
		return "$.readTileMap(r)"
	case model.EntityUpdate:
		return "$.readEntityUpdate(r)"
	case model.Transaction:
		return call("$.readTransaction", "r", maxOf(t))
	case model.Array:
		return call("$.readArray", "r", element(t.Elem), maxOf(t))
	case model.Vector:
		return call("$.read"+vectorWord(t), "r", rangeTuple(t.Elem))
	case model.List:
		return call("read"+typeName(t.Struct.Name), "r")
	case model.Packed:
		return call("$.readPacked", "r", fmt.Sprint(uint8(t.Struct.Code)), "parse"+typeName(t.Struct.Name))
	case model.Repeated:
		return call("$.readRepeated", "r", arrow(read(t.Elem)), maxOf(t))
	case model.Indexed:
		return call("$.readIndexed", "r", arrow(read(t.Elem)), maxOf(t))
	case model.KeyValue:
		key := read(t.Key)
		if t.Key.Encoding == model.FixedBytes {
			key = call("$.toHex", key)
		}
		return call("$.readMap", "r", arrow(key), arrow(read(t.Elem)), maxOf(t))
	}
	return call("$.readBatch", "r", "from", "batchRules()", maxOf(t))
}

func readInteger(t *model.Type) string {
	bounds := integerRange(t, integerLiteral)
	switch {
	case t.Encoding == model.Ulong:
		return call("r.ulong", textIf(t.Narrow, bounds))
	case isBigInt(t.Kind):
		return call("r.long", textIf(t.Narrow, bounds))
	case t.Min == math.MinInt32 && t.Max == math.MaxInt32:
		return "r.int()"
	}
	return call("r.integer", bounds)
}

// write returns the expression that gives the Writer w a value of type t, as a message of this name.
func write(t *model.Type, name, value string) string {
	if t.Entity {
		return call("$.writeAbout", "w", value, fmt.Sprintf("(%s) => %s", textIf(!isBareID(t), "about"), write(t.WithoutID(), name, "about.value")))
	}
	switch t.Encoding {
	case model.Notify:
		return call("w.notify", name)
	case model.Bool:
		return call("w.bool", name, value)
	case model.Integer, model.Ulong, model.Time:
		return call("w."+integerMethod(t), name, value, textIf(t.Narrow, integerRange(t, integerLiteral)))
	case model.Float:
		return call("w."+t.Kind.String(), name, value, floatRange(t))
	case model.String:
		return call("w.string", name, value, maxOf(t))
	case model.Strings:
		return call("w.strings", name, value, stringsLimits(t))
	case model.Bytes:
		return call("$.writeBytes", "w", name, value, maxOf(t))
	case model.FixedBytes:
		return call("$.writeFixed", "w", name, value, fmt.Sprint(t.Length))
	case model.TileMap:
		return call("$.writeTileMap", "w", name, value)
	case model.EntityUpdate:
		return call("$.writeEntityUpdate", "w", name, value)
	case model.Transaction:
		return call("$.writeTransaction", "w", name, value, maxOf(t))
	case model.Array:
		return call("$.writeArray", "w", name, value, element(t.Elem), maxOf(t))
	case model.Vector:
		all := "[" + value + "." + strings.Join(components(t), ", "+value+".") + "]"
		return call("$.writeArray", "w", name, all, element(t.Elem))
	case model.List:
		return call("write"+typeName(t.Struct.Name), "w", name, value)
	case model.Packed:
		return call("$.writePacked", "w", name, fmt.Sprint(uint8(t.Struct.Code)), value, "compose"+typeName(t.Struct.Name))
	case model.Repeated:
		return call("$.writeRepeated", "w", name, value, elementWriter(t.Elem), maxOf(t))
	case model.Indexed:
		return call("$.writeIndexed", "w", name, value, elementWriter(t.Elem), maxOf(t))
	}
	key := elementWriter(t.Key)
	if t.Key.Encoding == model.FixedBytes {
		key = fmt.Sprintf("(name, v) => $.writeHexKey(w, name, v, %d)", t.Key.Length)
	}
	return call("$.writeMap", "w", name, value, key, elementWriter(t.Elem), maxOf(t))
}

// integerMethod returns the Writer's method for t, which is mostly its container's word.
func integerMethod(t *model.Type) string {
	if t.Kind == schema.KindUint || t.Kind == schema.KindUlong {
		return t.Kind.String()
	}
	return t.Container.String()
}

// hasValue reports whether a t holds anything to write.
func hasValue(t *model.Type) bool { return t.Encoding != model.Notify || t.Entity }

func elementWriter(t *model.Type) string {
	return fmt.Sprintf("(name%s) => %s", textIf(hasValue(t), ", v"), write(t, "name", "v"))
}
