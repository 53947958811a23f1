// Package relevance keeps track of who sees what in a game world. It has no
// networking.
//
// An [Index] holds entities and viewers, each at a [Point] and known by a key
// of the application's choosing. An entity enters a viewer's sight when it
// comes within range, and leaves when it is more than a margin beyond that, so
// one that hovers at the edge does not flicker.
//
// Move things with [Index.Place] and [Index.Watch], then call [Index.Update]
// to learn what entered and left whose sight. Its cost follows what moved and
// how crowded it is there, whatever the size of the world.
//
// Three things override distance: [Options.Filter] hides (walls, stealth),
// [Everywhere] shows to all (a flag; with Filter, a team), and [Index.Pin]
// shows to one (a player's own units).
package relevance
