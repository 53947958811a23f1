//go:build !unix

package cluster_test

func aFrozenNodeWakesAfterItsLease(b *bed) { b.Skip("this system can't freeze a process") }
