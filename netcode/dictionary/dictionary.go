// Package dictionary loads what "duskdump train" has made of a game's traffic.
//
// Most of a game's messages are too short to compress alone, but much like those of any
// other day. Give the same Dictionary to a server and its clients, in the options of package
// session, and they send a message as references into it and into the messages just before.
package dictionary

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/netwire/trained"
)

// A Dictionary comes from [Parse]. It never changes, and any number of sessions can share one.
type Dictionary trained.Dictionary

// Parse reads the content of a dictionary's file, and keeps no reference to it.
func Parse(file []byte) (*Dictionary, error) {
	d, err := trained.Parse(file)
	return (*Dictionary)(d), err
}

// MustParse is [Parse] for a file that is embedded in the program. It panics on an error.
func MustParse(file []byte) *Dictionary {
	d, err := Parse(file)
	if err != nil {
		panic(fmt.Errorf("dictionary: %w", err))
	}
	return d
}

// ID returns the hash by which a login names d: 16 hex digits.
func (d *Dictionary) ID() string { return (*trained.Dictionary)(d).ID() }
