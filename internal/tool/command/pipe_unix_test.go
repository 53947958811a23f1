//go:build unix

package command

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHelpThatNobodyReadsEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	var stderr strings.Builder
	require.Equal(t, success, Run("tool", "", new(struct{}), []string{"--help"}, Streams{Stdout: writer, Stderr: &stderr}))
	require.Empty(t, stderr.String())
}
