//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

// freshMUD starts the example server in the demo's world, and returns its address.
func freshMUD(t *testing.T, program string) string {
	server := exec.CommandContext(t.Context(), program, "serve", "--world", "../../examples/mud/demo.toml",
		"--data", t.TempDir(), "--listen", "127.0.0.1:0", "--http", "", "--quic", "")
	banner, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { server.Wait() })
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(await(t, bufio.NewReader(banner), "mud play"))
}

// Each shell-session block of the cookbook is run against a MUD of its own, and gives the
// output that it shows. One of them replays a recorded session with --expect.
func TestCookbookWithAServer(t *testing.T) {
	const page = "../../docs/duskdump.md"
	self := process(t)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self.Path, filepath.Join(bin, "duskdump")))
	out, err := exec.Command("go", "build", "-o", bin, "../../examples/mud").CombinedOutput()
	require.NoError(t, err, "%s", out)

	blocks := regexp.MustCompile("(?s)```shell-session\n.*?```")
	ran := blocks.ReplaceAllStringFunc(content(t, page), func(block string) string {
		address := freshMUD(t, filepath.Join(bin, "mud"))
		session := "```shell-session\n"
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				// A busy machine takes long over a password. Each command ends when the server hangs up.
				patient := strings.NewReplacer("send :7423", "send --wait 2m "+address, "--to :7423", "--timeout 2m --to "+address)
				require.NotEqual(t, command, patient.Replace(command))
				shell := exec.Command("sh", "-c", patient.Replace(command))
				shell.Dir = filepath.Dir(page)
				shell.Env = append(self.Env, "PATH="+bin+":"+os.Getenv("PATH"))
				out, _ := shell.CombinedOutput() // one shows a failure
				session += line + string(out)
			}
		}
		return session + "```"
	})
	golden.Require(t, page, ran)
	require.Contains(t, ran, "duskdump: no difference")
	require.Contains(t, ran, "differs: ")
}
