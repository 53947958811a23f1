package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
)

// format is the version of all that this file lays out. A new field needs no new
// version: an older server keeps it unread.
const format = 1

// The file has two buckets. One holds the format, as a Dusk int. The other holds an
// Account under each name, in lower case, and its sequence number counts them.
var (
	metaBucket    = []byte("meta")
	formatKey     = []byte("format")
	playersBucket = []byte("players")
)

// An Account is all that is kept of a player.
type Account struct {
	Password  Password        `dusk:"0"`
	Character rules.Character `dusk:"1"`
	Unknown   dusk.Unknown    `dusk:"unknown"`
}

func key(name string) []byte { return []byte(strings.ToLower(name)) }

// A value is a Dusk message and its CRC-32, since bbolt doesn't notice a changed byte in one.
func encode(a Account) ([]byte, error) {
	m, err := dusk.Marshal(0, a)
	if err != nil {
		return nil, err
	}
	value := []byte(m.Wire())
	return binary.BigEndian.AppendUint32(value, crc32.ChecksumIEEE(value)), nil
}

func decode(name, value []byte) (a Account, err error) {
	end := len(value) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(value[end:]) != crc32.ChecksumIEEE(value[:end]) {
		return a, errors.New("the checksum is wrong")
	}
	m, _ := dusk.Parse(value[:end]) // an error travels in m
	if err := dusk.Unmarshal(m, &a); err != nil {
		return a, err
	}
	if string(key(a.Character.Name)) != string(name) {
		return a, errors.New("the record is another player's")
	}
	return a, a.Password.check()
}
