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
// length. The exceptions to whole messages are [AppendList], [AppendRecord] and
// [AppendEntityHead], which leave the rest to their caller.
//
// [Record], [Run], [Span], their helpers, the Exact methods, the Check functions and
// those for JSON, enums and handlers are shaped for generated code. They are exported
// so that it compiles, and stay so that old generated code always will; code written
// by hand has little use for them.
package wire
