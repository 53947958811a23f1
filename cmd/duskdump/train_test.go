package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/protocol"
)

var creak = dusk.String(protocol.MSG_CHAT, "The old gate creaks open.")

func TestNoSecretEntersADictionary(t *testing.T) {
	game := file(t, "game.dusk", `protocol game; import session
		list Account { name = 0 string; pin = 1 optional string secret }
		message chat = 7 string; message account = 30 Account`)
	account := dusk.List(30, dusk.String(0, "ada"), dusk.String(1, password))
	stream := creak.Wire()
	for _, m := range []dusk.Message{
		login,
		account,
		dusk.String(30, password), // in the wrong container
		dusk.List(netwire.MsgRoom, dusk.Int(netwire.FieldRoomVisit, 1), dusk.List(netwire.FieldRoomCarried, account)),
		dusk.List(netwire.MsgRoom, dusk.List(netwire.FieldRoomJoin, dusk.String(3, password))),
		dusk.List(netwire.FirstRelay, account),
	} {
		stream += strings.Repeat(m.Wire(), 10)
	}
	want := string(trained.New([]byte(creak.Wire())).File())
	require.Equal(t, outcome{0, want, ""}, duskdump(stream, "train", "--schema", game))

	unaware := duskdump(stream, "train")
	require.Contains(t, unaware.stderr, "any secret in those may be in the dictionary")
	require.Equal(t, want, output(t, login.Wire()+creak.Wire(), "train", "--schema", "none"))
}

func TestTrainWarnsOfWhatItsSchemaDoesNotCover(t *testing.T) {
	for name, m := range map[string]dusk.Message{
		"another game's message": dusk.List(protocol.MSG_CHAT, dusk.String(1, password)),
		"an unknown field":       dusk.List(protocol.MSG_INFO_PLAYER, dusk.String(200, password)),
		"in a room's envelope": dusk.List(netwire.MsgRoom, dusk.Int(netwire.FieldRoomVisit, 1),
			dusk.List(netwire.FieldRoomCarried, dusk.String(200, password))),
	} {
		require.Contains(t, duskdump(m.Wire(), "train").stderr, "any secret in those may be in the dictionary", name)
	}
}

func TestTrainAndDictionaryRefusals(t *testing.T) {
	for want, o := range map[string]outcome{
		"found no message to train on": duskdump(login.Wire(), "train"),
		"sample.bin: not a dictionary": duskdump("", "--dictionary", sampleBin),
	} {
		require.Equal(t, 1, o.code)
		require.Empty(t, o.stdout)
		require.Contains(t, o.stderr, want)
	}
	require.Equal(t, 2, duskdump(creak.Wire(), "train", "--size", "100000").code)
}

func TestDumpsOfWhatADictionaryCompressed(t *testing.T) {
	path := file(t, "game.dict", output(t, creak.Wire(), "train"))
	d, err := trained.Parse([]byte(content(t, path)))
	require.NoError(t, err)
	var chain trained.History
	stream := login.With(dusk.String(netwire.FieldAuthDictionary, d.ID())).Wire() + chain.Pack(d, creak) + chain.Pack(d, creak)

	for _, format := range allFormats {
		opened := duskdump(stream, "--dictionary", path, "--format", format)
		require.Equal(t, outcome{0, opened.stdout, ""}, opened)
		require.Equal(t, 2, strings.Count(opened.stdout, "The old gate creaks open."), format)

		closed := duskdump(stream, "--format", format)
		require.Equal(t, 1, closed.code)
		require.Contains(t, closed.stderr, "stay closed without it; give it with --dictionary")
	}
	require.Contains(t, duskdump(stream).stdout, "FIELD_AUTH_DICTIONARY=20 string")
	require.Contains(t, duskdump(stream).stdout, "66 <hidden>\n  # compressed with a dictionary\n")
	require.Equal(t, stream, output(t, output(t, stream, "--reveal", "--dictionary", path), "encode"))
}

type saved struct {
	Total      int `json:"total_bytes"`
	Compressed int `json:"compressed_bytes"`
}

func savedBy(t *testing.T, stdin string, args ...string) (s saved) {
	report := output(t, stdin, append([]string{"stats", "--format", "json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(report), &s))
	return s
}

func TestStatsSayWhatADictionaryWouldSave(t *testing.T) {
	path := file(t, "game.dict", output(t, creak.Wire(), "train"))
	d, err := trained.Parse([]byte(content(t, path)))
	require.NoError(t, err)
	var chain trained.History
	plain := login.Wire() + creak.Wire() + creak.Wire()
	sent := login.Wire() + chain.Pack(d, creak) + chain.Pack(d, creak)

	for _, by := range []string{"message", "field"} {
		require.Equal(t, saved{len(plain), len(sent)}, savedBy(t, plain, "--by", by, "--dictionary", path))
		require.Contains(t, output(t, plain, "stats", "--by", by, "--dictionary", path), "\nWith the dictionary, ")
	}
	require.Zero(t, savedBy(t, plain))
}

func TestADictionaryFromOneDuskZCaptureShrinksAnother(t *testing.T) {
	fight, walk := duskztest.Path(t, "captures/ipv6.pcap"), duskztest.Path(t, "captures/newplayer.pcap")
	for _, c := range []struct {
		trainOn, measure string
		percent          int
	}{{fight, walk, 17}, {walk, fight, 31}} {
		path := file(t, "duskz.dict", output(t, "", "train", c.trainOn))
		require.NotContains(t, content(t, path), "thistle42")
		s := savedBy(t, "", "--dictionary", path, "--from", "server", c.measure)
		require.Less(t, 100*s.Compressed, c.percent*s.Total)
	}
}
