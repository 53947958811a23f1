// Package packed writes and reads the untagged payload of a custom type, for
// what a game sends too often to pay two bytes of tags a field.
//
// A payload is a row of bits, most significant first, with no padding between
// values. It ends with the end mark: a 1, and then zeros up to a whole byte. It
// doesn't describe itself, so a [Parser] must make the calls that the [Composer]
// made, in the same order:
//
//	m := c.Reset().IntIn(yaw, degrees).Bool(crouch).Message(MSG_POSE, typePose)
//	err := p.ResetMessage(m, typePose).IntIn(&yaw, degrees).Bool(&crouch).Err()
//
// # Fewer bits
//
// An [IntRange] or [FloatRange] gives a number the fewest bits that hold it, and
// [Composer.Small] needs no range. A [StringTable] turns text that both ends know
// into an id, and a [StringSender] does so for text that they learn on the way. A
// [Huffman] code gives the most frequent commands the shortest codes.
//
// # Growing a type
//
// Add fields at the end only. A new reader asks [Parser.AtEnd] before such a
// field, and takes a default if an older peer left it out. An old reader keeps
// the bits that it doesn't know with [Parser.Rest], and [Composer.Tail] puts
// them back.
//
// # Errors
//
// Nothing panics, and the first error sticks. It is a *dusk.Error that wraps one
// of package dusk's sentinels or [io.ErrUnexpectedEOF], names the bit at which
// the value starts, and quotes no value. Each value has one encoding, and a
// Parser refuses any other.
package packed
