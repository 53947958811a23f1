// Package link sends and receives Dusk messages over a network, so that a game
// never touches a socket or waits on a peer.
//
// A [Link] is one connection. [Dial] and [Listen] make links by URL: tcp:// and
// tls:// are built in, and packages ws and quic add theirs through
// [Options.Transports]. [Client] and [Server] wrap a caller's own [net.Conn].
// Package sim is a network with lag and loss to put under any of them.
//
// # Sending
//
// [Link.Send] puts a message in a queue and returns. The queue is bounded in
// bytes, and a peer that lets it fill is dropped. A [Delivery] picks a message's
// channel, priority and reliability.
//
// # Receiving
//
// [Link.Receive] decodes a message only when it is asked for one, so a change of
// limit applies to exactly the messages that it has yet to return. It is also
// where a link learns that its peer has gone: keep a goroutine in it. A TCP or
// TLS link has no goroutine of its own but while it has something to write.
//
// # Ending
//
// A link ends once, for one reason, which [Link.Err] keeps. [Link.End] and
// [Link.Close] first deliver what is queued, and [Link.Abort] doesn't. A link
// whose Receive has failed, other than by its context, releases itself.
package link
