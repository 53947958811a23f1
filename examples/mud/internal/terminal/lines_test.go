package terminal

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/clienttest"
)

func script(t *testing.T, address, input string) (string, error) {
	var out strings.Builder
	err := Play(t.Context(), address, strings.NewReader(input), &out)
	return out.String(), err
}

func TestScripts(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Game(t, listener)
	clienttest.Join(t, listener, "Old")

	for _, c := range []struct{ name, input, ends, fails string }{
		{name: "from login to quit", input: "Ada\nsesame\nelf\nsesame\nsay hello\nquit\nsay too late\n", ends: "Ada says: hello\nGood night.\n"},
		{name: "no quit and no last newline", input: "Bea\nsesame\n2\nsesame\nscore", ends: "Level 1 elf, 32/32 hp, damage 6, armour 0, 0/20 exp.\n"},
		{name: "a known player is asked nothing", input: "old\npw\n\nsay back\n", ends: "Old says: back\n"},
		{name: "a walk ends before the next line", input: "Cy\nsesame\nhuman\nsesame\ntalk Tallow\nanswer LIGHT\n", ends: "You get 10 gp and 5 exp.\n"},
		{name: "a query is declined", input: "Di\nsesame\nhuman\nsesame\nn\nn\nn\nn\n\nsay no\n", ends: "  3. long division\nDi says: no\n"},
		{name: "a wrong choice is asked again", input: "Ed\nsesame\ndragon\n1\nsesame\nsay hi\n", ends: "Ed says: hi\n"},
		{name: "saved on Windows", input: "\uFEFFOld\r\npw\r\nsay hi\r\n", ends: "Old says: hi\n"},
		{name: "lines that end in CR", input: "Old\rpw\rsay hi\r", ends: "Old says: hi\n"},
		{name: "text stays text", input: "Old\npw\nsay " + clienttest.Nasty, ends: "Old says: " + clienttest.Tamed + "\n"},
		{name: "no input", fails: "no login: the input has ended"},
		{name: "a wrong password", input: "Old\nsesame\nsay hi\n", fails: "no login: Wrong password."},
		{name: "Latin-1", input: "Old\npw\nsay caf\xe9\n", fails: "line 3 of the input is not UTF-8"},
		{name: "an endless line", input: "Old\npw\n" + strings.Repeat("a", 1<<17), fails: "line 3 of the input is over 65536 bytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, err := script(t, listener.URL(), c.input)
			require.NotContains(t, out, "sesame")
			if c.fails != "" {
				require.ErrorContains(t, err, c.fails)
				return
			}
			require.NoError(t, err)
			require.True(t, strings.HasSuffix(out, c.ends), out)
		})
	}
}

func TestLinesStopWhenTheOutputFails(t *testing.T) {
	printed, out := io.Pipe()
	printed.Close()
	require.ErrorContains(t, Play(t.Context(), "", strings.NewReader("Ada\n"), out), io.ErrClosedPipe.Error())
}

func TestLinesTameTheServersText(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Prankster(t, listener)

	out, err := script(t, listener.URL(), "Ada\npw\n2\nonward\nswordfish\nagain\n\n")
	require.NoError(t, err)
	const choice = "? prompt NASTY\n  1. option NASTY\n  2. tea\n"
	require.Equal(t, "? Name\n? Password\nchat NASTY\n"+
		choice+"? Your motto\n? Your secret\nTold: tea, onward, and a secret of 9.\n"+
		choice+"session: the query was declined\n", strings.ReplaceAll(out, clienttest.Tamed, "NASTY"))

	_, err = script(t, listener.URL(), "nobody\npw\n")
	require.EqualError(t, err, "no login: no "+clienttest.Tamed)
}

func TestLinesListenWhileTheInputIsSilent(t *testing.T) {
	listener := clienttest.Listen(t)
	stop := clienttest.Game(t, listener)
	other := clienttest.Join(t, listener, "Bea")

	silence, keys := io.Pipe()
	defer keys.Close()
	printed, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- Play(t.Context(), listener.URL(), io.MultiReader(strings.NewReader("Ada\npw\n1\npw\n"), silence), out)
		out.Close()
	}()
	lines := bufio.NewScanner(printed)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			require.True(t, lines.Scan(), "never printed: %s", text)
		}
	}
	await("Welcome")
	require.NoError(t, other.Do(t.Context(), "say psst"))
	await("Bea says: psst")
	go io.Copy(io.Discard, printed)
	stop()
	require.ErrorContains(t, <-done, "left the game: ")
}

func TestAScriptForANewPlayerCanBeRunAgain(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Game(t, listener)
	const input = "Ada\nsesame\nelf\nsesame\nsay hi\n"

	out, err := script(t, listener.URL(), input)
	require.NoError(t, err)
	require.Contains(t, out, "Nobody is called Ada yet")

	out, err = script(t, listener.URL(), input)
	require.NoError(t, err)
	require.NotContains(t, out, "sesame")
	require.Contains(t, out, "That is your password")
	require.Contains(t, out, "Ada says: hi")
}

func TestLinesWithTheOriginalServer(t *testing.T) {
	listener := clienttest.Listen(t)
	clienttest.Original(t, listener)

	_, err := script(t, listener.URL(), "x1\npw\n")
	require.EqualError(t, err, "no login: Not that name.")

	silence, keys := io.Pipe()
	defer keys.Close()
	require.NoError(t, Play(t.Context(), listener.URL(), io.MultiReader(strings.NewReader("Ada\npw\nquit\n"), silence), io.Discard))
}

func TestAFailedDialIsExplained(t *testing.T) {
	// The near end of a connection holds a port where nothing listens, and no other test can.
	listener := clienttest.Listen(t)
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	address := conn.LocalAddr().String()
	for _, url := range []string{address, "ws://" + address + "/ws"} {
		_, err := script(t, url, "Ada\npw\n")
		require.EqualError(t, err, "no login: No server answers at "+address+". Is it running?")
	}
}
