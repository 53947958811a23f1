// Package dotnettest builds C# programs for a test, and runs them on .NET and on Mono. Where
// one is absent the test is skipped, or fails if DUSK_REQUIRE_DOTNET is set.
package dotnettest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Runtime is a program that runs assemblies.
type Runtime string

// The runtimes.
const (
	Dotnet Runtime = "dotnet"
	Mono   Runtime = "mono"
)

// Require skips the test if r isn't installed.
func (r Runtime) Require(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath(string(r)); err != nil {
		require.Empty(t, os.Getenv("DUSK_REQUIRE_DOTNET"), "the C# client's tools are required: %v", err)
		t.Skipf("install the .NET 8 SDK and Mono to test the C# client: %v", err)
	}
}

// Command returns a call of r, whose first argument is usually an assembly.
func (r Runtime) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	r.Require(t)
	cmd := exec.CommandContext(t.Context(), string(r), args...)
	cmd.Env = append(os.Environ(), "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	return cmd
}

// Run runs a [Runtime.Command] that must succeed, and returns what it printed.
func (r Runtime) Run(t testing.TB, args ...string) string {
	t.Helper()
	out, err := r.Command(t, args...).CombinedOutput()
	require.NoError(t, err, "%s %s:\n%s", r, strings.Join(args, " "), out)
	return string(out)
}

// OnEach runs a subtest for each runtime.
func OnEach(t *testing.T, test func(*testing.T, Runtime)) {
	for _, r := range []Runtime{Dotnet, Mono} {
		t.Run(string(r), func(t *testing.T) {
			r.Require(t)
			test(t, r)
		})
	}
}

// Dir returns the folder of the C# client, once the SDK is known to be there.
func Dir(t testing.TB) string {
	t.Helper()
	Dotnet.Require(t)
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/duskmsg/duskmsg").Output()
	require.NoError(t, err)
	return filepath.Join(strings.TrimSpace(string(root)), "clients", "csharp")
}

// Build compiles the project in a .csproj file, and returns its assembly. All that it writes
// is in a temporary folder, so several packages can build at once. The analyzers are left to CI.
func Build(t testing.TB, project string) string {
	t.Helper()
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	Dotnet.Run(t, "build", project, "--disable-build-servers", "--verbosity", "quiet",
		"--artifacts-path", dir, "--output", out, "-p:RunAnalyzers=false")
	return filepath.Join(out, strings.TrimSuffix(filepath.Base(project), ".csproj")+".dll")
}
