// Package nodetest runs Node and the TypeScript client's tools for a test. Where they
// are absent the test is skipped, or fails if DUSK_REQUIRE_NODE is set.
package nodetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Dir returns the folder of the TypeScript client, once its tools are known to be there.
func Dir(t testing.TB) string {
	t.Helper()
	goMod, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/duskmsg/duskmsg").Output()
	require.NoError(t, err)
	dir := filepath.Join(strings.TrimSpace(string(goMod)), "clients", "typescript")
	for _, program := range []string{"node", toolPath(dir, "tsc")} {
		if _, err := exec.LookPath(program); err != nil {
			require.Empty(t, os.Getenv("DUSK_REQUIRE_NODE"), "the TypeScript client's tools are required: %v", err)
			t.Skipf("install Node 20 or later, and run npm ci in clients/typescript: %v", err)
		}
	}
	return dir
}

func toolPath(dir, tool string) string { return filepath.Join(dir, "node_modules", ".bin", tool) }

// Command returns a call of node, or of a tool such as tsc or esbuild, in the folder dir.
func Command(t testing.TB, dir, tool string, args ...string) *exec.Cmd {
	t.Helper()
	client := Dir(t)
	if tool != "node" {
		tool = toolPath(client, tool)
	}
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir = dir
	return cmd
}

// Run runs a [Command] that must succeed, and returns what it printed.
func Run(t testing.TB, dir, tool string, args ...string) string {
	t.Helper()
	out, err := Command(t, dir, tool, args...).CombinedOutput()
	require.NoError(t, err, "%s %s:\n%s", tool, strings.Join(args, " "), out)
	return string(out)
}
