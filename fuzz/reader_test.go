package fuzz_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// FuzzReader requires that a Reader, however its bytes arrive, gives the
// messages and the error that Cut does.
func FuzzReader(f *testing.F) {
	seeds := seedBytes(12)
	for i := range seeds {
		stream := slices.Concat(seeds[i/2*2], seeds[(2*i+2)%len(seeds)], seeds[i])
		f.Add(stream, []byte{byte(i), 1, byte(37 * i)}, uint16(i%5/4*i), uint8(i%7/6*2))
	}
	f.Add(slices.Repeat(seeds[0], 3000/len(seeds[0])), []byte{}, uint16(0), uint8(0))
	// These span several shared copies, with a message too large to start one.
	for _, filler := range []dusk.Message{dusk.Byte(1, 2).For(3), seedRecords()[0]} {
		burst := strings.Repeat(filler.Wire(), 9000/len(filler.Wire()))
		stream := []byte(burst + dusk.Bytes(0, make([]byte, 5000)).Wire() + burst + "\x13")
		f.Add(stream, []byte{}, uint16(0), uint8(0))
	}
	f.Add([]byte(dusk.Notify(0).Wire()+dusk.Long(0, 1).Wire()), []byte{}, uint16(9), uint8(0))
	f.Fuzz(func(t *testing.T, stream, cuts []byte, maxSize uint16, maxDepth uint8) {
		checkReader(t, stream, cuts, dusk.Limits{MaxSize: int(maxSize), MaxDepth: int(maxDepth)})
	})
}

// A trickle gives its data in pieces. Each byte of cuts, in rotation, has the
// size of one in its low bits, and may add a timeout or an empty read.
type trickle struct {
	data, cuts []byte
	stalls     bool // whether there are timeouts and empty reads
	turn       int
	given      int
}

func (s *trickle) Read(b []byte) (n int, err error) {
	const sizeBits, timeoutBit, emptyBit = 0x3F, 0x40, 0x80
	size := len(b)
	s.turn++
	if len(s.cuts) > 0 {
		cut := s.cuts[s.turn/2%len(s.cuts)]
		size = min(size, 1+int(cut&sizeBits))
		if s.stalls && cut&timeoutBit != 0 {
			err = os.ErrDeadlineExceeded
		}
		if s.stalls && cut&emptyBit != 0 && s.turn%2 == 0 {
			return 0, err
		}
	}
	n = copy(b[:size], s.data[s.given:])
	s.given += n
	if s.given == len(s.data) && (n == 0 || s.turn%2 == 0) {
		err = io.EOF
	}
	return n, err
}

func checkReader(t *testing.T, stream, cuts []byte, limits dusk.Limits) {
	source := &trickle{data: stream, cuts: cuts, stalls: true}
	r := dusk.NewReader(source)
	r.SetLimits(limits)
	var returned []dusk.Message
	for rest := stream; ; {
		offset := int64(len(stream) - len(rest))
		require.Equal(t, offset, r.Offset())
		want, after, wantErr := limits.Cut(rest)
		arrived, turn := wantErr == nil && source.given >= len(stream)-len(after), source.turn

		got, err := r.Read()
		for errors.Is(err, os.ErrDeadlineExceeded) {
			got, err = r.Read()
		}
		if len(rest) == 0 {
			require.Equal(t, io.EOF, err)
			break
		}
		if wantErr != nil {
			moved := *placed(t, wantErr, len(rest))
			moved.Offset += offset
			require.Equal(t, &moved, err)
			require.Equal(t, string(rest[:source.given-int(offset)]), string(r.Buffered()))
			for _, err = r.Read(); errors.Is(err, os.ErrDeadlineExceeded); {
				_, err = r.Read()
			}
			require.Equal(t, &moved, err, "when read again")
			break
		}
		require.NoError(t, err)
		require.Equal(t, want.Wire(), got.Wire())
		require.False(t, arrived && source.turn != turn, "it waited for bytes beyond a whole message")
		returned = append(returned, got)
		rest = after
	}
	checked := 0
	for _, m := range returned {
		require.True(t, bytes.HasPrefix(stream[checked:], []byte(m.Wire())), "a later Read changed a message")
		checked += len(m.Wire())
	}

	readerCost.check(t, len(stream), func() {
		r := dusk.NewReader(&trickle{data: stream, cuts: cuts})
		r.SetLimits(limits)
		for range r.All() {
		}
	})
}
