package link

import (
	"container/list"
	"fmt"
	"sync"
)

// freeAllowance is what a link may hold outside the budget, so that a shortage
// never touches the peers who send small messages.
const freeAllowance = 4 << 10

// A budget bounds the unfinished messages of many links. When it runs out it
// drops the oldest holders, and not the link that asked: or else peers who start
// a message and stop could keep everyone else from sending a large one.
type budget struct {
	limit int64

	mu      sync.Mutex
	used    int64
	holders list.List // of *holding, oldest first
	places  map[*Link]*list.Element
}

type holding struct {
	link *Link
	size int
}

// charge notes that what l holds has gone from one size to another.
func (b *budget) charge(l *Link, from, to int) {
	if from <= freeAllowance && to <= freeAllowance {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	place := b.places[l]
	if to <= freeAllowance || l.Err() != nil {
		if place != nil {
			b.remove(place)
		}
		return
	}
	if place == nil {
		if b.places == nil {
			b.places = map[*Link]*list.Element{}
		}
		place = b.holders.PushBack(&holding{link: l})
		b.places[l] = place
	}
	h := place.Value.(*holding)
	b.used += int64(to - h.size)
	h.size = to
	for b.used > b.limit {
		oldest := b.remove(b.holders.Front())
		oldest.link.Abort(fmt.Errorf("%w: this link held %d of the %d that all may", ErrOverBudget, oldest.size, b.limit))
	}
}

func (b *budget) remove(place *list.Element) *holding {
	h := b.holders.Remove(place).(*holding)
	delete(b.places, h.link)
	b.used -= int64(h.size)
	return h
}
