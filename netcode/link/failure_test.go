package link_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
)

// sendUntilRefused returns once a write has failed.
func (b *bed) sendUntilRefused(l *link.Link) {
	for l.Send(hello) == nil {
		require.NoError(b, b.ctx.Err())
		l.Flush(b.ctx)
	}
}

func TestAnAbortThatAWriteMeetsFirstIsNoOrderlyEnd(t *testing.T) {
	onSockets(t, func(b *bed) {
		client, server := b.pair()
		client.Abort(nil)
		<-client.Done()
		b.sendUntilRefused(server)
		require.NotErrorIs(b, b.end(server), io.EOF)
	})
}

func TestAnAbortDuringAWriteIsNoOrderlyEnd(t *testing.T) {
	large := noise(1, 900<<10)
	onSockets(t, func(b *bed) {
		listener := b.listen()
		for range 10 {
			client, server := b.connect(listener)
			b.send(server, hello, large)
			b.expect(client, hello)
			go client.Abort(nil)
			require.NotErrorIs(b, b.end(server), io.EOF)
		}
	})
}

func TestACloseThatAWriteMeetsFirstIsAnOrderlyEnd(t *testing.T) {
	onSockets(t, func(b *bed) {
		client, server := b.pair()
		b.send(client, hello)
		require.NoError(b, client.Close())
		b.sendUntilRefused(server)
		b.expect(server, hello)
		require.Equal(b, io.EOF, b.end(server))
	})
}

func TestAPeerThatPausesItsReadingStays(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		client, server := b.pair()
		large := noise(1, 900<<10)
		b.send(server, large, large)
		time.Sleep(2 * time.Minute)
		b.expect(client, large, large)
	})
}
