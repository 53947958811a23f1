package session_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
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
