// Package kitchen is the code generated for a schema that has every form of the
// language. It is for tests.
package kitchen

//go:generate go run ../../../cmd/duskgen --fuzz kitchen.dusk
