package trained_test

import (
	"bytes"
	"compress/flate"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
)

// BenchmarkPack gives the time for a message, and the share of the bytes that is left.
// Each other compressor gets the same dictionary and a head of three bytes, and isn't
// charged for a frame of its own.
func BenchmarkPack(b *testing.B) {
	const fileHead, head, flushMark, zstdFrame = 16, 3, 4, 9
	monday, messages := traffic(b, "monday"), traffic(b, "tuesday")
	d, small := train(monday, 8192), train(monday, 2048)
	content := d.File()[fileHead:]

	var history trained.History
	var stream bytes.Buffer
	standard, err := flate.NewWriterDict(&stream, flate.DefaultCompression, content)
	require.NoError(b, err)
	zstandard, err := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(0, content), zstd.WithEncoderCRC(false),
		zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1))
	require.NoError(b, err)
	snappy := s2.MakeDict(content, nil)
	out := make([]byte, 2*trained.MaxMessage)

	for _, compressor := range []struct {
		name string
		size func(dusk.Message) int
	}{
		{"chain", func(m dusk.Message) int { return len(history.Pack(d, m)) }},
		{"chain-2KiB", func(m dusk.Message) int { return len(history.Pack(small, m)) }},
		{"alone", func(m dusk.Message) int { return len(d.Pack(m)) }},
		{"standard-flate", func(m dusk.Message) int {
			stream.Reset()
			standard.Reset(&stream)
			standard.Write([]byte(m.Wire()))
			standard.Flush()
			return head + stream.Len() - flushMark
		}},
		{"zstd", func(m dusk.Message) int {
			return head + len(zstandard.EncodeAll([]byte(m.Wire()), out[:0])) - zstdFrame
		}},
		{"s2", func(m dusk.Message) int { return head + len(snappy.EncodeBetter(out, []byte(m.Wire()))) }},
		{"no-dictionary", func(m dusk.Message) int {
			if len(m.Wire()) < compressed.MinSize {
				return len(m.Wire())
			}
			return len(compressed.Pack(m))
		}},
	} {
		b.Run(compressor.name, func(b *testing.B) {
			var plain, left, tried int
			for b.Loop() {
				history = trained.History{}
				for _, m := range messages {
					size := len(m.Wire())
					plain += size
					if trained.Suits(m) {
						size = min(size, compressor.size(m))
						tried++
					}
					left += size
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(tried), "ns/op")
			b.ReportMetric(100*float64(left)/float64(plain), "%left")
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	d := train(traffic(b, "monday"), 8192)
	var sender, receiver trained.History
	var containers []dusk.Message
	for _, m := range traffic(b, "tuesday") {
		if !trained.Suits(m) {
			continue
		}
		if sent := parse(b, sender.Pack(d, m)); trained.IsContainer(sent.Type()) {
			containers = append(containers, sent)
		}
	}
	for i := 0; b.Loop(); i++ {
		if _, err := receiver.Open(d, containers[i%len(containers)], dusk.Limits{}); err != nil {
			b.Fatal(err)
		}
	}
}
