// Package duskdef is what duskgen writes for the workloads.
package duskdef

//go:generate go run -C ../../.. ./cmd/duskgen --package duskdef --out bench/internal/duskdef bench/internal/duskdef/bench.dusk
