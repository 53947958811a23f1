// Package wire is the Dusk format one field at a time. Generated code calls it;
// programs usually want package dusk.
//
// Each Append function adds a whole message (type, name and body) to a slice,
// and has a Consume method on [Cursor] that reads one back:
//
//	b = wire.AppendInt(b, name, 7)
//	v := cursor.ConsumeInteger(0, 10)
//
// An Append function that fails returns an [*Error] and the slice at its old
// length. The exception to whole messages is [AppendList], which writes a
// count and leaves the fields to its caller.
package wire
