package tiles

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/guardtest"
)

func TestEncodeAndDecodeAppend(t *testing.T) {
	var tiles []int16
	want := []byte{0xAA}
	for range 200 {
		require.Equal(t, want, Encode([]byte{0xAA}, tiles))
		require.Equal(t, append([]int16{7}, tiles...), Decode([]int16{7}, want[1:]))
		tile := uint16(rand.Uint32())
		tiles, want = append(tiles, int16(tile)), binary.BigEndian.AppendUint16(want, tile)
	}
}

// The source lies against each end of a guarded page in turn, which with every
// length gives it every even alignment, and then one byte in, for the odd ones.
func TestSwapsAtEveryLengthAndAlignment(t *testing.T) {
	from, to := guardtest.Page(t), guardtest.Page(t)
	rand.NewChaCha8([32]byte{}).Read(from)
	try := func(swap func(dst, src []byte), size, srcAt, dstAt int) {
		src, want := from[srcAt:srcAt+size], make([]byte, len(to))
		for i := range src {
			want[dstAt+i] = src[i^1]
		}
		clear(to)
		swap(to[dstAt:dstAt+size], src)
		if !bytes.Equal(want, to) {
			t.Fatalf("%d bytes from offset %d to offset %d are wrong, or their neighbours are", size, srcAt, dstAt)
		}
	}
	for size := 0; size <= 330; size += 2 {
		last := len(from) - size
		for shift := range 33 {
			for _, at := range [][2]int{{0, shift}, {last, last - shift}, {1, last - shift}, {last - shift, 0}} {
				try(swapPortable, size, at[0], at[1])
				if hasVector && size >= vectorMin {
					try(swapVector, size, at[0], at[1])
				}
			}
		}
	}
}

func BenchmarkSwap(b *testing.B) {
	for _, count := range []int{16, 21 * 21 * 3, 1 << 15} {
		dst, src := make([]byte, 2*count), make([]byte, 2*count)
		run := func(name string, swap func(dst, src []byte)) {
			b.Run(fmt.Sprintf("%d/%s", count, name), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					swap(dst, src)
				}
			})
		}
		run("copy", func(dst, src []byte) { copy(dst, src) })
		run("portable", swapPortable)
		if hasVector {
			run("avx2", swapVector)
		}
	}
}
