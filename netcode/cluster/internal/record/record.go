// Package record holds what nodes keep in the directory, and what they say to each other.
package record

//go:generate go run ../../../../cmd/duskgen record.dusk
