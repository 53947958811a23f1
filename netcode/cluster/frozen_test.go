//go:build unix

package cluster_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// TestMain has the test's program be a node, when it is started as one. That prints its URL,
// and then answers each line of its input with whether it holds the room "red".
func TestMain(m *testing.M) {
	url := os.Getenv("NODE_NATS")
	if url == "" {
		m.Run()
		return
	}
	testing.Benchmark(func(t *testing.B) {
		b := newBed(t, nil)
		b.bucket = os.Getenv("NODE_BUCKET")
		b.connect = func() directory.Engine { return b.connectTo(url) }
		b.options.Lease = shortLease
		n := b.startNode("apart")
		fmt.Println(n.url)
		for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
			fmt.Println(n.holds("red"))
		}
		os.Exit(0)
	})
}

func aFrozenNodeWakesAfterItsLease(b *bed) {
	process := exec.Command(os.Args[0])
	process.Env = append(os.Environ(), "NODE_NATS="+b.nats.URL(), "NODE_BUCKET="+b.bucket)
	questions := must(process.StdinPipe())
	answers := bufio.NewScanner(must(process.StdoutPipe()))
	require.NoError(b, process.Start())
	b.Cleanup(func() {
		process.Process.Kill()
		process.Wait()
	})
	require.True(b, answers.Scan())

	// It is alone, so the room opens there. Ada's client is patient, and stays connected.
	url := answers.Text()
	options := clientOptions("ada")
	options.PingAfter = patience
	ada := b.logInWith(url, options)
	require.Nil(b, ada.join(tally("red")))
	ada.add(5, 5)
	b.options.Lease = shortLease
	other := b.start(1)[0]
	b.awaitCheckpoint("red", "ada", 5)

	require.NoError(b, process.Process.Signal(syscall.SIGSTOP))
	bob := b.seat("bob", other, tally("red"))
	bob.add(2, 2)
	b.awaitCheckpoint("red", "bob", 2)
	require.NotNil(b, other.Find("red"))

	// These wait in its sockets, so that they are the first things that it sees.
	require.NoError(b, session.Send(ada.session(), game.MsgAdd{Value: 100}))
	fmt.Fprintln(questions)
	require.NoError(b, process.Process.Signal(syscall.SIGCONT))
	require.True(b, answers.Scan())
	require.Equal(b, "false", answers.Text(), "it has woken, and believes that it may write")

	b.until("ada has followed the room", func() bool { return other.sessionOf("ada") != nil })
	ada.awaitScore("red", 5)
	ada.add(1, 6)
	b.awaitCheckpoint("red", "ada", 6)
	require.Equal(b, 1, b.timesOpened("red"), "the room has stayed on its new node")
	b.until("the node is known again", func() bool { return other.Peers() == 1 })
	require.Nil(b, bob.join(room.Request{Name: "blue", Kind: "apart"}))
}
