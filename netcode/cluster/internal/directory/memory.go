package directory

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// memory is the engine for the nodes of one process.
type memory struct {
	mu          sync.Mutex
	revision    uint64
	entries     map[string]stored
	sweepAt     int
	subscribers map[string][]*subscriber // each slice is replaced, never changed
}

type stored struct {
	Entry
	written time.Time
}

func (s stored) hasExpired() bool { return time.Since(s.written) > Retention }

type subscriber struct {
	handle Handler
	shares bool
}

// NewMemory returns an empty engine that lives in this process.
func NewMemory() Engine {
	return &memory{entries: make(map[string]stored), subscribers: make(map[string][]*subscriber)}
}

func (m *memory) Get(_ context.Context, key string) (Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entry(key), nil
}

func (m *memory) entry(key string) Entry {
	if s, found := m.entries[key]; found && !s.hasExpired() {
		return s.Entry
	}
	return Entry{}
}

func (m *memory) Swap(_ context.Context, key string, revision uint64, value []byte) (uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entry(key).Revision != revision {
		return 0, ErrConflict
	}
	// Sweeping only when the map has doubled keeps its cost for each write constant.
	if len(m.entries) >= m.sweepAt {
		maps.DeleteFunc(m.entries, func(_ string, s stored) bool { return s.hasExpired() })
		m.sweepAt = max(2*len(m.entries), 64)
	}
	m.revision++
	m.entries[key] = stored{Entry: Entry{Value: slices.Clone(value), Revision: m.revision}, written: time.Now()}
	return m.revision, nil
}

func (m *memory) Publish(subject string, data []byte) error {
	for _, s := range m.receivers(subject) {
		s.handle(data, nil)
	}
	return nil
}

func (m *memory) Request(ctx context.Context, subject string, data []byte) ([]byte, error) {
	receivers := m.receivers(subject)
	if len(receivers) == 0 {
		return nil, ErrNobody
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	first := make(chan []byte, 1)
	for _, s := range receivers {
		s.handle(data, func(reply []byte) {
			select {
			case first <- reply:
			default:
			}
		})
	}
	select {
	case reply := <-first:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (m *memory) receivers(subject string) []*subscriber {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := m.subscribers[subject]
	if len(all) > 0 && all[0].shares {
		i := rand.N(len(all))
		return all[i : i+1]
	}
	return all
}

func (m *memory) Subscribe(subject string, h Handler) (stop func()) {
	return m.add(subject, &subscriber{handle: h})
}

func (m *memory) Share(subject string, h Handler) (stop func()) {
	return m.add(subject, &subscriber{handle: h, shares: true})
}

func (m *memory) add(subject string, s *subscriber) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers[subject] = append(slices.Clip(m.subscribers[subject]), s)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		rest := slices.DeleteFunc(slices.Clone(m.subscribers[subject]), func(other *subscriber) bool { return other == s })
		m.subscribers[subject] = rest
		if len(rest) == 0 {
			delete(m.subscribers, subject)
		}
	}
}

func (*memory) Close() {}
