// Package protocol holds the code that duskgen makes of arena.dusk.
package protocol

//go:generate go run github.com/duskmsg/duskmsg/cmd/duskgen --package protocol --out . ../../arena.dusk
