package screen

// A Contact is a player who can be whispered to.
type Contact struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Direct says that whispers to it skip the relay.
	Direct bool `json:"direct"`
}

// A Whisper is a line of text for one [Contact].
type Whisper struct {
	To   int64  `json:"to"`
	Text string `json:"text"`
}
