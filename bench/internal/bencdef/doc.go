// Package bencdef is what benc's generator writes for the workloads.
//
// It also ends bench.benc with a record of the schema, to detect breaking changes.
package bencdef

//go:generate go tool bencgen --in bench.benc --lang go --out . --file bench.benc
//go:generate go fmt .
