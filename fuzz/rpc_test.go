package fuzz_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// The relay's names, as docs/wire/relay.md gives them.
const (
	relayHost dusk.Name = 244 + iota
	relayForward
	relayDatagram
	relayCheckpoint
	relayMember
	relayVerdict

	relaySignal dusk.Name = 254
	relayDirect dusk.Name = 255
)

var relayFeatures = []string{rpc.FeatureVotes, rpc.FeatureDirect}

func addRelaySeeds(f *testing.F) {
	chat := protocol.MsgChat{Value: "hello"}.Encode()
	command := protocol.MsgCommand{Value: "look"}.Encode()
	member := func(name dusk.Name, id int64) dusk.Message {
		return dusk.List(name, dusk.Long(0, id), dusk.String(1, "ada"), dusk.Int(2, 1))
	}
	ballot := func(step dusk.Name) dusk.Message {
		return dusk.List(relaySignal, dusk.List(step, dusk.Long(0, 1), dusk.Int(1, 1), dusk.Int(2, 0), dusk.Byte(3, 1), dusk.String(4, "why")))
	}
	direct := func(id int64, m dusk.Message) dusk.Message { return dusk.List(relayDirect, m).For(id) }
	pin := make([]byte, 32)
	all := []dusk.Message{
		dusk.List(relayHost, dusk.Long(0, 2)),
		dusk.List(relayForward, chat).For(2),
		dusk.List(relayCheckpoint, chat, command),
		dusk.List(relayHost, dusk.Long(0, 1), dusk.Int(1, 2), dusk.List(2, member(0, 1), member(0, 2)), dusk.Int(3, 1000)),
		member(relayMember, 3),
		dusk.List(relayForward, command).For(1),
		dusk.List(relayDatagram, command).For(3),
		dusk.List(relayForward, chat).For(-1),
		dusk.List(relayVerdict, dusk.Long(0, 2), dusk.Notify(1)),
		dusk.List(relayVerdict, dusk.Long(0, 2), dusk.List(2, dusk.Float(0, 5), dusk.String(1, "why"))),
		dusk.List(relayVerdict, dusk.Long(0, 3), dusk.String(3, "bye")),
		member(relayMember, 3).With(dusk.Notify(3)),
		member(relayMember, 2).With(dusk.Notify(4)),
		ballot(0),
		ballot(2),
		dusk.List(relaySignal, dusk.Long(1, 2)),
		dusk.List(relaySignal, dusk.List(3, dusk.Long(0, 2), dusk.Int(1, 40))),
		dusk.List(relaySignal, dusk.Int(4, 2)),
		dusk.List(relaySignal, dusk.List(5, dusk.Long(0, 2), dusk.Bytes(1, pin))),
		dusk.List(relaySignal, dusk.List(6, dusk.Long(0, 2), dusk.String(1, "192.0.2.1:5000"), dusk.Bytes(2, pin))),
		direct(2, dusk.List(relayForward, command).For(2)),
		direct(2, dusk.List(relayForward, command).For(1)),
		direct(2, dusk.List(relayDatagram, command).For(0)),
		direct(2, dusk.List(relaySignal, dusk.Long(7, 1))),
	}
	var stream []byte
	for _, m := range all {
		f.Add([]byte(m.Wire()), false)
		f.Add([]byte(m.Wire()), true)
		stream = append(stream, m.Wire()...)
	}
	f.Add(stream, false)
	f.Add(stream, true)
}

// sendStream sends the messages that data starts with.
func sendStream(s *session.Session, data []byte) {
	for m, rest, err := dusk.Cut(data); err == nil; m, rest, err = dusk.Cut(rest) {
		s.Send(m)
	}
}

// A roomPeer is a node that echoes each command to everyone, as a chat.
type roomPeer struct {
	*rpc.Node
	session *session.Session
	command *rpc.Request[protocol.MsgCommand]
	chats   []string
	senders []rpc.Peer
	talkers []rpc.Peer // the senders of direct messages
}

var discardLog = slog.New(slog.DiscardHandler)

func newRoomPeer(t *testing.T, server *session.Server) *roomPeer {
	loop := session.NewLoop()
	p := &roomPeer{Node: rpc.Follow(loop, rpc.Options{Schema: protocol.Schema(), OnError: func(error) {}})}
	chat := rpc.Define(p.Node, func(m protocol.MsgChat) { p.chats = append(p.chats, m.Value) })
	p.command = rpc.Accept(p.Node, func(from rpc.Peer, m protocol.MsgCommand) error {
		if !p.Leads() || !slices.ContainsFunc(p.Players(), func(q rpc.Player) bool { return q.ID == from }) {
			t.Errorf("a request from %d, who doesn't follow this node", from)
		}
		p.senders = append(p.senders, from)
		chat.Run(protocol.MsgChat(m))
		return nil
	})
	rpc.DefineDirect(p.Node, func(from rpc.Peer, _ protocol.MsgCommand) { p.talkers = append(p.talkers, from) })
	p.OnLead(func(state []dusk.Message) { p.Checkpoint(state...) })
	near, far := link.Pipe(link.Options{})
	server.ServeLink(far)
	var err error
	p.session, err = session.Open(t.Context(), near, loop, session.ClientOptions{Fields: []dusk.Message{rpc.Room("hall")}, Features: relayFeatures, Logger: discardLog})
	require.NoError(t, err)
	go loop.Run(t.Context())
	synctest.Wait()
	return p
}

// calm waits out any delay for sending too fast.
func calm() {
	time.Sleep(10 * time.Second)
	synctest.Wait()
}

// Whatever a member sends, it poses as no other, and only a host can harm the others. So
// it carries no vote alone.
func FuzzRelay(f *testing.F) {
	addRelaySeeds(f)
	f.Fuzz(func(t *testing.T, data []byte, asHost bool) {
		synctest.Test(t, func(t *testing.T) {
			loop := session.NewLoop()
			relay := rpc.NewRelay(loop, rpc.RelayOptions{Server: session.ServerOptions{Features: relayFeatures, Logger: discardLog}})
			loop.OnLeave(func(_ *session.Session, err error) {
				if errors.Is(err, session.ErrPanic) {
					t.Error(err)
				}
			})
			go loop.Run(t.Context())
			defer relay.Shutdown(context.Background())
			first, second, third := newRoomPeer(t, relay), newRoomPeer(t, relay), newRoomPeer(t, relay)

			sender, host := third, first
			if asHost {
				sender, host = first, second
			}
			time.Sleep(time.Minute) // so that all may vote
			sendStream(sender.session, data)
			calm()
			sender.session.Close()
			calm()
			for _, p := range []*roomPeer{first, second, third} {
				require.NotErrorIs(t, p.session.Err(), session.ErrPanic)
				for _, from := range p.senders {
					require.Equal(t, rpc.Peer(3), from)
					require.False(t, asHost)
				}
				for _, from := range p.talkers {
					require.Equal(t, sender.session.ID(), from)
				}
			}
			if asHost && second.session.Err() != nil {
				return // a host may drop whom it likes
			}
			require.True(t, host.Leads())
			if !asHost {
				require.Equal(t, first.chats, second.chats, "the follower ran just the host's calls")
				second.command.Send(protocol.MsgCommand{Value: "last"})
				calm()
				require.Equal(t, "last", second.chats[len(first.chats)-1])
			}
		})
	})
}

// Whatever a server or a relay sends, a node doesn't panic, and takes requests only from its followers.
func FuzzNode(f *testing.F) {
	addRelaySeeds(f)
	f.Fuzz(func(t *testing.T, data []byte, asRelay bool) {
		synctest.Test(t, func(t *testing.T) {
			loop := session.NewLoop()
			server := session.NewServer(loop, session.ServerOptions{Features: relayFeatures, Logger: discardLog, Login: func(context.Context, *session.Login) (session.Welcome, error) {
				w := session.Welcome{ID: 1, Join: func(s *session.Session) { sendStream(s, data) }}
				if asRelay {
					w.Fields = []dusk.Message{dusk.Notify(relayHost)}
				}
				return w, nil
			}})
			go loop.Run(t.Context())
			defer server.Shutdown(context.Background())
			p := newRoomPeer(t, server)
			calm()
			require.NotErrorIs(t, p.session.Err(), session.ErrPanic)
			require.True(t, asRelay || !p.Leads())
		})
	})
}
