// Package replica keeps each player's copy of a game's entities in step with the
// one that counts.
//
// An [Authority] creates, changes and destroys entities of the kinds that a
// schema declares. Each [Viewer] that joins it has a [Mirror] at the other end,
// which holds the entities that are relevant to that viewer and no others. For a
// schema with kinds, duskgen writes an Authority with a [Table] for each kind,
// and a Mirror with a [View] of each.
//
// # Messages
//
// Neither end touches a socket. [Authority.Tick] gives updates, which go to
// [Mirror.Receive]. [Mirror.Flush] gives reports, which go to [Viewer.Receive].
// Both may be lost, repeated or reordered: an update holds differences from what
// the mirror has acknowledged, and a report repeats what has not taken effect.
// When a mirror has everything, neither end sends anything.
//
// # Clients
//
// A mirror sends inputs, and those writes, creations and destructions that the
// schema allows. It also has the authority's clock and random seeds, values
// between updates ([Remote.Smooth]), and the inputs to replay for a prediction
// ([Mirror.Pending]).
//
// # A change of host
//
// [Authority.Save] makes a checkpoint, from which a successor goes on in a new
// epoch. A mirror follows whichever authority has the highest.
//
// An Authority or a Mirror, with all that it gives out, belongs to one goroutine
// at a time. Callbacks run on that goroutine, inside the call that causes them.
package replica
