//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuTime is a clock that stops while other programs have the processor.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
