package screen

// Controls are what the player is doing with the keyboard and mouse.
type Controls struct {
	// X and Y are the thrust: -1, 0 or 1.
	X int8 `json:"x"`
	Y int8 `json:"y"`
	// Aim is in degrees, clockwise from the right.
	Aim  float32 `json:"aim"`
	Fire bool    `json:"fire"`
	// Bomb says that the key has been pressed since the last frame.
	Bomb bool `json:"bomb"`
	// Whisper is what the player has typed and sent since the last frame, if anything.
	Whisper *Whisper `json:"whisper"`
}

// A Frame is all that the page draws at one moment.
type Frame struct {
	Status string `json:"status"`
	// Stalled says that the game stands still, and Status then says why.
	Stalled bool `json:"stalled"`
	// Paused says that the player is out of the game for now, so Status is to stand out.
	Paused bool `json:"paused"`
	// Winner is the name of the pilot who won the last round, if one has ended.
	Winner string `json:"winner"`
	Field  Field  `json:"field"`

	// You is the player's ship, or nil while it has none.
	You    *Sprite `json:"you"`
	Charge float32 `json:"charge"` // of the bomb, from 0 to 1

	Ships  []Sprite `json:"ships,omitempty"`
	Drones []Sprite `json:"drones,omitempty"`
	Bolts  []Sprite `json:"bolts,omitempty"`
	Bombs  []Sprite `json:"bombs,omitempty"`
	Scores []Score  `json:"scores,omitempty"`
	Events []Event  `json:"events,omitempty"`

	Contacts []Contact `json:"contacts,omitempty"`

	Scene
}

// A Field is what never changes.
type Field struct {
	Width   float32  `json:"width"`
	Height  float32  `json:"height"`
	Sight   float32  `json:"sight"`
	Blast   float32  `json:"blast"` // the radius
	Goal    int32    `json:"goal"`
	Pillars []Circle `json:"pillars"`
}

// A Circle is a pillar.
type Circle struct {
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Radius float32 `json:"radius"`
}

// A Sprite is one thing that moves.
type Sprite struct {
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Angle  float32 `json:"angle"` // in degrees
	Hue    int16   `json:"hue"`
	Name   string  `json:"name,omitempty"`
	Level  float32 `json:"level"` // what is left of a hull or a fuse, from 0 to 1
	Shield bool    `json:"shield,omitempty"`
}

// A Score is a line of the scoreboard.
type Score struct {
	Name   string `json:"name"`
	Hue    int16  `json:"hue"`
	Points int32  `json:"points"`
	Bot    bool   `json:"bot"`
	You    bool   `json:"you"`
}

// An Effect is a way to show an [Event].
type Effect string

// The effects.
const (
	Blast  Effect = "blast"  // a bomb goes off
	Wreck  Effect = "wreck"  // a unit dies
	News   Effect = "news"   // a line in the corner
	Banner Effect = "banner" // a line across the screen
)

// An Event is something that has happened since the last frame.
type Event struct {
	Effect Effect  `json:"effect"`
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Hue    int16   `json:"hue"`
	Text   string  `json:"text,omitempty"`
}
