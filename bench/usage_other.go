//go:build !linux && !darwin

package main

import (
	"os"
	"time"
)

var started = time.Now()

// cpuTime falls back on the wall clock.
func cpuTime() time.Duration { return time.Since(started) }

// peakMemory returns 0, for unknown.
func peakMemory(*os.ProcessState) int64 { return 0 }
