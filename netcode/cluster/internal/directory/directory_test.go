package directory

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Nodes of two releases must look for a room under the same key.
func TestKeysOfTheSecondRelease(t *testing.T) {
	require.Equal(t, "room.87bb1701ee74015d2546ef91a664e520", Name("room", "attic"))
}
