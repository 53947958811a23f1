package lease

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

const (
	duration = 15 * time.Second
	step     = 100 * time.Millisecond
)

// A node is a holder whose way to the directory has faults.
type node struct {
	*Holder
	directory.Engine
	isCut   atomic.Bool // its writes fail
	isMute  atomic.Bool // its announcements are lost
	isBlind atomic.Bool // its reads are from before anything was written
}

func (n *node) Get(ctx context.Context, key string) (directory.Entry, error) {
	if n.isBlind.Load() {
		return directory.Entry{}, nil
	}
	return n.Engine.Get(ctx, key)
}

func (n *node) Swap(ctx context.Context, key string, revision uint64, value []byte) (uint64, error) {
	if n.isCut.Load() {
		return 0, directory.ErrUnavailable
	}
	return n.Engine.Swap(ctx, key, revision, value)
}

func (n *node) Publish(subject string, data []byte) error {
	if n.isMute.Load() {
		return nil
	}
	return n.Engine.Publish(subject, data)
}

// withTwo runs a test in fake time, with two nodes that have been in touch for a while.
func withTwo(t *testing.T, test func(t *testing.T, holder, judge *node)) {
	synctest.Test(t, func(t *testing.T) {
		engine := directory.NewMemory()
		start := func() *node {
			n := &node{Engine: engine}
			n.Holder = NewHolder(Options{
				Engine: n, Duration: duration, Logger: slog.New(slog.DiscardHandler),
				Status: func() record.Status { return record.Status{} }, OnTerm: func() {},
			})
			n.Listen()
			require.NoError(t, n.Renew(t.Context()))
			go n.Keep(t.Context())
			return n
		}
		holder := start()
		judge := start()
		time.Sleep(2*duration + step)
		test(t, holder, judge)
	})
}

// untilEnded returns how long it takes the judge to end the first lease of a holder, up to a limit.
func untilEnded(t *testing.T, judge, holder *node, limit time.Duration) time.Duration {
	start := time.Now()
	for time.Since(start) < limit {
		if hasEnded, _ := judge.HasEnded(t.Context(), ID{Node: holder.Node(), Term: 1}); hasEnded {
			break
		}
		time.Sleep(step)
	}
	return time.Since(start)
}

func TestAHolderStopsCountingOnItsLeaseBeforeThatEnds(t *testing.T) {
	withTwo(t, func(t *testing.T, holder, judge *node) {
		holder.isCut.Store(true)
		require.Equal(t, 12*time.Second, untilEnded(t, judge, holder, 12*time.Second))
		require.Zero(t, holder.Term())
		require.Empty(t, judge.Peers())
		require.InDelta(t, 3*time.Second, untilEnded(t, judge, holder, time.Minute), float64(2*step))

		holder.isCut.Store(false)
		time.Sleep(time.Second)
		require.EqualValues(t, 2, holder.Term())
		require.Len(t, judge.Peers(), 1)
	})
}

func TestAnOutageEndsNoLease(t *testing.T) {
	withTwo(t, func(t *testing.T, holder, judge *node) {
		holder.isCut.Store(true)
		judge.isCut.Store(true)
		time.Sleep(10 * time.Minute)
		judge.isCut.Store(false)
		require.Equal(t, 14*time.Second, untilEnded(t, judge, holder, 14*time.Second))
		holder.isCut.Store(false)
		require.Equal(t, time.Minute, untilEnded(t, judge, holder, time.Minute))
		require.EqualValues(t, 1, holder.Term())
	})
}

func TestALeaseThatIsRenewedNeverEnds(t *testing.T) {
	withTwo(t, func(t *testing.T, holder, judge *node) {
		holder.isMute.Store(true)
		require.Equal(t, time.Minute, untilEnded(t, judge, holder, time.Minute))
		judge.isBlind.Store(true)
		require.Equal(t, time.Minute, untilEnded(t, judge, holder, time.Minute))
		require.EqualValues(t, 1, holder.Term())
	})
}

func TestALeaseThatTheDirectoryLacksHasEnded(t *testing.T) {
	withTwo(t, func(t *testing.T, _, judge *node) {
		hasEnded, err := judge.HasEnded(t.Context(), ID{Node: "long gone", Term: 1})
		require.NoError(t, err)
		require.True(t, hasEnded)
	})
}
