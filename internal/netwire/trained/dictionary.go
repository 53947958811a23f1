// Package trained is compression with a dictionary that was made from recorded traffic:
// the dictionary's file, its training, and the containers that hold a message.
// docs/wire/dictionary.md has the bytes.
package trained

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// MaxContent is the most that a dictionary holds. With a [History] it fills DEFLATE's window.
const MaxContent = 32<<10 - historySize

// A file is the magic, the start of the content's SHA-256, and the content.
const (
	magic    = "DUSKDIC1"
	hashSize = 8
	headSize = len(magic) + hashSize

	// MaxFile is the size of the largest dictionary's file.
	MaxFile = headSize + MaxContent
)

// A Dictionary is bytes that a compressed message may refer to. It never changes.
type Dictionary struct {
	content []byte
	hash    [hashSize]byte
}

// New returns the dictionary of some content, which it keeps.
func New(content []byte) *Dictionary {
	sum := sha256.Sum256(content)
	return &Dictionary{content: content, hash: [hashSize]byte(sum[:])}
}

// Parse reads a dictionary's file, and keeps no reference to it.
func Parse(file []byte) (*Dictionary, error) {
	switch {
	case !bytes.HasPrefix(file, []byte(magic)):
		return nil, errors.New("not a dictionary: those that duskdump train writes start with " + magic)
	case len(file) <= headSize:
		return nil, errors.New("the dictionary is cut short")
	case len(file) > MaxFile:
		return nil, fmt.Errorf("the dictionary is longer than the limit of %d bytes", MaxFile)
	}
	d := New(bytes.Clone(file[headSize:]))
	if !bytes.Equal(d.hash[:], file[len(magic):headSize]) {
		return nil, errors.New("the dictionary doesn't match its hash: it was cut short, or changed as if it were text")
	}
	return d, nil
}

// File returns what [Parse] reads.
func (d *Dictionary) File() []byte { return slices.Concat([]byte(magic), d.hash[:], d.content) }

// ID returns the hash in hex, by which a login names the dictionary.
func (d *Dictionary) ID() string { return hex.EncodeToString(d.hash[:]) }
