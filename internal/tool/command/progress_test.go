package command

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestABarAppearsLateAndMakesWayForOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		s := &Session{Streams: Streams{Stderr: &screen}, name: "dump", bar: &bar{terminal: &screen}}
		s.Out = bufio.NewWriter(belowBar{s.bar, &screen})
		file := s.progress(strings.NewReader(strings.Repeat("x", 4e6)), 4e6)

		io.CopyN(io.Discard, file, 1e6)
		require.Empty(t, screen.String())

		time.Sleep(barDelay)
		io.CopyN(io.Discard, file, 1e6)
		s.Out.WriteString("a message\n")
		s.Warn("a warning")
		require.Equal(t, "\r█████░░░░░░░░░░░░░░░  25% of 4 MB\x1b[K\r\x1b[Ka message\ndump: a warning\n", screen.String())
	})
}

func TestThereIsNoBarWithoutATerminal(t *testing.T) {
	file := strings.NewReader("x")
	watched, _ := (&Session{Streams: Streams{Stderr: io.Discard}}).Progress(file, 1)
	require.Same(t, file, watched)
}
