// Package cluster runs one game on many machines. A directory says which node has which
// room, and a player is redirected there. Play never passes through the directory.
//
// A [Node] is a [room.Server] whose rooms may be anywhere, so a game's rooms are the same
// code on one node or many. The directory is in memory by default, and package
// [github.com/duskmsg/duskmsg/netcode/cluster/nats] has one that machines can share.
//
// # Leases and claims
//
// Each node holds a lease, which it renews. A room is claimed under a lease, by the least
// loaded node, and its checkpoints are stored with the claim. When a lease has ended, the
// next player to ask for one of its rooms has that opened elsewhere, from its checkpoint.
//
// A node that can't reach the directory lets its matches go on, but seats nobody. Before
// its lease ends it stops writing, and [Node.Fence] tells the game to do the same.
//
// # Tickets
//
// A player logs in at any node. For a room on another, that one keeps a seat, and the
// player is sent there with a ticket: signed, good once and for a few seconds, and for
// that player, room and node alone.
//
// # Messages
//
// [Send] takes a message to whoever calls [Listen] for a [Player], a [Room] or a [Topic],
// on any node, at most once.
//
// What is and isn't promised in each failure is in docs/cluster.md.
package cluster
