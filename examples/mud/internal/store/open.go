package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/duskmsg/duskmsg/dusk"
)

// FileName is the store's one file in its directory.
const FileName = "players.db"

// Reasons why Open fails, for errors.Is. It has then changed nothing.
var (
	ErrInUse   = errors.New("another server is using it")
	ErrDamaged = errors.New("it is damaged, and has been left as it is")
	ErrFormat  = errors.New("another version of the server wrote it")
)

// lockWait keeps bbolt from waiting for ever on a file that another process has.
const lockWait = 500 * time.Millisecond

// Open opens the store in a directory, and makes both if they are missing.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, FileName)
	db, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrInUse
	}
	if err != nil {
		return nil, fmt.Errorf("the store %s: %w", path, err)
	}
	return start(db), nil
}

func open(path string) (*bolt.DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	if err := inspect(path); err != nil {
		return nil, err
	}
	return bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait})
}

// create makes an empty store under another name first, so that a crash can't leave half
// of one. Without hard links it can, but only before the store has any player.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), FileName+".*")
	if err != nil {
		return err
	}
	draft.Close()
	defer os.Remove(draft.Name())
	db, err := bolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		meta, err := tx.CreateBucket(metaBucket)
		if err != nil {
			return err
		}
		if _, err := tx.CreateBucket(playersBucket); err != nil {
			return err
		}
		return meta.Put(formatKey, []byte(dusk.Int(0, format).Wire()))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// Unlike a rename, neither of these replaces a store that another server has just made.
	err = hardLink(draft.Name(), path)
	if err != nil { // FAT and some shared folders have no hard links
		err = copyToNew(draft.Name(), path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// hardLink is a variable so that a test can take it away.
var hardLink = os.Link

// copyToNew copies a file to a name that must not exist yet.
func copyToNew(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	err = errors.Join(err, f.Sync(), f.Close())
	if err != nil {
		os.Remove(to)
	}
	return err
}

// inspect reads the whole store without the right to write to it.
func inspect(path string) (err error) {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return fmt.Errorf("%w: the file is empty", ErrDamaged)
	}

	// bbolt trusts its file: on a damaged one it panics, or reads beyond its mapping.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, fault)
		}
	}()
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait})
	if err != nil {
		return openFailure(err)
	}
	defer db.Close()
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := checkPages(file, db.Info().PageSize); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return db.View(func(tx *bolt.Tx) error {
		if err := inspectContent(tx); err != nil {
			return err
		}
		// Check finds keys that are out of order, and pages that nothing leads to.
		var last error
		for fault := range tx.Check() {
			last = fmt.Errorf("%w: %w", ErrDamaged, fault)
		}
		return last
	})
}

// openFailure tells the system's failures, which say nothing about the file, from damage.
func openFailure(err error) error {
	_, opening := errors.AsType[*fs.PathError](err)
	_, system := errors.AsType[syscall.Errno](err)
	switch {
	case opening, errors.Is(err, bolterrors.ErrTimeout):
		return err
	case system:
		return fmt.Errorf("the system can't lock it or map it into memory: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func inspectContent(tx *bolt.Tx) error {
	meta, players := tx.Bucket(metaBucket), tx.Bucket(playersBucket)
	if meta == nil {
		return fmt.Errorf("%w: it has no format", ErrDamaged)
	}
	m, _ := dusk.Parse(meta.Get(formatKey))
	switch found, err := m.Int(); {
	case err != nil:
		return fmt.Errorf("%w: its format: %w", ErrDamaged, err)
	case found != format:
		return fmt.Errorf("%w: its format is %d, and this one knows %d", ErrFormat, found, format)
	case players == nil:
		return fmt.Errorf("%w: it has no players", ErrDamaged)
	}
	var count uint64
	err := players.ForEach(func(name, value []byte) error {
		count++
		if _, err := decode(name, value); err != nil {
			return fmt.Errorf("%w: player %.20q: %w", ErrDamaged, name, err)
		}
		return nil
	})
	if err == nil && count != players.Sequence() {
		return fmt.Errorf("%w: it has %d of its %d players", ErrDamaged, count, players.Sequence())
	}
	return err
}
