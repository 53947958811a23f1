package store

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"

	"golang.org/x/crypto/argon2"
)

// A Cost is how hard argon2id works. Zero means 19 MiB and 2 passes.
type Cost struct {
	KiB    int32 `dusk:"0"`
	Passes int32 `dusk:"1"`
}

// A Password is an argon2id hash. It keeps its own cost, so the default can rise.
type Password struct {
	Cost
	Salt []byte `dusk:"2"`
	Hash []byte `dusk:"3"`
}

const hashSize = 32

// NewPassword hashes a password. Like Matches, it is far too slow for the game's loop.
func NewPassword(text string, cost Cost) Password {
	if cost == (Cost{}) {
		cost = Cost{KiB: 19 << 10, Passes: 2}
	}
	p := Password{Cost: cost, Salt: make([]byte, 16)}
	rand.Read(p.Salt)
	p.Hash = p.hash(text)
	return p
}

// Matches reports whether text is the password.
func (p Password) Matches(text string) bool {
	return subtle.ConstantTimeCompare(p.hash(text), p.Hash) == 1
}

func (p Password) hash(text string) []byte {
	return argon2.IDKey([]byte(text), p.Salt, uint32(p.Passes), uint32(p.KiB), 1, hashSize)
}

// check refuses a hash from the disk that would make argon2 panic, or run for ever.
func (p Password) check() error {
	if p.Passes < 1 || p.Passes > 64 || p.KiB < 1 || p.KiB > 1<<20 || len(p.Hash) != hashSize {
		return errors.New("the password's hash is not one of argon2id")
	}
	return nil
}
