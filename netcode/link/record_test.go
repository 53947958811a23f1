package link_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestARecordingHasThePlainMessagesOfItsTime(t *testing.T) {
	onSockets(t, func(b *bed) {
		path := filepath.Join(b.TempDir(), "game.rec")
		recorder, err := link.NewRecorder(path)
		require.NoError(b, err)
		_, err = link.NewRecorder(path)
		require.ErrorIs(b, err, os.ErrExist)

		client, server := b.pair()
		client.SetCompression(link.CompressionOn)
		server.SetCompression(link.CompressionOn)
		b.send(server, dusk.Notify(1))
		server.Record(recorder)
		b.send(client, prose)
		b.expect(server, prose)
		b.send(server, hello)
		server.Record(nil)
		b.send(server, dusk.Notify(2))
		require.NoError(b, recorder.Close())

		file, err := os.Open(path)
		require.NoError(b, err)
		defer file.Close()
		records := recording.NewReader(file, dusk.Limits{})
		for _, want := range []recording.Record{
			{From: schema.FromClient, Source: server.RemoteAddr(), Message: prose},
			{From: schema.FromServer, Source: server.LocalAddr(), Message: hello},
		} {
			got, err := records.Read()
			require.NoError(b, err)
			require.Equal(b, want.From, got.From)
			require.Equal(b, want.Source, got.Source)
			require.True(b, want.Message.Equal(got.Message))
		}
		_, err = records.Read()
		require.Equal(b, io.EOF, err)
	})
}
