package capture_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
)

var gates = trained.New([]byte("The old gate of the tower creaks open."))

func withDictionary(d *trained.Dictionary) capture.Options {
	options := duskz
	options.Dictionary = (*dictionary.Dictionary)(d)
	return options
}

func creak(i int) dusk.Message {
	return chat(fmt.Sprintf("The old gate of the tower creaks open for visitor %d.%s", i, strings.Repeat(" Creak.", 20+i%7)))
}

// creaking films a login, and then each of count compressed messages in a segment of its own.
func creaking(count int) *call {
	named := dusk.String(netwire.FieldAuthDictionary, gates.ID())
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(client, 999, login("ada").With(named))
	c.say(server, 999, welcome(1).With(named))
	var chain trained.History
	for i := range count {
		c.write(server, []byte(chain.Pack(gates, creak(i))))
		c.expect(server, creak(i))
	}
	return c
}

func TestADictionaryOpensItsMessages(t *testing.T) {
	r := creaking(400).requireAll(t, withDictionary(gates))
	require.Empty(t, r.notes)
	last := r.events[len(r.events)-1]
	require.Equal(t, netwire.TypeTrainedNext, last.Compressed.Type())
	require.Equal(t, len(last.Compressed.Wire()), last.Size)
}

func TestAMissingOrWrongDictionaryIsSaidOnce(t *testing.T) {
	other := trained.New([]byte("The new door of the cellar swings shut."))
	for d, want := range map[*trained.Dictionary]string{
		nil:   fmt.Sprintf("dictionary %q, and stay closed without it", gates.ID()),
		other: fmt.Sprintf("dictionary %q, and the one given is %q", gates.ID(), other.ID()),
	} {
		r := read(creaking(5).pcap(t), withDictionary(d))
		require.True(t, r.loss)
		require.Contains(t, r.notes, want)
		require.Equal(t, 1, strings.Count(r.notes, "\n"))
		require.Equal(t, netwire.TypeTrainedFirst, r.events[2].Message.Type())
	}
}

func TestAfterMissedMessagesNoneIsMisreadAndTheNextChainOpens(t *testing.T) {
	const count, firstCreak = 400, 5 // its segment
	for name, from := range map[string]int{"a gap": firstCreak + 10, "a late start": 0} {
		t.Run(name, func(t *testing.T) {
			c := creaking(count)
			c.segments = slices.Delete(c.segments, from, firstCreak+11)
			r := read(c.pcap(t), withDictionary(gates))
			require.Equal(t, 1, strings.Count(r.notes, "until the sender starts afresh"), r.notes)
			require.Equal(t, from == 0, strings.Contains(r.notes, "no login names the dictionary"))

			opened := 0
			for _, e := range r.events {
				if e.Compressed.Err() == nil {
					i := int(e.Origin.Time.Sub(opening).Milliseconds()) - firstCreak
					require.Equal(t, creak(i).Wire(), e.Message.Wire())
					opened++
				}
			}
			require.Greater(t, opened, count/2)
		})
	}
}
