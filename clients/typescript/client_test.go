package typescript_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
)

// TestClient compiles the runtime, and runs the tests that are written in JavaScript.
func TestClient(t *testing.T) {
	dir := nodetest.Dir(t)
	nodetest.Run(t, dir, "tsc")
	files, err := filepath.Glob("test/*.test.js")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	nodetest.Run(t, dir, "node", append([]string{"--experimental-websocket", "--test"}, files...)...)
}
