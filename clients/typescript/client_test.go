package typescript_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/gen/typescript"
	"github.com/duskmsg/duskmsg/internal/testkit/conformtest"
	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// schemas gives the file, from the repository's root, of each module generated/NAME.dusk.ts.
var schemas = map[string]string{
	"bench":   "bench/internal/duskdef/bench.dusk",
	"game":    "internal/netwire/replication/game/game.dusk",
	"kitchen": "internal/gen/kitchen/kitchen.dusk",
	"party":   "internal/netwire/replication/party/party.dusk",
	"track":   "internal/testkit/servertest/track/track.dusk",
}

// generate writes the modules of schemas. They import the runtime where it is, so that the
// tests have one copy of it.
func generate(t *testing.T) {
	require.NoError(t, os.RemoveAll("generated"))
	for name, file := range schemas {
		s, err := schema.Load(filepath.Join("../..", file))
		require.NoError(t, err)
		module, err := typescript.Module(model.Resolve(s), name, "../src")
		require.NoError(t, err)
		require.NoError(t, model.WriteFiles("generated", []model.File{module}))
	}
}

// TestGenerate is all that npm run lint needs first.
func TestGenerate(t *testing.T) { generate(t) }

// TestClient compiles the runtime and generated code, and runs the tests that are written in JavaScript.
func TestClient(t *testing.T) {
	dir := nodetest.Dir(t)
	generate(t)
	nodetest.Run(t, dir, "tsc")
	files, err := filepath.Glob("test/*.test.js")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	nodetest.Run(t, dir, "node", append([]string{"--experimental-websocket", "--test"}, files...)...)

	t.Run("against a Go server", testNetwork)
	t.Run("generated code agrees with Go's", func(t *testing.T) {
		typed := conformtest.Typed{
			Schema:     kitchen.Schema(),
			FromServer: new(kitchen.ClientHandlers),
			FromClient: new(kitchen.ServerHandlers),
			Messages:   3000,
		}
		typed.Run(t, nodetest.Command(t, dir, "node", "test/retype.js", "build/generated/kitchen.dusk.js"))
	})
}

func TestConform(t *testing.T) {
	program := filepath.Join(nodetest.Dir(t), "conform")
	conformtest.Run(t, func() *exec.Cmd { return exec.CommandContext(t.Context(), program) })
}
