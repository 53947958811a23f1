// Package party is the code generated for a schema whose kinds have fields with parts,
// for the tests of replication.
package party

//go:generate go run ../../../../cmd/duskgen party.dusk
