// Package resync finds the next message in a stream that has lost its place.
//
// The format has no framing. After a gap or a broken message, or where a capture
// starts in mid-stream, the bytes at hand begin somewhere inside a message:
//
//	… "ada" string "sesame" │ MSG_COMMAND "north" │ MSG_COMMAND "east" │ …
//	  the rest of a login   ^ the place to resume
//
// Many places parse as one message by chance, but few as several in a row. So
// resuming takes three steps.
//
// Grading (grade.go) says how unlikely it is that one message parsed by chance.
// Zeros and custom types say nothing, and a list whose fields fit the schema says most.
//
// A [Search] (search.go) reads a run of messages from each place in turn, and counts
// the well-graded ones. It makes up to six passes, from the strongest evidence to the
// weakest, and takes the first place that a pass accepts. All but the first pass
// wait until the caller can expect no more bytes, or holds a whole [Window]. A pass
// has a budget in step with the data's size, so hostile bytes can't make it slow.
//
// A [Quarantine] (quarantine.go) guards against a wrong guess. A schema marks a secret
// by the path of names that leads to it. If the guess falls inside the login above,
// the password parses as a top-level string, which nothing hides. So the messages
// after a guess are withheld if they could be part of a list that holds a secret.
package resync
