package screen

// A Scene is the part of a [Frame] that a server's mode decides. Without one it is empty.
type Scene struct {
	// Heading stands over the scoreboard, in place of the field's goal.
	Heading string   `json:"heading,omitempty"`
	Lines   []Line   `json:"lines,omitempty"`
	Tallies []Tally  `json:"tallies,omitempty"`
	Markers []Marker `json:"markers,omitempty"`
	// Camera is the middle of the view, or nil to follow the player's ship.
	Camera *Point `json:"camera,omitempty"`
}

// A Point is a place on the field.
type Point struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
}

// A Line is text that stays on the screen.
type Line struct {
	Text string `json:"text"`
	Hue  int16  `json:"hue"`
}

// A Tally is a score or, with Clock, a number of seconds.
type Tally struct {
	Label string `json:"label"`
	Hue   int16  `json:"hue"`
	Value int32  `json:"value"`
	Clock bool   `json:"clock"`
}

// A Marker is a ring, a polygon and a label, of which any may be missing.
type Marker struct {
	Point
	Label   string `json:"label"`
	Hue     int16  `json:"hue"`
	Radius  int16  `json:"radius"`
	Outline []int8 `json:"outline,omitempty"` // x, y, x, y…
	// Pointer asks for an arrow that shows the way to it from afar.
	Pointer bool `json:"pointer"`
}
