package dump_test

import (
	"io"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// lookalikes gives the same names other meanings in each list and direction.
const lookalikes = `protocol lookalikes version 1
enum Mood {
  calm  = 0
  cross = 1
}
list Account {
  pin  = 0 int secret
  mood = 1 Mood
}
list Score {
  points  = 0 int range 0 9
  account = 1 Account
}
message login = 1 Account from client
message login = 1 Score from server
message best = 2 Score
`

// requireSameAsFresh holds one Printer, whose cache fills, against a new one for
// each message, which has none. It returns the output.
func requireSameAsFresh(t *testing.T, options dump.Options, messages []dusk.Message, origins ...dump.Origin) string {
	var got, want strings.Builder
	p := dump.NewPrinter(&got, options)
	for _, m := range messages {
		for _, origin := range origins {
			require.NoError(t, p.Print(m, origin))
			require.NoError(t, dump.NewPrinter(&want, options).Print(m, origin))
		}
	}
	require.Equal(t, want.String(), got.String())
	return got.String()
}

var everyDirection = []dump.Origin{{From: schema.FromServer}, {From: schema.FromClient}, {}}

func TestCacheTellsListsDirectionsAndContainersApart(t *testing.T) {
	s, err := schema.Parse("lookalikes.dusk", []byte(lookalikes))
	require.NoError(t, err)
	fields := []dusk.Message{
		dusk.Int(0, 5), dusk.Int(0, -4321), dusk.Int(0, 5).For(7), dusk.Int(0, 5).For(8), dusk.Byte(0, 'n'), dusk.String(0, "x"), dusk.Notify(0),
		dusk.Int(1, 0), dusk.Int(1, 1), dusk.List(1, dusk.Int(0, 6), dusk.Int(1, 1)), dusk.List(0, dusk.Int(0, 6)),
	}
	messages := slices.Concat(fields, []dusk.Message{dusk.List(1, fields...), dusk.List(2, fields...), dusk.List(2, fields...).For(9)})
	for _, format := range allFormats {
		for _, options := range []dump.Options{{}, {Color: true}, {Reveal: true, Symbols: true}} {
			options.Format = format
			options.Schema = s
			requireSameAsFresh(t, options, slices.Repeat(messages, 2), everyDirection...)
			options.Schema = protocol.Schema()
			requireSameAsFresh(t, options, slices.Repeat(gallery, 2), everyDirection...)
		}
	}
}

func TestCacheDoesNotVouchForACompressedMessage(t *testing.T) {
	padding := dusk.String(99, strings.Repeat("a", 500))
	harmless := compress(t, dusk.List(protocol.MSG_AUTH, padding))
	secret := compress(t, dusk.List(protocol.MSG_AUTH, padding, dusk.String(protocol.FIELD_AUTH_PASS, password)))
	options := dump.Options{Format: dump.JSON, Schema: protocol.Schema()}
	text := requireSameAsFresh(t, options, []dusk.Message{harmless, harmless, secret, harmless}, dump.Origin{})
	require.Equal(t, 1, strings.Count(text, `"hidden"`))
}

func TestCacheTellsOriginsApart(t *testing.T) {
	origin := dump.Origin{}
	origins := []dump.Origin{origin, origin}
	for _, change := range []func(){
		func() { origin.From = schema.FromClient },
		func() { origin.Time = time.Unix(1e9, 0).UTC() },
		func() { origin.Time = origin.Time.In(time.FixedZone("east", 3600)) },
		func() { origin.Conn = 2 },
		func() { origin.Source = netip.MustParseAddrPort("127.0.0.1:1") },
		func() { origin.Destination = netip.MustParseAddrPort("127.0.0.1:2") },
		func() { origin.Offset = 16 },
	} {
		change()
		origins = append(origins, origin, origin)
	}
	for _, format := range allFormats {
		requireSameAsFresh(t, dump.Options{Format: format}, gallery[:2], origins...)
	}
}

// novel returns a message whose innermost list is in a place of its own.
func novel(i int) dusk.Message {
	return dusk.List(dusk.Name(100+i>>16), dusk.List(dusk.Name(i>>8), dusk.List(dusk.Name(i), dusk.Int(0, 1))))
}

func TestAFullCacheStillNamesAndHides(t *testing.T) {
	messages := []dusk.Message{loginWith(dusk.Notify(99)), loginWith(dusk.Notify(99))} // cached in part
	for i := range 2000 {
		messages = append(messages, novel(i))
	}
	for _, format := range allFormats {
		options := dump.Options{Format: format, Schema: protocol.Schema()}
		requireNoPassword(t, requireSameAsFresh(t, options, slices.Concat(messages, gallery, gallery), dump.Origin{}))
	}
}

func TestCacheIsBounded(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := liveBytes()
	p := dump.NewPrinter(io.Discard, dump.Options{})
	for i := range 50_000 {
		require.NoError(t, p.Print(novel(i), dump.Origin{}))
	}
	require.Less(t, liveBytes()-before, int64(3<<20))
	runtime.KeepAlive(p)
}

func TestOneMessageSetsUpNoCache(t *testing.T) {
	options := dump.Options{Schema: protocol.Schema()}
	m := dusk.String(protocol.MSG_CHAT, "hello")
	require.LessOrEqual(t, testing.AllocsPerRun(10, func() { dump.String(m, options) }), 2.0, "the Printer and the text")
}
