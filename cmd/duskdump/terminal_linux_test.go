package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol"
)

// onTerminal returns the exit code, and what a pseudo-terminal was sent.
func onTerminal(t *testing.T, stdin string, args ...string) (int, string) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("there are no pseudo-terminals: %v", err)
	}
	defer screen.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)

	code := run(args, command.Streams{Stdin: strings.NewReader(stdin), Stdout: terminal, Stderr: terminal})
	terminal.Close()
	shown, _ := io.ReadAll(screen) // which ends with EIO
	return code, string(shown)
}

func TestATerminalGetsColourUnlessItIsRefused(t *testing.T) {
	for _, test := range []struct {
		noColor, term, flag string
		want                bool
	}{
		{"", "xterm", "auto", true},
		{"1", "xterm", "auto", false},
		{"", "dumb", "auto", false},
		{"", "xterm", "never", false},
		{"1", "xterm", "always", true},
	} {
		t.Setenv("NO_COLOR", test.noColor)
		t.Setenv("TERM", test.term)
		_, shown := onTerminal(t, chat.Wire(), "--color", test.flag)
		require.Contains(t, shown, "MSG_CHAT")
		require.Equal(t, test.want, strings.Contains(shown, "\x1b["), "%+v", test)
	}
}

func TestATerminalGetsNoRawBytes(t *testing.T) {
	_, shown := onTerminal(t, dusk.String(protocol.MSG_CHAT, "\x1b[2J").Wire(), "--format", "classic")
	require.Contains(t, shown, `\u001b[2J`)

	code, shown := onTerminal(t, chatText, "encode")
	require.Equal(t, 2, code)
	require.Contains(t, shown, "send them to a file or a pipe")
}
