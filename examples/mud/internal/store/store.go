// Package store keeps players on disk, as Dusk messages in bbolt.
package store

import (
	"errors"
	"fmt"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// Errors about one player.
var (
	ErrUnknown = errors.New("store: no such player")
	ErrExists  = errors.New("store: the name is taken")
)

// A Store holds an [Account] for each name, whatever its case. It is safe to use
// from any goroutine.
type Store struct {
	db   *bolt.DB
	wake chan struct{}
	done chan struct{}

	mu     sync.Mutex
	queue  []write
	closed bool
}

type write struct {
	account Account
	done    func(error)
}

func start(db *bolt.DB) *Store {
	s := &Store{db: db, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go s.write()
	return s
}

// Load returns an account as it is on disk, or [ErrUnknown].
func (s *Store) Load(name string) (a Account, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		value := tx.Bucket(playersBucket).Get(key(name))
		if value == nil {
			return ErrUnknown
		}
		a, err = decode(key(name), value)
		return err
	})
	return a, err
}

// Create adds an account and waits for the disk. Of two with one name, one gets [ErrExists].
func (s *Store) Create(a Account) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		players := tx.Bucket(playersBucket)
		if players.Get(key(a.Character.Name)) != nil {
			return ErrExists
		}
		if _, err := players.NextSequence(); err != nil {
			return err
		}
		return put(tx, a)
	})
}

// Save replaces an account that was created. It returns at once, and calls done from
// another goroutine when the account is on disk. Saves are made in order, and all
// that wait share one transaction.
func (s *Store) Save(a Account, done func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		go done(errors.New("store: closed"))
		return
	}
	s.queue = append(s.queue, write{a, done})
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Store) write() {
	defer close(s.done)
	for range s.wake {
		s.mu.Lock()
		batch := s.queue
		s.queue = nil
		s.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		err := s.db.Update(func(tx *bolt.Tx) error {
			for _, w := range batch {
				if err := put(tx, w.account); err != nil {
					return err
				}
			}
			return nil
		})
		for _, w := range batch {
			w.done(err)
		}
	}
}

func put(tx *bolt.Tx, a Account) error {
	value, err := encode(a)
	if err != nil {
		return fmt.Errorf("store: player %q: %w", a.Character.Name, err)
	}
	return tx.Bucket(playersBucket).Put(key(a.Character.Name), value)
}

// Close finishes the saves that wait, and releases the file.
func (s *Store) Close() error {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.wake)
	}
	s.mu.Unlock()
	<-s.done
	return s.db.Close()
}
