// Package game is the code generated for the schema of package replica's tests
// and examples.
package game

//go:generate go run ../../../../cmd/duskgen game.dusk
