package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/claim"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/lease"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

// A host is the server whose rooms a member places: a game's, or a relay.
type host interface {
	// load counts the host's rooms and their seats.
	load() int
	kinds() []string
	// reserve keeps a seat here. Its errors are those of [member.offerFor].
	reserve(context.Context, record.MsgOrder) (record.Seat, error)
}

// A member is a server's part in a cluster: its lease, its claims and its tickets.
type member struct {
	host    host
	options Options
	engine  directory.Engine
	logger  *slog.Logger
	lease   *lease.Holder
	claims  *claim.Table
	tickets *ticketDesk

	ctx      context.Context // ends when it has left the cluster
	cancel   context.CancelFunc
	url      atomic.Pointer[string] // nil until it starts
	draining atomic.Bool

	mu       sync.Mutex
	opening  map[string]int // by node: the rooms that it is being asked to open
	stopping []func()
}

func newMember(h host, class string, logger *slog.Logger, options Options) *member {
	options = options.withDefaults()
	m := &member{
		host: h, options: options, engine: directory.EngineOf(options.Directory),
		logger: cmp.Or(logger, slog.Default()), opening: make(map[string]int),
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.lease = lease.NewHolder(lease.Options{
		Engine: m.engine, Duration: options.Lease, Logger: m.logger, Status: m.status, OnTerm: func() { m.claims.Reclaim() },
	})
	m.claims = claim.NewTable(m.ctx, claim.Options{
		Engine: m.engine, Lease: m.lease, Logger: m.logger, CheckpointEvery: options.CheckpointEvery, Class: class,
	})
	m.tickets = newTicketDesk(m.lease.Node(), options.TicketLife, options.Keys)
	return m
}

func (m *member) status() record.Status {
	status := record.Status{Load: int32(m.host.load()), Kinds: m.host.kinds(), Draining: m.draining.Load()}
	if url := m.url.Load(); url != nil {
		status.Address = *url
	}
	return status
}

// start takes the first lease. The member also answers requests on the subjects of
// handlers, to each of which the node's name is added.
func (m *member) start(ctx context.Context, url string, handlers map[string]directory.Handler) error {
	if url == "" {
		return errors.New("cluster: a node needs the URL at which players reach it")
	}
	if m.options.Lease < time.Second {
		return fmt.Errorf("cluster: a lease of %v is too short: it needs at least a second", m.options.Lease)
	}
	if err := checkKeys(m.options.Keys); err != nil {
		return err
	}
	if !m.url.CompareAndSwap(nil, &url) {
		return errors.New("cluster: the node has been started before")
	}

	m.onStop(m.lease.Listen())
	m.onStop(m.engine.Subscribe(ordersSubject+m.lease.Node(), m.takeOrder))
	for subject, h := range handlers {
		m.onStop(m.engine.Subscribe(subject+m.lease.Node(), h))
	}
	if err := m.takeFirstLease(ctx); err != nil {
		m.stop()
		return fmt.Errorf("cluster: no lease: %w", err)
	}

	renewing, stopRenewing := context.WithCancel(m.ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() { m.lease.Keep(renewing) })
	m.onStop(func() {
		stopRenewing()
		keeper.Wait()
		if m.lease.InTouch() {
			m.lease.End(context.Background()) // if this fails, the lease runs out
		}
	})
	return nil
}

// takeFirstLease goes on trying through the directory's choice of a leader.
func (m *member) takeFirstLease(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for {
		err := m.lease.Renew(ctx)
		if err == nil || !sleep(ctx, m.lease.RetryInterval()) {
			return err
		}
	}
}

func (m *member) onStop(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopping = append(m.stopping, f)
}

func (m *member) startDraining() {
	m.draining.Store(true)
	m.lease.Announce()
}

// handOffRooms leaves each room's last checkpoint for another node. It doesn't wait for a
// directory that is out of reach.
func (m *member) handOffRooms(ctx context.Context) error {
	m.startDraining()
	m.claims.Stop()
	for {
		patience, cancel := context.WithTimeout(ctx, m.lease.RetryInterval())
		err := m.claims.Wait(patience)
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !m.lease.InTouch():
			return fmt.Errorf("%w, so the rooms' last checkpoints are lost", ErrUnavailable)
		}
	}
}

func (m *member) stop() {
	m.cancel()
	m.mu.Lock()
	stopping := m.stopping
	m.stopping = nil
	m.mu.Unlock()
	for _, f := range stopping {
		f()
	}
}

// sleep reports whether the time has passed, with ctx still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
