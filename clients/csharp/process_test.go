package csharp_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long a test waits for what should take a moment.
const patience = 2 * time.Minute

// A process is a program that a test talks to in lines.
type process struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	lines *bufio.Scanner
}

// start runs a command whose context is the test's. It is killed after patience, so that no read hangs.
func start(t *testing.T, cmd *exec.Cmd) *process {
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	watchdog := time.AfterFunc(patience, func() { cmd.Process.Kill() })
	t.Cleanup(func() {
		cmd.Wait()
		watchdog.Stop()
	})
	return &process{cmd: cmd, in: in, lines: bufio.NewScanner(out)}
}

func (p *process) tell(t *testing.T, line string) {
	_, err := fmt.Fprintln(p.in, line)
	require.NoError(t, err)
}

func (p *process) read(t *testing.T) string {
	require.True(t, p.lines.Scan(), "%s has ended", p.cmd)
	return p.lines.Text()
}
