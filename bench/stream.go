package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/duskmsg/duskmsg/dusk"
)

// duskzCaptures is recorded from the original game, and is not in this repository.
const duskzCaptures = "../../shared/duskz/captures"

// recordedMessages returns what both ends sent in each capture in dir.
func recordedMessages(dir string) (messages [][]byte, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.bin")) // fails only on a bad pattern
	for _, file := range files {
		b, err := os.ReadFile(file)
		for err == nil && len(b) > 0 {
			var m dusk.Message
			m, b, err = dusk.Cut(b)
			messages = append(messages, []byte(m.Wire()))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return messages, nil
}

// streamRace reads messages from an endless stream. No peer knows the format,
// so it stands beside parsing them one by one, and only copying them.
func streamRace(messages [][]byte) race {
	reader := dusk.NewReader(newTape(messages))
	read := func(m *dusk.Message, _ []byte) (err error) { *m, err = reader.Read(); return err }
	parse := func(m *dusk.Message, b []byte) (err error) { *m, err = dusk.Parse(b); return err }
	check := func(m *dusk.Message, i int) error { return same(m.Wire(), string(messages[i])) }
	return race{ours: reading("dusk", messages, decodes(read), check), beside: []entrant{
		reading("dusk.Parse", messages, decodes(parse), check),
		copying(copyAllocating, messages).decoder(),
	}}
}
