//go:build !linux

package guardtest

import "testing"

func page(testing.TB) []byte { return make([]byte, 4096) }
