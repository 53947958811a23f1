package room

// Counts are the rooms' part of a server's totals.
type Counts struct {
	// Open is how many rooms there are just now, and Seats how many players they have.
	Open, Seats int
	// The rest count from the server's start.
	Opened  uint64
	Failed  uint64 // rooms that a panic, or an error from [Kind.Open], has closed
	Joins   uint64
	Refused uint64 // wishes and moves
}
