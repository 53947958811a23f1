//go:build unix

package fuzz_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkHostile measures the figures of docs/security.md. It counts processor
// time, which includes the collector's on other cores.
func BenchmarkHostile(b *testing.B) {
	for _, w := range workloads(b, 256<<10) {
		for _, input := range w.inputs {
			b.Run(w.name+"/"+input.name, func(b *testing.B) {
				start := processorTime(b)
				spent := allocated(exactTotal, func() {
					for b.Loop() {
						require.NoError(b, w.decode(input.data))
					}
				})
				total := float64(b.N) * float64(len(input.data))
				b.ReportMetric(float64(processorTime(b)-start)/total, "cpu-ns/byte")
				b.ReportMetric(float64(spent)/total, "allocated/byte")
			})
		}
	}
}

func processorTime(b *testing.B) (nanoseconds int64) {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}
