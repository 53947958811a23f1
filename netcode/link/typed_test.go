package link_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

// An encoder is a hand-written type of message 7, which appends what it likes.
type encoder func(b []byte) []byte

func (encoder) DuskName() dusk.Name                                { return 7 }
func (e encoder) AppendDusk(b []byte, _ dusk.Name) ([]byte, error) { return e(b), nil }

func TestTypedValuesArriveAndAreRecordedAsTheirMessages(t *testing.T) {
	var values []protocol.MsgChat
	for i, size := range []int{0, 5, 600, 16<<10 - 4, 16<<10 - 3, 60_000, 50_000, 1} {
		values = append(values, protocol.MsgChat{Value: strings.Repeat(string(rune('a'+i)), size)})
	}
	onSockets(t, func(b *bed) {
		path := filepath.Join(b.TempDir(), "game.rec")
		recorder, err := link.NewRecorder(path)
		require.NoError(b, err)
		client, server := b.pair()
		client.Record(recorder)
		server.SetCompression(link.CompressionAccept)
		compressions := []link.Compression{link.CompressionOff, link.CompressionOn}
		for _, compression := range compressions {
			client.SetCompression(compression)
			for _, v := range values {
				require.NoError(b, link.Send(client, v))
			}
		}
		require.NoError(b, recorder.Close())

		file, err := os.Open(path)
		require.NoError(b, err)
		defer file.Close()
		records := recording.NewReader(file, dusk.Limits{})
		for range compressions {
			for _, v := range values {
				b.expect(server, v.Encode())
				record, err := records.Read()
				require.NoError(b, err)
				require.True(b, v.Encode().Equal(record.Message))
			}
		}
		require.Equal(b, server.Stats().Received.ByName, client.Stats().Sent.ByName)
	})
}

func TestAValueThatCannotBeSentLeavesTheLinkUsable(t *testing.T) {
	client, server := link.Pipe(link.Options{Limits: dusk.Limits{MaxSize: 100}})
	defer client.Abort(nil)
	defer server.Abort(nil)
	require.ErrorIs(t, link.Send(client, protocol.MsgChat{Value: "\xff"}), dusk.ErrString)
	require.ErrorIs(t, link.Send(client, protocol.MsgChat{Value: strings.Repeat("x", 97)}), dusk.ErrTooLarge)
	require.ErrorIs(t, link.Send(client, encoder(func(b []byte) []byte { return append(b, 3, 7, 0) })), io.ErrUnexpectedEOF)
	require.Panics(t, func() { link.Send(client, encoder(func([]byte) []byte { panic("a bug") })) })

	require.NoError(t, link.Send(client, protocol.MsgChat{Value: "hello"}))
	m, err := server.Receive(t.Context())
	require.NoError(t, err)
	require.Equal(t, protocol.MsgChat{Value: "hello"}.Encode().Wire(), m.Wire())
}
