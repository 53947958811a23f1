package typescript_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest"
)

// testNetwork runs the tests in test/network, which find a real server at DUSK_SERVER.
func testNetwork(t *testing.T) {
	files, err := filepath.Glob("test/network/*.test.js")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	t.Setenv("DUSK_SERVER", servertest.Start(t, "ws://:0"))
	nodetest.Run(t, ".", "node", append([]string{"--experimental-websocket", "--test", "--test-timeout=90000"}, files...)...)
}
