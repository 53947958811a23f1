// Package control holds the messages with which a client and a server agree on a room.
package control

//go:generate go run ../../../../cmd/duskgen --package control --out . ../../../../protocol/schema/room.dusk
