// Package handshake is the code for "import session": the login and the other messages
// that open, keep and end a session. The generated code of a game refers to it, and so
// has no copy of its own.
//
// Package session sends and answers these messages by itself. A program needs their types
// only to read a capture, or to speak the protocol over a bare link.
package handshake

//go:generate go run ../../cmd/duskgen handshake.dusk
