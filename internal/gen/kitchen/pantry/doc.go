// Package pantry is the code generated for a schema that kitchen imports. It is for tests.
package pantry

//go:generate go run ../../../../cmd/duskgen pantry.dusk
