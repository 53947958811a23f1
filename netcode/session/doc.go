// Package session gives a server and its clients everything between "connected"
// and "playing": login, queries, calls, seats, handlers and defences. It speaks
// DuskZ's messages 0-3, so the original client can log in.
//
// # The loop
//
// A [Loop] holds a game's handlers, and runs them one at a time on the goroutine
// that calls [Loop.Run] or [Loop.Poll], so game state needs no locks. For each
// [Session] it runs the join handlers, then the messages and the answers to
// queries in the order of their arrival, and last the leave handlers.
//
// Nothing that a handler calls on a Session waits for the peer, but [Session.Close].
//
// # The two ends
//
// A [Server] makes sessions of the links that a listener accepts. Its
// [ServerOptions.Login] checks credentials off the loop, and may ask questions.
// [Dial] makes a client's session, and [Redial] keeps making them. Both ends use
// the same Loop and Session.
//
// # Calls and seats
//
// A [Call] is a request that the server answers, with a [Reply] that its handler may give
// later. With [Resume] a session outlives its connection, and loses no reliable message.
// A [Redirect] sends a client on to another server.
//
// # Versions
//
// A login carries each end's version, and the features that both have. A peer
// that gives no version is taken for the original DuskZ, and is sent nothing that
// would stop it: see [ErrUnsupported].
//
// # Defences
//
// A server validates each message against the schema, and holds its peers to
// [Limits]. Each session has a score of [Trust], which bad input lowers. A game
// adds what only it can notice, with [Session.Suspect].
package session
