// Package guardtest gives tests of assembly memory whose ends can't be overrun
// unnoticed.
package guardtest

import "testing"

// Page returns at least 4 KiB of aligned memory. On Linux, touching the byte
// before it or after it crashes the test.
func Page(t testing.TB) []byte { return page(t) }
