// Package scan knows the type codes, how long a message is, and what parts it has.
//
// [Check], [Scanner], [Quick] and [FixedSize] take bytes from anywhere.
// Everything else takes bytes that they have accepted, and trusts them.
package scan

// The codes of the plain containers.
const (
	List         = 0
	Notify       = 1
	Byte         = 2
	Int          = 3
	Long         = 4
	Float        = 5
	String       = 6
	Strings      = 7
	Map          = 16
	EntityUpdate = 17
	Transaction  = 18
	Short        = 32
	Double       = 33
	Bytes        = 34

	FirstReserved = 64
	FirstCustom   = 128
	LastCustom    = 191

	// Invalid is the plain code of every code that has no container.
	Invalid = 255
)

// The format's own bounds, and the default limits.
const (
	MaxItems      = 1<<15 - 1 // fields of a list, rows of a transaction
	MaxStrings    = 1<<16 - 1
	MaxStringSize = 1<<16 - 1
	MaxSize       = 1<<31 - 1
	MaxDepth      = 1000

	// MaxEmptyLayers bounds the layers of a map with no area. They cost no
	// bytes on the wire, but some in every other form.
	MaxEmptyLayers = 16

	DefaultSize  = 16 << 20
	DefaultDepth = 64
)

// Sizes of the parts that every container has.
const (
	HeaderSize = 2
	IDSize     = 8
)

// A shape says how the length of a body is found.
type shape uint8

const (
	unknown shape = iota
	fixed         // the head is all there is
	fields        // the head ends in a count of messages
	text          // the head ends in the length of a str
	texts         // the head ends in a count of strs
	rows          // the head ends in a count of rows
	grid          // the head ends in a map's dimensions
	counted       // a varint length follows the head
)

// Sizes in the plain variants of the commonest containers.
const (
	ListHead   = HeaderSize + 2 // before a list's fields
	StringHead = HeaderSize + 2 // before a string's text
	IntSize    = HeaderSize + 4 // a whole int
)

const (
	rowNumbers    = 8 // a row's count and cost
	entityNumbers = 9 // what follows the name in an entity-update
)

const noVariant = -1

// A container is a row of the table that everything here is worked out from.
type container struct {
	word          string // in the text and JSON forms
	plain, entity int    // the codes of its two variants
	shape         shape
	lead, tail    uint8 // bytes of the body before and after the part that varies
	form          Form
	parts         []Part
}

var containers = []container{
	{"list", List, 8, fields, 2, 0, ListForm, nil},
	{"notify", Notify, 9, fixed, 0, 0, EmptyForm, nil},
	{"byte", Byte, 10, fixed, 1, 0, IntegerForm, nil},
	{"short", Short, 40, fixed, 2, 0, IntegerForm, nil},
	{"int", Int, 11, fixed, 4, 0, IntegerForm, nil},
	{"long", Long, 12, fixed, 8, 0, IntegerForm, nil},
	{"float", Float, 13, fixed, 4, 0, FloatForm, nil},
	{"double", Double, 41, fixed, 8, 0, FloatForm, nil},
	{"string", String, 14, text, 2, 0, StringForm, nil},
	{"strings", Strings, 15, texts, 2, 0, StringsForm, nil},
	{"bytes", Bytes, 42, counted, 0, 0, PayloadForm, nil},
	{"map", Map, noVariant, grid, 12, 0, RecordForm, mapParts},
	{"entity-update", EntityUpdate, EntityUpdate, text, IDSize + 2, entityNumbers, RecordForm, entityUpdateParts},
	{"transaction", Transaction, noVariant, rows, 2, 0, RowsForm, transactionParts},
}

// A layout describes one code. It takes eight bytes, which makes it quick to index.
type layout struct {
	shape  shape
	plain  uint8
	entity uint8 // the code of the entity variant, or 0
	body   uint8 // where the body starts
	head   uint8 // where the part that varies starts
	tail   uint8 // the bytes after that part
	form   Form
	row    uint8 // in containers. A custom type borrows row 0, which has no parts.
}

var layouts = func() (all [256]layout) {
	for code := range all {
		all[code].plain = Invalid
	}
	add := func(row int, c container) {
		l := layout{
			shape: c.shape, plain: uint8(c.plain), entity: uint8(max(c.entity, 0)),
			body: HeaderSize, head: HeaderSize + c.lead, tail: c.tail,
			form: c.form, row: uint8(row),
		}
		all[c.plain] = l
		if c.entity == noVariant {
			return
		}
		// A list has its entity id after its fields. The others have it after the header.
		if c.shape == fields {
			l.tail += IDSize
		} else {
			l.body += IDSize
			l.head += IDSize
		}
		all[c.entity] = l
	}
	for row, c := range containers {
		add(row, c)
	}
	for code := FirstReserved; code < FirstCustom; code++ {
		add(0, container{plain: code, entity: noVariant, shape: counted})
		add(0, container{plain: code + 64, entity: code + 128, shape: counted})
	}
	return all
}()

// Word returns what the JSON and text forms call a plain code, or "".
func Word(plain byte) string { return words[plain] }

var words = func() (all [256]string) {
	for _, c := range containers {
		all[c.plain] = c.word
	}
	for code := FirstReserved; code <= LastCustom; code++ {
		all[code] = "custom"
	}
	return all
}()

// Words returns the words of all containers except "custom".
func Words() (all []string) {
	for _, c := range containers {
		all = append(all, c.word)
	}
	return all
}

// Plain returns the code of a container's plain variant, or [Invalid].
func Plain(code byte) byte { return layouts[code].plain }

// EntityCode returns the code of a container's entity variant, if it has one.
func EntityCode(code byte) (byte, bool) { return layouts[code].entity, layouts[code].entity != 0 }

// HasID reports whether code is an entity variant.
func HasID(code byte) bool { return code != 0 && layouts[code].entity == code }

// IsCustom reports whether a plain code is a custom type or one of the library's own.
func IsCustom(plain byte) bool { return FirstReserved <= plain && plain <= LastCustom }

// BodyOffset returns where the body of a message with this code starts.
func BodyOffset(code byte) int { return int(layouts[code].body) }

// NumberSize returns the bytes that the value of an integer or float takes.
func NumberSize(code byte) int { return int(layouts[code].head - layouts[code].body) }

// CodeOf is the inverse of [Word]. For "custom" it returns [FirstCustom].
func CodeOf(word string) (plain byte, ok bool) {
	for _, c := range containers {
		if c.word == word {
			return byte(c.plain), true
		}
	}
	return FirstCustom, word == words[FirstCustom]
}
