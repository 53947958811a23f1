package session_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	crowd = 10_000

	// crowdVariable makes the test binary a crowd of clients for the URL that it holds.
	crowdVariable = "DUSK_SESSION_CROWD"
	// crowdLines is how many lines each of them says, which fills a session's history.
	crowdLines = 20
)

var line = fmt.Sprintf("%100s", "say hello")

func TestMain(m *testing.M) {
	url := os.Getenv(crowdVariable)
	if url == "" {
		m.Run()
		return
	}
	loop := session.NewLoop()
	go loop.Run(context.Background())
	for range crowd {
		s, err := session.Dial(context.Background(), url, loop, session.ClientOptions{Player: "wren", Pass: password, Logger: quiet})
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		for range crowdLines {
			s.Send(command(line))
		}
	}
	io.Copy(io.Discard, os.Stdin)
}

func memoryInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse + stats.StackInuse)
}

// echoServer answers each command with a line of chat, and then calls handled.
func echoServer(b *testing.B, handled func()) (url string) {
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{
		Schema: protocol.Schema(), Login: checkPassword, Logger: quiet,
		Limits: session.Limits{Messages: session.Rate{PerSecond: math.MaxInt32}},
	})
	session.Handle(loop, func(s *session.Session, m protocol.MsgCommand) {
		s.Send(chat(m.Value))
		handled()
	})
	listener, err := link.Listen("tcp://:0", link.Options{})
	require.NoError(b, err)
	go server.Serve(listener)
	go loop.Run(b.Context())
	b.Cleanup(func() { server.Shutdown(context.Background()) })
	return listener.URL()
}

// BenchmarkIdleSessions reports what a server holds for each of 10,000 TCP sessions
// that have played and fallen silent. The clients are another process, so that
// neither their memory nor their descriptors count.
func BenchmarkIdleSessions(b *testing.B) {
	for b.Loop() {
		var lines sync.WaitGroup
		lines.Add(crowd * crowdLines)
		url := echoServer(b, lines.Done)
		before := memoryInUse()

		clients := exec.Command(os.Args[0])
		clients.Env = append(os.Environ(), crowdVariable+"="+url)
		clients.Stderr = os.Stderr
		stdin, err := clients.StdinPipe()
		require.NoError(b, err)
		require.NoError(b, clients.Start())
		heard, exited := make(chan struct{}), make(chan error, 1)
		go func() { lines.Wait(); close(heard) }()
		go func() { exited <- clients.Wait() }()
		select {
		case <-heard:
		case err := <-exited:
			b.Fatal("the clients stopped: ", err)
		}

		each := (memoryInUse() - before) / crowd
		stdin.Close()
		require.NoError(b, <-exited)
		require.LessOrEqual(b, each, 32_000.0)
		b.ReportMetric(each, "B/session")
	}
}

// BenchmarkEcho sends commands over loopback TCP in windows of 64, and waits for
// the answers: through a session at each end, and beside that through bare links.
func BenchmarkEcho(b *testing.B) {
	const window = 64
	m := command("goto 12 10")
	run := func(b *testing.B, send func(dusk.Message) error, receive func()) {
		b.ReportAllocs()
		for i := 1; b.Loop(); i++ {
			if err := send(m); err != nil {
				b.Fatal(err)
			}
			for j := 0; i%window == 0 && j < window; j++ {
				receive()
			}
		}
	}
	b.Run("session", func(b *testing.B) {
		loop := session.NewLoop()
		answers := 0
		session.Handle(loop, func(*session.Session, protocol.MsgChat) { answers++ })
		s, err := session.Dial(b.Context(), echoServer(b, func() {}), loop, session.ClientOptions{Pass: password, Schema: protocol.Schema(), Logger: quiet})
		require.NoError(b, err)
		defer s.Close()
		run(b, s.Send, func() {
			for answers == 0 {
				<-loop.Ready()
				loop.Poll()
			}
			answers--
		})
	})
	b.Run("link", func(b *testing.B) {
		listener, err := link.Listen("tcp://:0", link.Options{})
		require.NoError(b, err)
		defer listener.Close()
		near, err := link.Dial(b.Context(), listener.URL(), link.Options{})
		require.NoError(b, err)
		defer near.Close()
		far, err := listener.Accept(b.Context())
		require.NoError(b, err)
		go func() {
			for m, err := far.Receive(context.Background()); err == nil; m, err = far.Receive(context.Background()) {
				text, _ := m.Text()
				far.Send(chat(text))
			}
		}()
		run(b, near.Send, func() { near.Receive(context.Background()) })
	})
}

// BenchmarkStats streams a player's stats from a server to a client's typed handler,
// over loopback TCP. They are sent as a Message, and as a value. Each of their
// fields is optional, and so is an allocation to decode.
func BenchmarkStats(b *testing.B) {
	const window = 256
	var stats protocol.MsgInfoPlayer
	declared := protocol.Schema().Message(protocol.MSG_INFO_PLAYER, schema.FromServer)
	require.NoError(b, stats.UnmarshalDusk(protocol.Schema().Example(declared)))

	run := func(b *testing.B, send func(*session.Session) error) {
		loop := session.NewLoop()
		joined := make(chan *session.Session, 1)
		server := session.NewServer(loop, session.ServerOptions{Schema: protocol.Schema(), Logger: quiet})
		loop.OnJoin(func(s *session.Session) { joined <- s })
		listener, err := link.Listen("tcp://:0", link.Options{})
		require.NoError(b, err)
		go server.Serve(listener)
		go loop.Run(b.Context())
		defer server.Shutdown(context.Background())

		clientLoop := session.NewLoop()
		windows := make(chan struct{}, 4) // a value for each that is on its way
		handled := 0
		session.Handle(clientLoop, func(*session.Session, protocol.MsgInfoPlayer) {
			handled++
			if handled%window == 0 {
				<-windows
			}
		})
		go clientLoop.Run(b.Context())
		client, err := session.Dial(b.Context(), listener.URL(), clientLoop, session.ClientOptions{Schema: protocol.Schema(), Logger: quiet})
		require.NoError(b, err)
		defer client.Close()

		s := <-joined
		b.ReportAllocs()
		b.SetBytes(int64(len(stats.Encode().Wire())))
		for i := 0; b.Loop(); i++ {
			if i%window == 0 {
				windows <- struct{}{}
			}
			if err := send(s); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("message", func(b *testing.B) { run(b, func(s *session.Session) error { return s.Send(stats.Encode()) }) })
	b.Run("value", func(b *testing.B) { run(b, func(s *session.Session) error { return session.Send(s, stats) }) })
}
