// Package game is a schema with calls, batches and rates, for the tests of package session.
package game

//go:generate go run ../../../../cmd/duskgen game.dusk
