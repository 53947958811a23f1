//go:build unix

package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

// A running process has pipes for all three streams.
type running struct {
	*exec.Cmd
	stdin          io.WriteCloser
	output         io.Closer
	stdout, stderr *bufio.Reader
}

func start(t *testing.T, args ...string) running {
	cmd := process(t, args...)
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	return running{cmd, stdin, stdout, bufio.NewReader(stdout), bufio.NewReader(stderr)}
}

// await returns the output up to the line that has want.
func await(t *testing.T, output *bufio.Reader, want string) (text string) {
	for !strings.Contains(text, want) {
		line, err := output.ReadString('\n')
		require.NoError(t, err, "waiting for %q after %q", want, text)
		text += line
	}
	return text
}

func TestEachMessageIsPrintedWhileTheInputStaysOpen(t *testing.T) {
	for input, want := range map[string]string{chat.Wire(): chatText, "06 07 00 02 68 69\n": chatText, content(t, samplePcap): "bo says"} {
		p := start(t)
		io.WriteString(p.stdin, input)
		await(t, p.stdout, want)
		p.stdin.Close()
		require.NoError(t, p.Wait())
	}
	p := start(t, "encode")
	io.WriteString(p.stdin, `MSG_CHAT string "hi\n"`+"\n")
	await(t, p.stdout, "hi")
	p.stdin.Close()
	require.NoError(t, p.Wait())
}

func TestOutputToHeadEndsQuietly(t *testing.T) {
	p := start(t)
	go func() {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(p.stdin, chat.Wire())
		}
	}()
	await(t, p.stdout, chatText)
	p.output.Close()
	complaints, _ := io.ReadAll(p.stderr)
	require.Empty(t, string(complaints))
	require.NoError(t, p.Wait())
}

func TestProxy(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	record := filepath.Join(t.TempDir(), "game.pcap")
	args := []string{"proxy", "--listen", ":0", "--to", server.Addr().String(), "--record", record}
	p := start(t, args...)
	address := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`).FindStringSubmatch(await(t, p.stderr, "listening"))
	require.NotNil(t, address, "a proxy with no host is on loopback")

	player, err := net.Dial("tcp", address[1])
	require.NoError(t, err)
	defer player.Close()
	peer, err := server.Accept()
	require.NoError(t, err)
	defer peer.Close()
	io.WriteString(player, login.Wire())
	live := await(t, p.stdout, "}")
	io.WriteString(peer, chat.Wire())
	live += await(t, p.stdout, chatText)
	require.Contains(t, live, "string <hidden>")

	io.WriteString(player, strings.Replace(login.Wire(), "ada", "ad\xff", 1))
	require.False(t, leaks(live+await(t, p.stderr, "--reveal")))
	require.NoError(t, p.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(io.MultiReader(p.stdout, p.stderr))
	require.False(t, leaks(string(rest)))
	require.NoError(t, p.Wait())

	info, err := os.Stat(record)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	require.Equal(t, live, duskdump("", record).stdout)

	again := duskdump("", args...)
	require.Equal(t, 1, again.code)
	require.Contains(t, again.stderr, "game.pcap exists")
}

func TestCookbook(t *testing.T) {
	for _, name := range []string{"duskdump.md", "captures.md", "security.md"} {
		t.Run(name, func(t *testing.T) { runConsoleBlocks(t, "../../docs/"+name) })
	}
}

// runConsoleBlocks requires that each command in a page's console blocks gives the output below it.
func runConsoleBlocks(t *testing.T, page string) {
	self := process(t)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self.Path, filepath.Join(bin, "duskdump")))
	blocks := regexp.MustCompile("(?s)```console\n.*?```")
	golden.Require(t, page, blocks.ReplaceAllStringFunc(content(t, page), func(block string) string {
		session := "```console\n"
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				shell := exec.Command("sh", "-c", command)
				shell.Dir = filepath.Dir(page)
				shell.Env = append(self.Env, "PATH="+bin+":"+os.Getenv("PATH"), "ARENA=--schema ../examples/arena/arena.dusk arena.pcap")
				out, _ := shell.CombinedOutput() // some show a failure
				session += line + string(out)
			}
		}
		return session + "```"
	}))
}
