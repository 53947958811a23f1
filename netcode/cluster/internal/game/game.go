// Package game is a schema for the tests and examples of package cluster.
package game

//go:generate go run ../../../../cmd/duskgen game.dusk
