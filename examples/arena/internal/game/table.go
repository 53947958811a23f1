package game

import (
	"iter"

	"github.com/duskmsg/duskmsg/netcode/replica"
)

// A table lets the rules keep their state in replicated entities, without knowing it.
type table[T comparable] struct{ entities *replica.Table[T] }

func (t table[T]) Create(player int64, value T) int64 {
	e, err := t.entities.Create(player, value)
	if err != nil {
		return 0
	}
	return int64(e.ID())
}

func (t table[T]) Get(id int64) (value T, ok bool) {
	if e := t.entities.Get(replica.ID(id)); e != nil {
		return e.Get(), true
	}
	return value, false
}

func (t table[T]) Set(id int64, value T) {
	if e := t.entities.Get(replica.ID(id)); e != nil && e.Get() != value {
		*e.Edit() = value
	}
}

func (t table[T]) Destroy(id int64) bool {
	e := t.entities.Get(replica.ID(id))
	return e != nil && e.Destroy()
}

func (t table[T]) All() iter.Seq2[int64, T] {
	return func(yield func(int64, T) bool) {
		for e := range t.entities.All() {
			if !yield(int64(e.ID()), e.Get()) {
				return
			}
		}
	}
}
