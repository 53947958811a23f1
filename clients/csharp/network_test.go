package csharp_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest"
)

// testNetwork runs the tests in tests/Network, which find a real server at DUSK_SERVER.
func testNetwork(t *testing.T, runtime dotnettest.Runtime, tests string) {
	for _, scheme := range []string{"tcp", "tls", "ws", "wss"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			if runtime == dotnettest.Mono && scheme == "wss" {
				testMonoGoesByTrustAlone(t, tests)
				return
			}
			cmd := runtime.Command(t, tests, "DuskMsg.Tests.Network")
			cmd.Env = append(cmd.Env, "DUSK_SERVER="+servertest.Start(t, scheme+"://:0"))
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
		})
	}
}

func TestTheConsoleProgramFliesAShip(t *testing.T) {
	dotnettest.Dotnet.Require(t)
	TestGenerate(t)
	program := dotnettest.Build(t, "programs/Arena/Arena.csproj")
	url := startArena(t)
	dotnettest.OnEach(t, func(t *testing.T, runtime dotnettest.Runtime) {
		pilot := start(t, runtime.Command(t, program, url))
		flying := regexp.MustCompile(`^at (\d+, \d+) `)
		places := map[string]bool{}
		for len(places) < 3 {
			if match := flying.FindStringSubmatch(pilot.read(t)); match != nil {
				places[match[1]] = true
			}
		}
		pilot.tell(t, "")
		require.NoError(t, pilot.cmd.Wait())

		out, err := runtime.Command(t, program, url+"0").CombinedOutput()
		require.EqualError(t, err, "exit status 1")
		require.Contains(t, string(out), "64 hex digits")
	})
}

// startArena runs the example's server on TLS, and returns its URL.
func startArena(t *testing.T) string {
	dir := t.TempDir()
	out, err := exec.Command("go", "build", "-o", dir, "../../examples/arena").CombinedOutput()
	require.NoError(t, err, "%s", out)
	server := start(t, exec.CommandContext(t.Context(), filepath.Join(dir, "arena"),
		"serve", "--listen", "tls://127.0.0.1:0", "--cert", filepath.Join(dir, "certificate.pem")))
	url := regexp.MustCompile(`tls://[^']+`).FindString(server.read(t))
	require.NotEmpty(t, url)
	return url
}
