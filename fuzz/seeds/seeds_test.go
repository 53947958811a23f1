package seeds_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/fuzz/seeds"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const capturePath = "../../docs/sample.pcap"

// The capture has the command "say hello", which leads to a "say" with nothing to say.
func Example() {
	options := fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient}
	messages, err := seeds.Load(capturePath, options.Schema, options.From)
	if err != nil {
		log.Fatal(err)
	}
	options.Corpus = &fuzz.Corpus{Seeds: messages, Words: strings.Fields("buy sell cap")}

	g := fuzz.New(1, options)
	for range 1000 {
		if text, _ := g.Message().Text(); text == "say" {
			fmt.Println("found")
			break
		}
	}
	// Output: found
}

func TestOnlyOneEndIsTaken(t *testing.T) {
	messages, err := seeds.Load(capturePath, nil, schema.FromClient)
	require.NoError(t, err)
	for _, m := range messages {
		require.Contains(t, []dusk.Name{protocol.MSG_AUTH, protocol.MSG_COMMAND}, m.Name())
	}
}

func TestAFloodDoesNotCrowdOutTheRest(t *testing.T) {
	var stream strings.Builder
	for i := range int32(2000) {
		stream.WriteString(dusk.Int(5, i).Wire() + dusk.Notify(6).Wire())
	}
	path := filepath.Join(t.TempDir(), "flood.bin")
	require.NoError(t, os.WriteFile(path, []byte(stream.String()), 0o600))
	messages, err := seeds.Load(path, nil, schema.FromClient)
	require.NoError(t, err)
	require.Len(t, messages, 256+1)

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err = seeds.Load(path, nil, schema.FromClient)
	require.ErrorContains(t, err, "flood.bin: found no message")
}
