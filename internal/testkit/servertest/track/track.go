// Package track is the protocol of package servertest's game.
package track

//go:generate go run ../../../../cmd/duskgen track.dusk
