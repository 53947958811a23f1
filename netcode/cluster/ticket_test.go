package cluster_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/session"
)

var (
	oldKey = []byte("the key of last year")
	newKey = []byte("the key of this year")
)

// requireBadTicket also checks that an honest player would try again.
func requireBadTicket(b *bed, err error) {
	b.Helper()
	refusal, ok := errors.AsType[*session.Refusal](err)
	require.True(b, ok, "%v", err)
	require.Contains(b, refusal.Reason, "ticket")
	require.Positive(b, refusal.RetryAfter)
}

func aTicketIsGoodOnce(b *bed) {
	nodes := b.start(2)
	way := b.ticketFor("ada", nodes[0], nodes[1].room("red"))
	require.Equal(b, nodes[1].url, way.Address)

	var admitted atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if b.present(way.Address, "ada", way.Ticket) == nil {
				admitted.Add(1)
			}
		})
	}
	racing.Wait()
	require.EqualValues(b, 1, admitted.Load())
	requireBadTicket(b, b.present(way.Address, "ada", way.Ticket))
}

func aTicketIsBoundAndSigned(b *bed) {
	b.options.Keys = [][]byte{oldKey}
	nodes := b.start(3)
	red := b.ticketFor("ada", nodes[0], nodes[1].room("red"))
	blue := b.ticketFor("bob", nodes[0], nodes[1].room("blue"))

	requireBadTicket(b, b.present(red.Address, "bob", red.Ticket))
	requireBadTicket(b, b.present(nodes[2].url, "ada", red.Ticket))
	forgeries := [][]byte{
		[]byte("?"), red.Ticket[:16], red.Ticket[:47], append(slices.Clone(red.Ticket), 0), slices.Concat(blue.Ticket[:16], red.Ticket[16:]),
	}
	for _, i := range []int{0, 15, 16, 47} {
		flipped := slices.Clone(red.Ticket)
		flipped[i] ^= 1
		forgeries = append(forgeries, flipped)
	}
	for _, forged := range forgeries {
		requireBadTicket(b, b.present(red.Address, "ada", forged))
	}
	require.NoError(b, b.present(red.Address, "ada", red.Ticket), "the forgeries have spoiled nothing")
}

func aTicketExpires(b *bed) {
	b.options.TicketLife = 200 * time.Millisecond
	nodes := b.start(2)
	way := b.ticketFor("ada", nodes[0], nodes[1].room("red"))
	b.until("the seat has lapsed, and the room with it", func() bool { return nodes[1].Find("red") == nil })
	requireBadTicket(b, b.present(way.Address, "ada", way.Ticket))
}

func keysAreRotated(b *bed) {
	b.options.Keys = [][]byte{oldKey}
	nodes := b.start(2)
	first := b.ticketFor("ada", nodes[0], nodes[1].room("red"))
	late := b.ticketFor("bob", nodes[0], nodes[1].room("blue"))

	require.NoError(b, nodes[1].SetKeys(oldKey, newKey))
	require.NoError(b, nodes[0].SetKeys(newKey, oldKey))
	second := b.ticketFor("cy", nodes[0], nodes[1].room("green"))
	require.NoError(b, b.present(first.Address, "ada", first.Ticket))

	require.NoError(b, nodes[1].SetKeys(newKey))
	require.NoError(b, b.present(second.Address, "cy", second.Ticket))
	requireBadTicket(b, b.present(late.Address, "bob", late.Ticket))
	require.ErrorContains(b, nodes[0].SetKeys(newKey, []byte("short")), "key 2 has 5 bytes")
}
