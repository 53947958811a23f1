package session_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// A double is a message whose container the original DuskZ can't read.
type double float64

func (double) DuskName() dusk.Name { return 30 }

func (d double) AppendDusk(b []byte, name dusk.Name) ([]byte, error) {
	return dusk.Double(name, float64(d)).AppendBinary(b)
}

func TestTypedSend(t *testing.T) {
	bubble(t, "has the checks of any other", func(t *testing.T) {
		r, s := newBed(t, session.ServerOptions{Schema: protocol.Schema()}).enterRaw()
		require.ErrorIs(t, session.Send(s, double(1)), session.ErrUnsupported)
		require.ErrorIs(t, session.Send(s, protocol.MsgChat{Value: "\xff"}), dusk.ErrString)
		require.NoError(t, session.Send(s, protocol.MsgChat{Value: "hello"}))
		r.expect(chat("hello"))
	})
	bubble(t, "leaves each message in the history, as that wraps around", func(t *testing.T) {
		limits := session.HistoryLimits{Messages: 3, Bytes: 100}
		_, s := newBed(t, session.ServerOptions{Schema: protocol.Schema(), History: limits}).enterRaw()
		var want []string
		for i := range 200 {
			line := strings.Repeat(fmt.Sprint(i%10), i%22)
			require.NoError(t, session.Send(s, protocol.MsgChat{Value: line}))
			want = append(want, fmt.Sprintf("MSG_CHAT=7 string %q", line))
			if len(want) >= limits.Messages {
				require.Equal(t, want[len(want)-limits.Messages:], texts(s))
			}
		}
	})
}

func TestAHandlerMayKeepItsValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		kept := make(chan protocol.MsgInventory, 2)
		session.Handle(b.Loop, func(_ *session.Session, m protocol.MsgInventory) { kept <- m })
		r, _ := b.enterRaw()
		buns := protocol.MsgInventory{Value: []dusk.Item{{Name: "bun", Count: 2}}}
		swords := protocol.MsgInventory{Value: []dusk.Item{{Name: "sword", Count: 1}}}
		r.send(buns.Encode(), swords.Encode())
		synctest.Wait()
		require.Equal(t, buns, next(t, kept))
		require.Equal(t, swords, next(t, kept))
	})
}

func TestAllocationsOfATypedEcho(t *testing.T) {
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{Logger: quiet, Limits: session.Limits{Messages: session.Rate{Burst: 10_000}}})
	session.Handle(loop, func(s *session.Session, m protocol.MsgMove) { session.Send(s, m) })
	listener, err := link.Listen("tcp://:0", link.Options{})
	require.NoError(t, err)
	go server.Serve(listener)
	go loop.Run(t.Context())
	defer server.Shutdown(context.Background())

	// The peer is a bare socket, so that it adds nothing to the count.
	peer, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer peer.Close()
	require.NoError(t, dusk.NewWriter(peer).Write(auth("wren", password)))
	_, err = dusk.NewReader(peer).Read()
	require.NoError(t, err)

	move := []byte(protocol.MsgMove{ID: 195, Value: 'n'}.Encode().Wire())
	echo := make([]byte, len(move))
	allocations := testing.AllocsPerRun(1000, func() {
		peer.Write(move)
		io.ReadFull(peer, echo)
	})
	require.Equal(t, move, echo)
	require.Equal(t, 1.0, allocations, "only the received message itself")
}
