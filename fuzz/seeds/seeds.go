// Package seeds takes real messages out of a capture, for a fuzz.Corpus. It stands
// apart so that package fuzz needs no library for packets.
package seeds

import (
	"fmt"
	"os"
	"slices"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// perName bounds the seeds of one name, so that a flood of steps doesn't crowd out the rest.
const perName = 256

// Load returns the distinct messages that one end sent, up to 256 of each name, from any
// file that duskdump reads. A bare stream has no directions, so all of its messages count.
// It is an error if there is none. The schema, which may be nil, keeps its secrets out of errors.
func Load(path string, s *schema.Schema, from schema.Direction) ([]dusk.Message, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var byName [256][]dusk.Message
	err = capture.Read(file, capture.Options{Schema: s}, func(e capture.Event) error {
		otherEnd := from != schema.Either && e.Origin.From != schema.Either && e.Origin.From != from
		if e.Note != "" || otherEnd {
			return nil
		}
		kept := &byName[e.Message.Name()]
		if len(*kept) < perName && !slices.ContainsFunc(*kept, e.Message.Equal) {
			*kept = append(*kept, e.Message.Clone())
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	all := slices.Concat(byName[:]...)
	if len(all) == 0 {
		return nil, fmt.Errorf("%s: found no message from that end", path)
	}
	return all, nil
}
