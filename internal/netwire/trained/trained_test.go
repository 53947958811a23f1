package trained_test

import (
	"compress/gzip"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
)

// traffic returns what the example MUD sent to bots after their logins: to three on
// "monday", and in another run to one on "tuesday".
func traffic(t testing.TB, day string) (all []dusk.Message) {
	file, err := os.Open("testdata/" + day + ".bin.gz")
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	for m, err := range dusk.NewReader(unzipped).All() {
		require.NoError(t, err)
		all = append(all, m)
	}
	return all
}

func train(messages []dusk.Message, size int) *trained.Dictionary {
	var trainer trained.Trainer
	for _, m := range messages {
		trainer.Add(m)
	}
	return trainer.Train(size)
}

func parse(t testing.TB, wire string) dusk.Message {
	m, err := dusk.Parse([]byte(wire))
	require.NoError(t, err)
	return m
}

func unhex(t *testing.T, text string) string {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return string(data)
}

func TestTrafficThatItWasNotTrainedOnShrinksToAQuarter(t *testing.T) {
	d := train(traffic(t, "monday"), 8192)
	var sender, receiver trained.History
	var plain, alone, chained, chains int
	for _, m := range traffic(t, "tuesday") {
		plain += len(m.Wire())
		if !trained.Suits(m) {
			alone += len(m.Wire())
			chained += len(m.Wire())
			continue
		}
		single, next := parse(t, d.Pack(m)), parse(t, sender.Pack(d, m))
		alone += len(single.Wire())
		chained += len(next.Wire())
		if next.Type() == netwire.TypeTrainedFirst {
			chains++
		}
		for _, sent := range []dusk.Message{single, next} {
			require.LessOrEqual(t, len(sent.Wire()), len(m.Wire()))
			if trained.IsContainer(sent.Type()) {
				var err error
				sent, err = receiver.Open(d, sent, dusk.Limits{})
				require.NoError(t, err)
			}
			require.Equal(t, m.Wire(), sent.Wire())
		}
	}
	require.Less(t, chained, plain/4)
	require.Less(t, chained, alone)
	require.Greater(t, chains, 1)
	require.Equal(t, 8<<10, sender.Size()+receiver.Size())
}

func TestAMessageThatWouldGrowGoesAsItIsAndIsNotRemembered(t *testing.T) {
	d := trained.New([]byte("nothing in common"))
	noise := make([]byte, 100)
	rand.NewChaCha8([32]byte{}).Read(noise)
	m := dusk.Bytes(9, noise)
	var h trained.History
	require.Equal(t, m.Wire(), d.Pack(m))
	require.Equal(t, m.Wire(), h.Pack(d, m))
	require.Zero(t, h)
}

// These are the bytes of docs/wire/dictionary.md.
func TestTheDocumentedBytes(t *testing.T) {
	d, err := trained.Parse([]byte("DUSKDIC1" + unhex(t, "33 d9 27 24 77 d7 0f 9b") + "The gate creaks open."))
	require.NoError(t, err)
	require.Equal(t, "33d9272477d70f9b", d.ID())
	var h trained.History
	for _, container := range []string{"42 07 0d 62 63 67 10 45 97 28 ce 28 2d d1 03 00", "43 07 04 c2 29 01 00"} {
		m, err := h.Open(d, parse(t, unhex(t, container)), dusk.Limits{})
		require.NoError(t, err)
		require.Equal(t, dusk.String(7, "The gate creaks shut.").Wire(), m.Wire())
	}
}

func TestBadContainers(t *testing.T) {
	d := trained.New([]byte("The gate creaks open."))
	m := dusk.String(7, "The gate creaks open.")
	good := d.Pack(m)
	var chain trained.History
	chain.Pack(d, m)
	holding := func(payload string) string { return "\x41\x07" + string(byte(len(payload))) + payload }
	stored := func(content string) string {
		return holding("\x00" + string([]byte{byte(len(content)), 0, ^byte(len(content)), 0xff}) + content + "\x00")
	}
	for want, container := range map[string]string{
		"earlier messages, which are missing":  chain.Pack(d, m),
		"named 8, and holds a message named 7": "\x41\x08" + good[2:],
		"it holds another one":                 stored(good),
		"has a final block":                    holding("\x03\x00"),
		"expands past the limit of 100 bytes":  d.Pack(dusk.Bytes(7, make([]byte, 100))),
		"flate: corrupt input":                 holding("\x07"),
		"trailing bytes":                       stored(m.Wire() + "x"),
	} {
		_, err := new(trained.History).Open(d, parse(t, container), dusk.Limits{MaxSize: 100})
		require.ErrorIs(t, err, compressed.ErrBroken, want)
		require.ErrorContains(t, err, want)
	}

	_, err := new(trained.History).Open(d, parse(t, d.Pack(dusk.Bytes(7, make([]byte, trained.MaxMessage)))), dusk.Limits{})
	require.ErrorIs(t, err, dusk.ErrTooLarge)
}

func TestWhatSuitsADictionary(t *testing.T) {
	chat := dusk.String(7, "The gate creaks open.")
	inRoom := func(field dusk.Name, m dusk.Message) dusk.Message {
		return dusk.List(netwire.MsgRoom, dusk.Int(netwire.FieldRoomVisit, 1), dusk.List(field, m))
	}
	require.True(t, trained.Suits(chat))
	require.True(t, trained.Suits(inRoom(netwire.FieldRoomCarried, chat)))
	for _, m := range []dusk.Message{
		dusk.Int(7, 1),
		dusk.Bytes(7, make([]byte, trained.MaxMessage)),
		dusk.List(netwire.FirstRelay, chat),
		inRoom(netwire.FieldRoomJoin, chat),
		inRoom(netwire.FieldRoomCarried, dusk.List(netwire.MsgUpdate, chat)),
	} {
		require.False(t, trained.Suits(m), "%v", m)
	}
}

func TestBadFiles(t *testing.T) {
	good := string(trained.New([]byte("one\ntwo\n")).File())
	for file, want := range map[string]string{
		"":                                     "not a dictionary",
		"protocol game":                        "not a dictionary",
		good[:12]:                              "cut short",
		good[:len(good)-1]:                     "doesn't match its hash",
		strings.ReplaceAll(good, "\n", "\r\n"): "doesn't match its hash",
		string(trained.New(make([]byte, trained.MaxContent+1)).File()): "longer than the limit",
	} {
		_, err := trained.Parse([]byte(file))
		require.ErrorContains(t, err, want)
	}
}

func TestTrainingKeepsWhatIsCommonAndPutsItLast(t *testing.T) {
	common := dusk.String(7, "The gate creaks open.")
	var messages []dusk.Message
	for i := range 40_000 { // more than the sample holds
		messages = append(messages, dusk.Long(9, rand.New(rand.NewPCG(1, uint64(i))).Int64()))
	}
	messages = append(messages, slices.Repeat([]dusk.Message{common}, 100)...)
	file := train(messages, 256).File()
	require.True(t, strings.HasSuffix(string(file), common.Wire()))
	require.Equal(t, 1, strings.Count(string(file), common.Wire()))
	require.LessOrEqual(t, len(file), 16+256)
	require.Equal(t, file, train(messages, 256).File())
	require.Nil(t, train([]dusk.Message{dusk.Notify(1)}, 256))
}

func TestTheLargestDictionaryIsInReachOfAFullHistory(t *testing.T) {
	first := dusk.String(7, "Only the very start of the dictionary has this sentence.")
	d := trained.New(append([]byte(first.Wire()), make([]byte, trained.MaxContent-len(first.Wire()))...))
	var sender, receiver trained.History
	for _, m := range []dusk.Message{dusk.Bytes(9, make([]byte, 5000)), first} {
		opened, err := receiver.Open(d, parse(t, sender.Pack(d, m)), dusk.Limits{})
		require.NoError(t, err)
		require.Equal(t, m.Wire(), opened.Wire())
	}
}
