// Package dusk reads and writes Dusk messages, the wire format of the game DuskZ.
//
// # Vocabulary
//
// A message is a type byte, a name byte and a value. The type picks the
// container: an int, a string, a list of further messages, and so on. The name
// says what the message means, and belongs to the application, which defines
// MSG_ constants for top-level messages and FIELD_ constants for the fields of
// a list. Most containers have an entity variant, which also carries the id of
// the thing that the message is about. A stream is messages back to back.
//
// The container alone gives a message's length, so a peer skips the names that
// it doesn't know, and a protocol can grow.
//
// # Messages
//
// A [Message] is immutable, and holds checked wire bytes. Constructors such as
// [List], [Int] and [String] make one; [Parse] and a [Reader] check one that
// arrived; accessors such as [Message.Get] and [Message.Text] read it in place.
// A [Builder] makes the same bytes without allocating.
//
// # Typed values
//
// [Write] sends a value of a type that duskgen wrote, and [Encode] makes it a
// Message. With no generator, [Marshal], [Unmarshal] and [UnmarshalBytes] work
// from struct tags.
//
// # Errors
//
// Nothing panics. A value that can't be encoded, or a field that isn't there,
// gives an invalid Message, whose error passes through every constructor,
// accessor and write. So a caller checks once, at the end:
//
//	name, err := m.Get(FIELD_PET).Get(FIELD_PET_NAME).Text()
//
// Errors are of type [*Error], and wrap a sentinel such as [ErrMissing].
package dusk
