package csharp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/csharp"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/testkit/conformtest"
	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// schemas gives the file, from the repository's root, of each namespace in generated/NAME.dusk.cs.
var schemas = map[string]string{
	"arena":   "examples/arena/arena.dusk",
	"bench":   "bench/internal/duskdef/bench.dusk",
	"game":    "internal/netwire/replication/game/game.dusk",
	"kitchen": "internal/gen/kitchen/kitchen.dusk",
	"party":   "internal/netwire/replication/party/party.dusk",
	"track":   "internal/testkit/servertest/track/track.dusk",
}

// TestGenerate writes the code that the tests and the benchmark compile. It needs only Go.
func TestGenerate(t *testing.T) {
	require.NoError(t, os.RemoveAll("generated"))
	for name, file := range schemas {
		s, err := schema.Load(filepath.Join("../..", file))
		require.NoError(t, err)
		code, err := csharp.Code(model.Resolve(s), name, name)
		require.NoError(t, err)
		require.NoError(t, model.WriteFiles("generated", []model.File{code}))
	}
}

// TestClient compiles the runtime and generated code once, and runs the tests that are written in C#.
func TestClient(t *testing.T) {
	dotnettest.Dotnet.Require(t)
	TestGenerate(t)
	tests := dotnettest.Build(t, "tests/Tests.csproj")
	dotnettest.OnEach(t, func(t *testing.T, runtime dotnettest.Runtime) {
		t.Run("the tests in C#", func(t *testing.T) { t.Log(runtime.Run(t, tests)) })
		t.Run("against a Go server", func(t *testing.T) { testNetwork(t, runtime, tests) })
		t.Run("in a room with TypeScript and Go", func(t *testing.T) { testCrossplay(t, runtime, tests) })
		t.Run("generated code agrees with Go's", func(t *testing.T) {
			typed := conformtest.Typed{
				Schema:     kitchen.Schema(),
				FromServer: new(kitchen.ClientHandlers),
				FromClient: new(kitchen.ServerHandlers),
				Messages:   3000,
			}
			typed.Run(t, runtime.Command(t, tests, "retype", "Kitchen"))
		})
	})
}

func TestConform(t *testing.T) {
	script := filepath.Join(dotnettest.Dir(t), "conform")
	out, err := exec.CommandContext(t.Context(), script).CombinedOutput() // which builds the assembly
	require.NoError(t, err, "%s", out)
	dotnettest.OnEach(t, func(t *testing.T, runtime dotnettest.Runtime) {
		conformtest.Run(t, func() *exec.Cmd {
			if runtime == dotnettest.Dotnet {
				return exec.CommandContext(t.Context(), script)
			}
			return runtime.Command(t, "artifacts/bin/Conform/release/Conform.dll")
		})
	})
}
