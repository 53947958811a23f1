package fuzz_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
)

// A budget is the most that a decoder may allocate, garbage included: so much for
// each byte of input, and a fixed amount. docs/security.md states them.
type budget struct{ perByte, fixed uint64 }

var (
	parseCost      = budget{2, 4 << 10}
	readerCost     = budget{8, 16 << 10}
	jsonCost       = budget{64, 16 << 10}
	textCost       = budget{64, 128 << 10}
	packedCost     = budget{100, 8 << 10}
	validateCost   = budget{48, 32 << 10}
	generatedCost  = budget{200, 32 << 10}
	recordingCost  = budget{32, 16 << 10}
	compressedCost = budget{6000, 128 << 10}
	pastedCost     = budget{32, 256 << 10}
	captureCost    = budget{200, 4 << 20}
	printCost      = budget{128, 256 << 10}
	schemaCost     = budget{1000, 256 << 10}
)

// huffmanCost is the most for each code that is read: three bytes can describe 4,096 symbols.
const huffmanCost = 40 << 10

// The race detector pads allocations and empties pools, so no budget holds under it.
var raceDetector = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// check calls decode, perhaps several times, and fails if it overspends.
func (b budget) check(t *testing.T, inputSize int, decode func()) {
	if raceDetector {
		decode()
		return
	}
	limit := b.fixed + b.perByte*uint64(inputSize)
	spent := allocated(roughTotal, decode)
	// The rough count moves a span at a time, and both include other goroutines.
	for try := 0; spent > limit && try < 3; try++ {
		spent = allocated(exactTotal, decode)
	}
	if spent > limit {
		t.Fatalf("%d bytes of input allocated %d; the budget is %d", inputSize, spent, limit)
	}
}

func allocated(total func() uint64, run func()) uint64 {
	before := total()
	run()
	return total() - before
}

func roughTotal() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// exactTotal stops the world, which is too slow to do for every input.
func exactTotal() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}
