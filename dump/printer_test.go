package dump_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var allFormats = map[string]dump.Format{"text": dump.Text, "classic": dump.Classic, "json": dump.JSON, "hex": dump.Hex}

const password = "hunter22"

func loginWith(secret dusk.Message) dusk.Message {
	return dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"), secret, dusk.String(protocol.FIELD_AUTH_CLIENT, "after"))
}

var login = loginWith(dusk.String(protocol.FIELD_AUTH_PASS, password))

// gallery has every container, and every way of fitting the DuskZ protocol or not.
var gallery = []dusk.Message{
	login,
	dusk.List(protocol.MSG_AUTH, dusk.Int(protocol.FIELD_AUTH_RESULT, protocol.AUTH_LOGIN_FAILED).For(-1)),
	dusk.Byte(protocol.MSG_MOVE, 'n').For(195),
	dusk.Int(protocol.MSG_CHAT, 5),
	dusk.List(protocol.MSG_INFO_PLAYER, dusk.Short(protocol.FIELD_INFO_HP, 40), dusk.Long(protocol.FIELD_INFO_MP, 1<<40), dusk.Notify(99)),
	dusk.List(protocol.MSG_EQUIPMENT, dusk.String(protocol.WEAR_SLOT_SKULL, "cap")),
	dusk.Map(protocol.MSG_UPDATE_MAP, dusk.TileMap{X: 4, Y: -5, Width: 3, Height: 2, Layers: 2, Tiles: []int16{1, 20, 300, -4, 5, 6, 0, 0, 7, 0, 0, 0}}),
	dusk.EntityUpdate(protocol.MSG_ADD_ENTITY, dusk.Entity{ID: 7, ID2: new(int64(8)), Name: "rat", Kind: 2, X: 1, Y: 2, Image: 30, Step: -1}),
	dusk.Transaction(protocol.MSG_INVENTORY, dusk.Item{Name: "cap", Count: 1, Cost: 15, Units: "gp"}),
	dusk.List(200,
		dusk.Strings(0, "a", "b"), dusk.Strings(1), dusk.Strings(2, slices.Repeat([]string{"a rather long string of text"}, 3)...),
		dusk.Float(3, 0.0078125), dusk.Float(4, math.Float32frombits(0xFFC00001)), dusk.Double(5, math.Copysign(0, -1)).For(1), dusk.Double(6, 9.9999995),
		dusk.Bytes(7, nil), dusk.Bytes(8, []byte("more than sixteen bytes")), dusk.Custom(9, 128, []byte{0xAB}).For(2),
		dusk.List(10), dusk.List(11, dusk.Notify(0).For(3)).For(4), dusk.Transaction(12),
		dusk.Map(13, dusk.TileMap{Height: 9, Layers: 1}), dusk.String(14, "café 😀"),
	),
}

func printAll(t *testing.T, options dump.Options, messages ...dusk.Message) string {
	var out strings.Builder
	p, offset := dump.NewPrinter(&out, options), int64(0)
	for _, m := range messages {
		require.NoError(t, p.Print(m, dump.Origin{Offset: offset}))
		offset += int64(len(m.Wire()))
	}
	return out.String()
}

func TestGallery(t *testing.T) {
	for name, format := range allFormats {
		golden.Require(t, "testdata/gallery."+name+".txt", printAll(t, dump.Options{Format: format, Schema: protocol.Schema()}, gallery...))
	}
	for _, m := range gallery {
		readsBack(t, m)
	}
}

func TestSchemaExplainsValues(t *testing.T) {
	golden.Require(t, "testdata/kitchen.txt", printAll(t, dump.Options{Schema: kitchen.Schema()},
		dusk.List(kitchen.MSG_SCALARS, dusk.Byte(0, 1), dusk.Long(8, -1), dusk.Long(14, 1e18), dusk.Long(15, 1.5e9), dusk.Byte(16, 7), dusk.Byte(16, 9)),
		dusk.List(kitchen.MSG_COLLECTIONS, dusk.Bytes(1, []byte{0, 0, 0, 1, 255, 255, 255, 254}), dusk.Bytes(4, []byte{7, 0}), dusk.Bytes(2, []byte{1})),
		dusk.List(kitchen.MSG_BOUNDED, dusk.Short(0, 100)),
		kitchen.MsgPose{ID: 3, Value: kitchen.Pose{X: 1.5, Y: -2.25, Yaw: 90, Crouch: true}}.Encode(),
		kitchen.MsgBits{Text: "\x1b[2J\n", Rank: kitchen.RANK_CHEF}.Encode(),
		dusk.Custom(kitchen.MSG_BITS, kitchen.TypeBits, []byte{1, 0x80}),
		kitchen.MsgVault{Safes: []kitchen.Safe{{Owner: "ada", Code: password, Pin: new(int32(1234))}}}.Encode(),
	))
}

func TestColorAddsOnlyColor(t *testing.T) {
	codes := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for name, format := range allFormats {
		options := dump.Options{Format: format, Schema: protocol.Schema()}
		plain := printAll(t, options, gallery...)
		options.Color = true
		colored := printAll(t, options, gallery...)
		require.Equal(t, plain, codes.ReplaceAllString(colored, ""), name)
		require.Equal(t, format == dump.Text || format == dump.Hex, colored != plain, name)
	}
}

func TestSecretsAreHiddenInAnyContainer(t *testing.T) {
	const name = protocol.FIELD_AUTH_PASS
	for _, secret := range []dusk.Message{
		dusk.String(name, password), dusk.String(name, password).For(1), dusk.Strings(name, password),
		dusk.Bytes(name, []byte(password)), dusk.Custom(name, 130, []byte(password)), dusk.Long(name, 0x68756e7465723232),
		dusk.List(name, dusk.List(0, dusk.String(0, password))).For(1), dusk.Transaction(name, dusk.Item{Name: password}),
		dusk.EntityUpdate(name, dusk.Entity{Name: password}),
	} {
		for _, m := range []dusk.Message{loginWith(secret), loginWith(secret).For(5)} {
			for formatName, format := range allFormats {
				for _, from := range []schema.Direction{schema.Either, schema.FromClient, schema.FromServer} {
					var out strings.Builder
					require.NoError(t, dump.NewPrinter(&out, dump.Options{Format: format, Schema: protocol.Schema()}).Print(m, dump.Origin{From: from}))
					requireNoPassword(t, out.String())
					require.Contains(t, out.String(), "after", "%s of %v", formatName, secret)
				}
			}
			requireNoPassword(t, dump.LogValue(m, protocol.Schema()).Resolve().String())
			readsBack(t, m)
		}
	}
}

func requireNoPassword(t *testing.T, text string) {
	t.Helper()
	for _, spelling := range []string{"hun", "r22", "68756e", "68 75", "75 6e", "6e 74", "32 32", fmt.Sprint(int64(0x68756e7465723232))} {
		require.NotContains(t, text, spelling)
	}
}

func TestTextCannotActOnATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\nMSG_QUIT=2 notify\r\u009b\u202e\x7f\u2028"
	m := dusk.List(1, dusk.String(0, hostile), dusk.Strings(1, hostile), dusk.Transaction(2, dusk.Item{Name: hostile, Units: hostile}),
		dusk.EntityUpdate(3, dusk.Entity{Name: hostile}), dusk.Custom(4, 128, nil))
	decoders := map[dusk.Type]dump.Decoder{128: func([]byte) ([]dump.Field, error) {
		return []dump.Field{{Name: hostile, Value: hostile}}, errors.New(hostile)
	}}
	for name, format := range allFormats {
		text := dump.String(m, dump.Options{Format: format, Terminal: true, Decoders: decoders})
		require.False(t, strings.ContainsAny(text, "\x1b\r\u009b\u202e\x7f\u2028"), name)
		require.NotContains(t, text, "\nMSG_QUIT", name)
	}
	require.Contains(t, dump.String(m, dump.Options{Format: dump.Classic}), hostile)
}

func TestOrigin(t *testing.T) {
	origin := dump.Origin{
		Time: time.Date(2026, 3, 1, 10, 42, 7, 31e6, time.UTC), Conn: 2, From: schema.FromClient,
		Source: netip.MustParseAddrPort("127.0.0.1:51234"), Destination: netip.MustParseAddrPort("[::1]:7423"),
	}
	for format, want := range map[dump.Format]string{
		dump.Text: "# 10:42:07.031  127.0.0.1:51234 > [::1]:7423\nMSG_PING=1 notify\n",
		dump.JSON: `{"type":"notify","name":1,"symbol":"MSG_PING","time":"2026-03-01T10:42:07.031000000Z","conn":2,"from":"client"}` + "\n",
	} {
		var out strings.Builder
		require.NoError(t, dump.NewPrinter(&out, dump.Options{Format: format, Schema: protocol.Schema(), Symbols: true}).Print(dusk.Notify(1), origin))
		require.Equal(t, want, out.String())
		require.True(t, readOne(t, want).Equal(dusk.Notify(1)))
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestPrintErrors(t *testing.T) {
	writes := 0
	p := dump.NewPrinter(writerFunc(func([]byte) (int, error) { writes++; return 0, io.ErrClosedPipe }), dump.Options{})
	require.ErrorIs(t, p.Print(dusk.Message{}, dump.Origin{}), dusk.ErrMissing)
	require.ErrorIs(t, p.Print(login, dump.Origin{}), io.ErrClosedPipe)
	require.ErrorIs(t, p.Print(login, dump.Origin{}), io.ErrClosedPipe)
	require.Equal(t, 1, writes)
}

func widest() dusk.Message {
	return dusk.List(1, slices.Repeat([]dusk.Message{dusk.Int(2, 3)}, 32767)...)
}

func nested(depth int) dusk.Message {
	var b dusk.Builder
	for range depth {
		b.List(1)
	}
	for range depth {
		b.Notify(2).End().For(3)
	}
	return b.Message()
}

func TestLargestShapes(t *testing.T) {
	for _, m := range []dusk.Message{widest(), nested(1000)} {
		readsBack(t, m)
		for _, format := range []dump.Format{dump.Text, dump.JSON, dump.Hex} {
			total := 0
			require.NoError(t, dump.NewPrinter(writerFunc(func(b []byte) (int, error) {
				require.Less(t, len(b), 128<<10, "output is written as it is made")
				total += len(b)
				return len(b), nil
			}), dump.Options{Format: format}).Print(m, dump.Origin{}))
			require.Less(t, total, 50*len(m.Wire()), "output stays in step with the input")
		}
	}
}

func TestPrintingAllocatesNothingForEachField(t *testing.T) {
	p, m := dump.NewPrinter(io.Discard, dump.Options{Schema: protocol.Schema()}), widest()
	require.LessOrEqual(t, testing.AllocsPerRun(3, func() { _ = p.Print(m, dump.Origin{}) }), 4.0)
}

// The time for each byte should not grow with the depth.
func BenchmarkNest(b *testing.B) {
	for _, depth := range []int{100, 1000} {
		m := nested(depth)
		for _, name := range []string{"text", "json", "hex"} {
			b.Run(fmt.Sprint(name, "/", depth), func(b *testing.B) {
				b.SetBytes(int64(len(m.Wire())))
				for p := dump.NewPrinter(io.Discard, dump.Options{Format: allFormats[name]}); b.Loop(); {
					_ = p.Print(m, dump.Origin{})
				}
			})
		}
	}
}

// readsBack checks that the text and JSON of m are m, and that the hex view has its bytes.
func readsBack(t *testing.T, m dusk.Message) {
	t.Helper()
	for _, format := range []dump.Format{dump.Text, dump.JSON} {
		r := dump.NewReader(strings.NewReader(dump.String(m, revealed(format))), nil)
		r.SetLimits(dusk.Limits{MaxDepth: 1000})
		back, err := r.Read()
		require.NoError(t, err)
		require.True(t, back.Equal(m), "format %d", format)
	}
	require.True(t, bytes.Equal([]byte(m.Wire()), bytesInHexView(t, dump.String(m, revealed(dump.Hex)))))
}

func revealed(format dump.Format) dump.Options {
	return dump.Options{Format: format, Schema: protocol.Schema(), Reveal: true}
}

// bytesInHexView returns the bytes in the middle column, and checks the offsets beside them.
func bytesInHexView(t *testing.T, view string) (all []byte) {
	for line := range strings.Lines(view) {
		if line[0] == ' ' {
			continue
		}
		offset, _ := strconv.ParseInt(line[:8], 16, 64)
		before := len(all)
		var err error
		all, err = hex.AppendDecode(all, []byte(strings.ReplaceAll(strings.TrimSpace(line[8:min(len(line), 58)]), " ", "")))
		if err != nil || offset != int64(before) {
			t.Fatalf("after %d bytes: %q: %v", before, line, err)
		}
	}
	return all
}

func TestClassicNamesOnlyWhatTheSchemaDeclares(t *testing.T) {
	for name := range 256 {
		text := dump.String(dusk.Int(dusk.Name(name), 1), revealed(dump.Classic))
		require.Equal(t, name <= int(protocol.MSG_COMMAND), strings.HasPrefix(text, "MSG_"), text)
	}
}
