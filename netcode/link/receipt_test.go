package link_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func TestAReceiptHasExactlyWhatWasReceived(t *testing.T) {
	simulated(t, sim.Conditions{}, func(b *bed) {
		client, server := b.pair()
		marks := make([]link.Mark, 60)
		for i := range marks {
			// Between the marked ones go others, which a byte stream counts and QUIC doesn't.
			require.NoError(b, client.SendWith(dusk.Notify(5), link.Delivery{Mode: link.Unreliable}))
			delivery := link.Delivery{Channel: uint8(i % 2), Priority: link.Priority(i%3 - 1)}
			var err error
			marks[i], err = client.SendMarked(link.Prepare(dusk.Int(4, int32(i)), delivery))
			require.NoError(b, err)
		}

		received := map[int]bool{}
		check := func() {
			receipt := server.Receipt()
			for i, mark := range marks {
				require.Equal(b, received[i], receipt.Has(mark), "message %d", i)
			}
			require.False(b, receipt.Has(link.Mark{}))
		}
		for len(received) < 50 {
			if i, err := b.receive(server).Int(); err == nil {
				received[int(i)] = true
			}
			check()
		}
		server.Abort(nil)
		<-server.Done()
		check()
	})
}
