// Package protocol is the protocol of the game DuskZ: the names of its messages
// and fields, a type for each message, and its [Schema].
//
// Use the constants with package dusk's constructors and accessors, or use the
// types, which hold the same bytes. All of it is generated from duskz.dusk.
package protocol

//go:generate go run ../cmd/duskgen duskz.dusk
