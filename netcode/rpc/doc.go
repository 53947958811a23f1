// Package rpc makes typed one-way calls, so that one set of rules serves a game
// offline, on a server and through a relay. Nothing returns a value, and nothing
// waits.
//
// # Nodes
//
// Each program in a game has a [Node]. One of them is the authority, which decides
// what happens, and the others are its followers. [Offline], [Serve] and [Follow]
// make a node, and the game's code needn't know which did.
//
// A node belongs to the goroutine that drives its [session.Loop]. Set it up before
// the loop runs, and from then on use it only from that goroutine.
//
// # Calls and requests
//
// A [Call] goes from the authority to everyone. Its body runs once on each node,
// with the same argument. A call made inside a body runs there and then, and is not
// sent, since every node will make it for itself.
//
// A [Request] goes from a player to the authority, whose handler checks it, changes
// it as it likes, and sends it on by making a call. A [Trail] checks a position that
// came with it.
//
// Both travel as the plain messages of the game's schema.
//
// # The relay
//
// [NewRelay] is a server that has rooms and knows no rules. In each room one client,
// the host, is the authority. When it goes, another takes over from its last
// [Node.Checkpoint].
//
// A host sees everything, and can cheat in any way that the others can't see. Where that
// matters, use a server.
//
// # Votes and direct traffic
//
// With [FeatureVotes] the members of a room check each other. The game reports what it
// sees to [Node.Doubt], and a majority drops a member or replaces the host.
//
// With [FeatureDirect] a member sends a [Direct] message to another, and the host sees
// nothing of it. If both give their [Node.Consent], it skips the relay too.
package rpc
