package scan

import "math"

// A Form is the kind of value that a container holds. Whatever prints or reads the
// text, hex and JSON forms goes by a container's Form and its parts, so a new
// container of an existing Form needs no code there, except that an integer needs
// a case in [Integer]. The scanner does not read the parts: it goes by the
// container's shape, and the only rows that it knows are a transaction's.
type Form uint8

// The forms.
const (
	PayloadForm Form = iota // bytes that the format doesn't look into
	EmptyForm
	IntegerForm
	FloatForm
	StringForm
	StringsForm
	ListForm
	RecordForm // the container's parts, once
	RowsForm   // a count, and the container's parts that many times
)

// A Part is one named value in a record or a row.
type Part struct {
	Kind  PartKind
	Size  int // of a number, in bytes
	Name  string
	Label string // what precedes the value in the text form
	Key   string // what precedes it in JSON
}

// A PartKind says what a Part holds.
type PartKind uint8

// The kinds of part.
const (
	NumberPart   PartKind = iota // a signed integer
	SidePart                     // a map's width or height, which is never negative
	SecondIDPart                 // comes first, and usually repeats the message's entity id
	StringPart                   // a str
	LayersPart                   // a count of layers, each of width × height 16-bit tiles
)

// The parts of each container that has some, in their order on the wire.
var (
	mapParts = []Part{
		labelled("x", NumberPart, 2),
		labelled("y", NumberPart, 2),
		labelled("width", SidePart, 2),
		labelled("height", SidePart, 2),
		labelled("ground", NumberPart, 2),
		unlabelled("layers", LayersPart),
	}
	entityUpdateParts = []Part{
		labelled("id2", SecondIDPart, IDSize),
		labelled("name", StringPart, 0),
		labelled("kind", NumberPart, 1),
		labelled("x", NumberPart, 2),
		labelled("y", NumberPart, 2),
		labelled("image", NumberPart, 2),
		labelled("step", NumberPart, 2),
	}
	transactionParts = []Part{
		unlabelled("name", StringPart),
		labelled("count", NumberPart, 4),
		labelled("cost", NumberPart, 4),
		labelled("units", StringPart, 0),
	}
)

func labelled(name string, kind PartKind, size int) Part {
	return Part{Kind: kind, Size: size, Name: name, Label: name + "=", Key: `"` + name + `":`}
}

// unlabelled returns a part whose value stands alone in the text form.
func unlabelled(name string, kind PartKind) Part {
	return Part{Kind: kind, Name: name, Key: `"` + name + `":`}
}

// FormOf returns the form of a valid code.
func FormOf(code byte) Form { return layouts[code].form }

// Parts returns the parts of a valid code's record, or of each of its rows.
func Parts(code byte) []Part { return containers[layouts[code].row].parts }

// Record returns the parts and the body of a valid message in [RecordForm]. It
// leaves out a second id that repeats the first.
func Record(msg []byte) ([]Part, Body) {
	parts := Parts(msg[0])
	body := BodyOf(msg)
	if parts[0].Kind == SecondIDPart {
		id, _ := ID(msg)
		if rest := body; rest.Int64() == id {
			return parts[1:], rest
		}
	}
	return parts, body
}

// MapSize returns the width and height of a map, given at least its head.
func MapSize(msg []byte) (width, height int) {
	const xAndY = 4
	sides := Body(msg[HeaderSize+xAndY:])
	return int(sides.Int16()), int(sides.Int16())
}

// MaxLayers returns how many layers a map of this area may have.
func MaxLayers(area int) int {
	if area == 0 {
		return MaxEmptyLayers
	}
	return math.MaxInt16
}
