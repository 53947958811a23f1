package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
)

var cheap = Cost{KiB: 8, Passes: 1}

func account(name string) Account {
	return Account{Password: NewPassword("swordfish", cheap), Character: rules.Character{Name: name, Race: "elf", HP: 5}}
}

func opened(t *testing.T, dir string) *Store {
	s, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// The file in testdata was written by the first server. It is never made again.
func TestVersion1AlwaysOpens(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	a, err := opened(t, dir).Load("ADA")
	require.NoError(t, err)
	require.Equal(t, rules.Character{
		Name: "Ada", Race: "human", X: 12, Y: 10, HP: 40, Exp: 5, Cash: 18,
		Pack: []rules.Stack{{Item: "pebble", Count: 1}, {Item: "bun", Count: 3}},
		Worn: map[dusk.Name]string{0: "stick", 6: "cap"},
		Done: []string{"volunteer"},
	}, a.Character)
	require.True(t, a.Password.Matches("swordfish"))
	require.False(t, a.Password.Matches("Swordfish"))
}

func TestPasswordsAreSaltedHashes(t *testing.T) {
	dir := t.TempDir()
	a := account("Ada")
	require.NotEqual(t, a.Password.Hash, account("Ada").Password.Hash)
	require.NoError(t, opened(t, dir).Create(a))
	file, err := os.ReadFile(filepath.Join(dir, FileName))
	require.NoError(t, err)
	require.True(t, bytes.Contains(file, a.Password.Hash))
	require.False(t, bytes.Contains(file, []byte("swordfish")))
}

func TestANameIsCreatedOnceWhateverItsCase(t *testing.T) {
	s := opened(t, t.TempDir())
	_, err := s.Load("ada")
	require.ErrorIs(t, err, ErrUnknown)

	names := []string{"ada", "Ada", "ADA", "aDa"}
	errs := make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { errs[i] = s.Create(account(name)) })
	}
	all.Wait()
	require.ElementsMatch(t, []error{nil, ErrExists, ErrExists, ErrExists}, errs)
}

func TestSavesKeepTheirOrderAndCloseFinishesThem(t *testing.T) {
	dir := t.TempDir()
	s, a := opened(t, dir), account("Ada")
	require.NoError(t, s.Create(a))
	var errs []error
	for a.Character.Cash < 500 {
		a.Character.Cash++
		s.Save(a, func(err error) { errs = append(errs, err) })
	}
	require.NoError(t, s.Close())
	require.Equal(t, make([]error, 500), errs)

	late := make(chan error)
	s.Save(a, func(err error) { late <- err })
	require.Error(t, <-late)

	got, err := opened(t, dir).Load("ada")
	require.NoError(t, err)
	require.Equal(t, a, got)
}

func TestFieldsOfALaterServerAreKept(t *testing.T) {
	m, err := dusk.Marshal(0, account("Ada"))
	require.NoError(t, err)
	var a Account
	require.NoError(t, dusk.Unmarshal(m.With(m.Get(1).With(dusk.String(77, "a pet"))), &a))

	s := opened(t, t.TempDir())
	require.NoError(t, s.Create(a))
	a, err = s.Load("ada")
	require.NoError(t, err)
	m, _ = dusk.Marshal(0, a)
	require.True(t, m.Get(1).Get(77).Equal(dusk.String(77, "a pet")))
}

func TestASecondServerIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := opened(t, dir)
	_, err := Open(dir)
	require.ErrorIs(t, err, ErrInUse)
	require.ErrorContains(t, err, dir)
	require.NoError(t, first.Create(account("Ada")))
}

// filled returns the file of a store with enough players for several pages.
func filled(t *testing.T, change func(*bolt.Tx) error) []byte {
	dir := t.TempDir()
	s := opened(t, dir)
	require.NoError(t, s.db.Update(func(tx *bolt.Tx) error {
		err := tx.Bucket(playersBucket).SetSequence(60)
		for i := range 60 {
			err = errors.Join(err, put(tx, account(fmt.Sprint("Ada", i))))
		}
		return errors.Join(err, change(tx))
	}))
	require.NoError(t, s.Close())
	file, err := os.ReadFile(filepath.Join(dir, FileName))
	require.NoError(t, err)
	return file
}

// try opens a store of these bytes, and checks that a refusal leaves them alone.
func try(t *testing.T, file []byte) (*Store, error) {
	path := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(path, file, 0o600))
	s, err := Open(filepath.Dir(path))
	if err != nil {
		require.ErrorContains(t, err, path)
		after, _ := os.ReadFile(path)
		require.True(t, bytes.Equal(file, after), "the file was changed")
	}
	return s, err
}

func TestABadStoreIsRefusedAndLeftAlone(t *testing.T) {
	good := filled(t, func(*bolt.Tx) error { return nil })
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":          {[]byte{}, ErrDamaged},
		"text":           {[]byte("dear diary"), ErrDamaged},
		"noise":          {bytes.Repeat([]byte{0xa5}, len(good)), ErrDamaged},
		"cut short":      {good[:3*page], ErrDamaged},
		"only its head":  {append(good[:2*page:2*page], make([]byte, len(good)-2*page)...), ErrDamaged},
		"a changed byte": {bytes.Replace(good, []byte("elf"), []byte("elk"), 1), ErrDamaged},
		"a lost player":  {filled(t, func(tx *bolt.Tx) error { return tx.Bucket(playersBucket).Delete(key("ada7")) }), ErrDamaged},
		"not ours":       {filled(t, func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) }), ErrDamaged},
		"a later format": {filled(t, func(tx *bolt.Tx) error {
			return tx.Bucket(metaBucket).Put(formatKey, []byte(dusk.Int(0, format+1).Wire()))
		}), ErrFormat},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := try(t, c.file)
			require.ErrorIs(t, err, c.want)
		})
	}
}

func TestADamagedPageIsNoticedOrHarmless(t *testing.T) {
	good, page := filled(t, func(*bolt.Tx) error { return nil }), os.Getpagesize()
	for start := 0; start < len(good); start += page {
		for _, skip := range []int{0, 16} { // with the page's header, and without
			for _, fill := range []byte{0, 0xff} {
				file := bytes.Clone(good)
				copy(file[start+skip:start+page], bytes.Repeat([]byte{fill}, page))
				if bytes.Equal(file, good) {
					continue
				}
				s, err := try(t, file)
				if err != nil {
					require.ErrorIs(t, err, ErrDamaged)
					continue
				}
				require.NoError(t, s.Create(account("Bob")), "byte %d", start+skip)
				for i := range 60 {
					_, err := s.Load(fmt.Sprint("ada", i))
					require.NoError(t, err, "byte %d", start+skip)
				}
				require.NoError(t, s.Close())
			}
		}
	}
}

// Each of these numbers tells bbolt how far to loop, how much to allocate or where to go next.
func TestAWrongNumberInAPageIsRefused(t *testing.T) {
	good, page := filled(t, func(*bolt.Tx) error { return nil }), os.Getpagesize()
	s, err := try(t, good)
	require.NoError(t, err)
	starts := map[string]int{} // of one page of each type
	require.NoError(t, s.db.View(func(tx *bolt.Tx) error {
		for id := range int(tx.Size()) / page {
			info, err := tx.Page(id)
			require.NoError(t, err)
			starts[info.Type] = id * page
		}
		return nil
	}))
	require.NoError(t, s.Close())

	order := binary.NativeEndian
	hugeOverflow := func(page []byte) { order.PutUint32(page[12:], 1<<31) }
	for _, c := range []struct {
		name, pageType string
		damage         func(page []byte)
	}{
		{"a leaf's overflow", "leaf", hugeOverflow},
		{"a branch's overflow", "branch", hugeOverflow},
		{"the free list's overflow", "freelist", hugeOverflow},
		{"a branch that leads to itself", "branch", func(page []byte) { copy(page[24:32], page[:8]) }},
		{"a branch with no children", "branch", func(page []byte) { order.PutUint16(page[10:], 0) }},
		{"a key far outside its page", "branch", func(page []byte) { order.PutUint32(page[16:], 1<<30) }},
		{"a branch with an empty key", "branch", func(page []byte) { order.PutUint32(page[20:], 0) }},
		{"a branch with a shortened key", "branch", func(page []byte) { order.PutUint32(page[20:], 1) }},
		{"a header page listed as free", "freelist", func(page []byte) {
			order.PutUint16(page[10:], order.Uint16(page[10:])+1)
		}},
		{"an endless free list", "freelist", func(page []byte) {
			order.PutUint16(page[10:], 0xffff)
			order.PutUint64(page[16:], 1<<36)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Contains(t, starts, c.pageType)
			file := bytes.Clone(good)
			c.damage(file[starts[c.pageType]:])
			_, err := try(t, file)
			require.ErrorIs(t, err, ErrDamaged)
			require.ErrorContains(t, err, "page ")
		})
	}
}

func TestAStoreWithLongRecordsAndManyFreePagesOpens(t *testing.T) {
	dir := t.TempDir()
	s, a := opened(t, dir), account("Ada")
	require.NoError(t, s.Create(a))
	for _, pages := range []int{700, 3} {
		a.Character.Done = slices.Repeat([]string{strings.Repeat("x", os.Getpagesize())}, pages)
		require.NoError(t, s.db.Update(func(tx *bolt.Tx) error { return put(tx, a) }))
	}
	require.NoError(t, s.Close())
	got, err := opened(t, dir).Load("ada")
	require.NoError(t, err)
	require.Equal(t, a, got)
}

// The check of pages is stricter than bbolt, so it must pass whatever saves can leave.
func TestThePagesOfAGrowingStorePassTheCheck(t *testing.T) {
	s := opened(t, t.TempDir())
	s.db.NoSync = true
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		require.NoError(t, s.db.Update(func(tx *bolt.Tx) (err error) {
			for range 1 + random.IntN(40) {
				a := account(fmt.Sprint("Ada", random.IntN(1500)))
				a.Character.Done = []string{strings.Repeat("x", random.IntN(5000))}
				err = errors.Join(err, put(tx, a))
			}
			return err
		}))
		file, err := os.ReadFile(s.db.Path())
		require.NoError(t, err)
		require.NoError(t, checkPages(file, s.db.Info().PageSize))
	}
}

func TestAFailedLockIsNotDamage(t *testing.T) {
	err := openFailure(syscall.ENOLCK) // as bbolt returns it, with no path
	require.NotErrorIs(t, err, ErrDamaged)
	require.ErrorIs(t, err, syscall.ENOLCK)
	require.ErrorContains(t, err, "can't lock it")
}

func TestAStoreNeedsNoHardLinks(t *testing.T) {
	hardLink = func(string, string) error { return errors.ErrUnsupported }
	t.Cleanup(func() { hardLink = os.Link })
	dir := t.TempDir()
	s := opened(t, dir)
	require.NoError(t, s.Create(account("Ada")))
	require.NoError(t, s.Close())

	require.NoError(t, create(filepath.Join(dir, FileName)), "a second server, which saw no store")
	_, err := opened(t, dir).Load("ada")
	require.NoError(t, err)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 1)
}
