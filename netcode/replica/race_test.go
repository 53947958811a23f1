//go:build race

package replica_test

// raced shortens the long runs. They have one goroutine, and the detector slows them ninefold.
const raced = true
