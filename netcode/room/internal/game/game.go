// Package game is the protocol of package room's tests and examples.
package game

//go:generate go run ../../../../cmd/duskgen game.dusk
