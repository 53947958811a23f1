// Package room holds many matches on one server. Each has its own goroutine and tick,
// with its calls and its replication already wired.
//
// # The lobby and the rooms
//
// A player logs in to the lobby, which is the [Server]'s own [session.Loop]. From there
// it goes to a room, by its [Client]'s wish or by [Server.Move], and on to others or
// back, all on one connection. Its messages go to the handlers of the place where it
// is, and nothing that was sent in one place is handled in the next, at either end.
//
// # Rules
//
// A [Kind] of room has an Open function, which makes a new [Room]'s state and says what
// happens on a join, a leave, a message and a tick. All of those run on the room's
// goroutine, so that state needs no locks. A panic there closes that room, and its
// players go back to the lobby.
//
// # Seats
//
// A [Player] has a seat for as long as its session lasts. That outlives a lost connection
// by [session.Resume], which [NewServer] and [Client.Redial] turn on. A client that has to
// start afresh asks for its room again by itself. A room closes when it is empty.
//
// # Many servers
//
// [Options.Place] decides where a room is, and a [Room.Checkpoint] lets it go on elsewhere.
package room
