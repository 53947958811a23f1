package dump_test

import (
	"encoding/hex"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// bytesInHexView returns the bytes in the middle column, and checks the offsets beside them.
func bytesInHexView(t *testing.T, view string) (all []byte) {
	for line := range strings.Lines(view) {
		if line[0] == ' ' {
			continue
		}
		offset, err := strconv.ParseInt(line[:8], 16, 64)
		require.NoError(t, err)
		require.EqualValues(t, len(all), offset)
		all, err = hex.AppendDecode(all, []byte(strings.Join(strings.Fields(line[8:min(len(line), 58)]), "")))
		require.NoError(t, err)
	}
	return all
}
