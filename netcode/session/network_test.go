package session_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A site is a server on a real loopback socket.
type site struct {
	*game
	server *session.Server
	url    string
	links  link.Options
}

func newSite(t *testing.T, scheme string, options session.ServerOptions) *site {
	scheme, json := strings.CutSuffix(scheme, "+json")
	s := &site{game: newGame(t), links: link.Options{
		Transports: []link.Transport{ws.Transport(ws.Options{JSON: json}), quic.Transport(quic.Options{})}, CloseTimeout: time.Minute,
	}}
	listener, err := link.Listen(scheme+"://127.0.0.1:0", s.links)
	require.NoError(t, err)
	options.Logger = quiet
	s.server = session.NewServer(s.Loop, options)
	s.url = listener.URL()
	served := make(chan error, 1)
	go func() { served <- s.server.Serve(listener) }()
	t.Cleanup(func() {
		require.NoError(t, s.server.Shutdown(context.Background()))
		require.NoError(t, next(t, served))
	})
	return s
}

func (s *site) try(t *testing.T, options session.ClientOptions) (p *player, err error) {
	p = &player{game: newGame(t)}
	options.Link = s.links
	options.Logger = quiet
	p.client, err = session.Dial(t.Context(), s.url, p.Loop, options)
	return p, err
}

func (s *site) enter(t *testing.T, options session.ClientOptions) (*player, *session.Session) {
	p, err := s.try(t, options)
	require.NoError(t, err)
	t.Cleanup(func() { p.client.Close() })
	return p, next(t, s.joined)
}

func onEveryTransport(t *testing.T, test func(t *testing.T, scheme string)) {
	for _, scheme := range []string{"tcp", "tls", "ws", "ws+json", "quic"} {
		t.Run(scheme, func(t *testing.T) { test(t, scheme) })
	}
}

func TestLastWordsArriveOnEveryTransport(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, scheme string) {
		site := newSite(t, scheme, session.ServerOptions{MinVersion: 2, Limits: session.Limits{Connections: 2}})
		p, s := site.enter(t, session.ClientOptions{Version: 2})
		_, err := site.try(t, session.ClientOptions{Version: 1})
		require.Contains(t, refusalIn(t, err).Reason, "Please update")
		require.NoError(t, s.Send(chat("goodbye")))
		s.Quit("Kicked.")
		requireSame(t, chat("goodbye"), next(t, p.messages))
		require.Equal(t, "Kicked.", refusalIn(t, next(t, p.left)).Reason)

		full := newSite(t, scheme, session.ServerOptions{Limits: session.Limits{Connections: 1}})
		p, _ = full.enter(t, session.ClientOptions{})
		_, err = full.try(t, session.ClientOptions{})
		require.Equal(t, "The server is full.", refusalIn(t, err).Reason)
		require.NoError(t, p.client.Send(command("last")))
		require.NoError(t, p.client.Close())
		requireSame(t, command("last"), next(t, full.messages))
		require.ErrorIs(t, next(t, full.left), session.ErrQuit)
	})
}

func TestQuitOvertakesNoChannelOrPriority(t *testing.T) {
	const count = 4
	bulk := dusk.Bytes(30, make([]byte, 200<<10))
	slowLane := link.Delivery{Channel: 3, Priority: link.Bulk}
	leave := func(t *testing.T, s *session.Session, peer *game) error {
		for range count {
			require.NoError(t, s.SendWith(bulk, slowLane))
		}
		s.Quit("Goodbye.")
		err := next(t, peer.left)
		require.ErrorIs(t, err, session.ErrQuit)
		require.Equal(t, count, len(peer.messages))
		return err
	}
	onEveryTransport(t, func(t *testing.T, scheme string) {
		site := newSite(t, scheme, session.ServerOptions{})
		p, _ := site.enter(t, session.ClientOptions{})
		leave(t, p.client, site.game)
		p, s := site.enter(t, session.ClientOptions{})
		require.Equal(t, "Goodbye.", refusalIn(t, leave(t, s, p.game)).Reason)
	})
}

func TestALargeStateSentAtTheJoinArrivesOnEveryTransport(t *testing.T) {
	state := dusk.Bytes(30, make([]byte, 200<<10))
	on := []string{session.Compression}
	onEveryTransport(t, func(t *testing.T, scheme string) {
		site := newSite(t, scheme, session.ServerOptions{Features: on})
		site.OnJoin(func(s *session.Session) { s.SendWith(state, link.Delivery{Channel: 3, Priority: link.Urgent}) })
		p, _ := site.enter(t, session.ClientOptions{Features: on})
		requireSame(t, state, next(t, p.messages))
		require.NoError(t, p.client.Send(state))
		requireSame(t, state, next(t, site.messages))
	})
}

func TestAMessageThatTheSchemaMarksUnreliableIsADatagram(t *testing.T) {
	poses := schema.MustParse("poses.dusk", "protocol poses\nmessage pose = 4 bytes unreliable")
	site := newSite(t, "quic", session.ServerOptions{Schema: poses})
	p, s := site.enter(t, session.ClientOptions{})
	large := dusk.Bytes(4, make([]byte, 5000))
	require.ErrorContains(t, s.Send(large), "datagram")
	require.NoError(t, s.SendWith(large, link.Delivery{}))
	requireSame(t, large, next(t, p.messages))
}

func TestManyGoroutinesSendOnOneSession(t *testing.T) {
	site := newSite(t, "tcp", session.ServerOptions{})
	p, s := site.enter(t, session.ClientOptions{})
	var senders sync.WaitGroup
	for sender := range 8 {
		senders.Go(func() {
			for i := range int32(200) {
				if m := dusk.Int(30, i).For(int64(sender)); i%2 == 0 {
					s.Send(m)
				} else {
					site.server.Broadcast(m)
				}
			}
			s.History()
		})
	}
	var seen [8]int32
	for range 8 * 200 {
		m := next(t, p.messages)
		sender, _ := m.EntityID()
		requireSame(t, dusk.Int(30, seen[sender]).For(sender), m)
		seen[sender]++
	}
	senders.Wait()
}

func TestAClientThatNeverReadsIsDroppedAndOthersNoticeNothing(t *testing.T) {
	site := newSite(t, "tcp", session.ServerOptions{})
	stuck, err := net.Dial("tcp", strings.TrimPrefix(site.url, "tcp://"))
	require.NoError(t, err)
	defer stuck.Close()
	require.NoError(t, dusk.NewWriter(stuck).Write(auth("stuck", "")))
	victim := next(t, site.joined)
	p, s := site.enter(t, session.ClientOptions{})

	for i := 0; victim.Err() == nil; i++ {
		require.Less(t, i, 2000)
		m := chat(fmt.Sprint(i, strings.Repeat("x", 60000)))
		require.NoError(t, site.server.Broadcast(m))
		require.True(t, m.Equal(next(t, p.messages)))
	}
	require.ErrorIs(t, next(t, site.left), link.ErrQueueFull)
	require.NoError(t, s.Err())
}

func TestPeersThatStopHalfwayHoldUpNobodyAndLeaveNothing(t *testing.T) {
	descriptors := func() int {
		open, _ := os.ReadDir("/proc/self/fd") // none where there is no such directory
		return len(open)
	}
	site := newSite(t, "tcp", session.ServerOptions{})
	p, s := site.enter(t, session.ClientOptions{})
	goroutines := runtime.NumGoroutine()
	files := descriptors()

	var strangers []net.Conn
	half := auth("wren", strings.Repeat("x", 6000)).Wire()[:5000]
	for i := range 100 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(site.url, "tcp://"))
		require.NoError(t, err)
		strangers = append(strangers, conn)
		_, err = conn.Write([]byte(half[:i%2*len(half)]))
		require.NoError(t, err)
	}
	late, err := site.try(t, session.ClientOptions{})
	require.NoError(t, err)
	require.NoError(t, s.Send(chat("fine")))
	requireSame(t, chat("fine"), next(t, p.messages))
	require.NoError(t, late.client.Send(dusk.Notify(protocol.MSG_QUIT)))

	for _, conn := range strangers {
		conn.Close()
	}
	const slack = 5 // the late player's loop, and the goroutines of Eventually
	require.Eventually(t, func() bool {
		return runtime.NumGoroutine() <= goroutines+slack && descriptors() <= files
	}, time.Minute, 10*time.Millisecond)
}
