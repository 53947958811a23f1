package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/protocol"
)

// leaks reports whether text has part of the password, as characters or in hex.
func leaks(text string) bool {
	squeezed := strings.Join(strings.Fields(text), "")
	return strings.Contains(text, "sesa") || strings.Contains(squeezed, hex.EncodeToString([]byte("open"))) || strings.Contains(squeezed, hex.EncodeToString([]byte("same")))
}

func TestAPasswordShowsOnlyWithReveal(t *testing.T) {
	for name, input := range map[string]string{
		"raw":             login.Wire(),
		"hex":             hex.Dump([]byte(login.Wire())),
		"base64":          base64.StdEncoding.EncodeToString([]byte(login.Wire())),
		"capture":         content(t, samplePcap),
		"wrong container": login.With(dusk.Bytes(protocol.FIELD_AUTH_PASS, []byte(password))).Wire(),
		"cut short":       strings.TrimSuffix(login.Wire(), "e"),
		"broken":          strings.Replace(login.Wire(), "ada", "ad\xff", 1),
		"compressed":      compressed.Pack(login),
	} {
		for _, format := range allFormats {
			o := duskdump(input, "--format", format, "--check")
			require.False(t, leaks(o.stdout+o.stderr), "%s as %s:\n%v", name, format, o)
			o = duskdump(input, "--format", format, "--reveal")
			require.True(t, leaks(o.stdout+o.stderr), "%s as %s:\n%v", name, format, o)
		}
		for _, format := range []string{"text", "json"} {
			o := duskdump(input, "stats", "--format", format, "--check")
			require.False(t, leaks(o.stdout+o.stderr), "stats of %s:\n%v", name, o)
		}
	}
}

func TestARevealedDumpEncodesToTheSameBytes(t *testing.T) {
	stream := content(t, sampleBin) + compressed.Pack(login)
	for _, format := range []string{"text", "json"} {
		require.Equal(t, stream, output(t, output(t, stream, "--reveal", "--format", format), "encode"))

		one := output(t, "", "--reveal", "--format", format, "--conn", "1", "--only", "auth", "--from", "client", samplePcap)
		require.Equal(t, login.Wire(), output(t, one, "encode"))
	}
}

func TestFiltersAndChecksSeeInsideACompressedMessage(t *testing.T) {
	packed := compressed.Pack(dusk.String(protocol.MSG_MOVE, "n").For(7))
	require.Equal(t, `11 @7 string "n"`, output(t, packed, "--entity", "7")[:16])
	require.NotEmpty(t, output(t, packed, "--entity", "7", "--reveal"))
	require.Equal(t, 1, duskdump(packed, "--check", "--reveal").code)
}

func TestAnEntityIDMayBeNegative(t *testing.T) {
	stream := dusk.Notify(77).For(-1).Wire() + dusk.Notify(77).For(1).Wire()
	for _, args := range []string{"--entity -1", "--entity=-1", "--entity @-1"} {
		require.Equal(t, "77 @-1 notify\n", output(t, stream, append(strings.Fields(args), "--schema", "none")...))
	}
	require.Equal(t, 2, duskdump(stream, "--entity", "--reveal").code)
	require.Equal(t, 2, duskdump(stream, "--entity").code)
}

func TestOnlyClassicLeavesEscapesRaw(t *testing.T) {
	const hostile = "\x1b[2J\nMSG_QUIT"
	for _, format := range allFormats {
		out := output(t, dusk.String(protocol.MSG_CHAT, hostile).Wire(), "--format", format)
		require.Equal(t, format == "classic", strings.Contains(out, "\x1b") || strings.Contains(out, "\nMSG_QUIT"), out)
	}
}

func TestTheHintAtSchemaComesOnce(t *testing.T) {
	foreign := strings.Repeat(dusk.Int(77, 1).Wire(), 50)
	hints := func(stdin string, args ...string) int {
		o := duskdump(stdin, args...)
		require.Zero(t, o.code)
		return strings.Count(o.stderr, "--schema")
	}
	require.Equal(t, 1, hints(foreign, "-", file(t, "more.bin", foreign)))
	require.Equal(t, 1, hints(foreign[:6]))
	require.Equal(t, 1, hints(foreign, "stats"))
	require.Zero(t, hints(foreign, "--schema", "none"))
	require.Zero(t, hints(foreign, "--schema", duel))
	require.Zero(t, hints(content(t, sampleBin)+foreign[:6]))
}

func TestASchemaNamesOpensAndHides(t *testing.T) {
	const source = `MSG_TICKET list { FIELD_TICKET_SEAT short 4  FIELD_TICKET_TOKEN bytes "c0ffee" }  MSG_STANCE @9 custom 128 "4d"`
	stream := output(t, source, "encode", "--schema", duel) + login.Wire()
	text := output(t, stream, "--schema", duel, "--check")
	for _, want := range []string{"MSG_TICKET=5", "FIELD_TICKET_TOKEN=1 bytes <hidden>", "MSG_STANCE=6 @9", "x = 1.5", "FIELD_AUTH_PASS=4 string <hidden>"} {
		require.Contains(t, text, want)
	}
	require.Contains(t, output(t, stream, "--schema", duel, "--only", "stance"), "x = 1.5")
	require.NotContains(t, output(t, stream, "--schema", "none"), "MSG_")

	windows := file(t, "duel.dusk", "\ufeff"+strings.ReplaceAll(content(t, duel), "\n", "\r\n"))
	require.Equal(t, text, output(t, stream, "--schema", windows))

	o := duskdump(stream, "--schema", file(t, "bad.dusk", "protocol bad version 1\nmessage a = 4 strung\n"))
	require.Equal(t, 1, o.code)
	require.Empty(t, o.stdout)
	require.Contains(t, o.stderr, "bad.dusk:2:15:")
}

func TestCheck(t *testing.T) {
	good, long := dusk.String(4, "ha").Wire(), dusk.String(4, "hahahahahaha").Wire()
	require.Zero(t, duskdump(good+long, "--schema", duel).code)
	o := duskdump(good+long+good, "--schema", duel, "--check")
	require.Equal(t, 1, o.code)
	require.Equal(t, 3, strings.Count(o.stdout, "MSG_TAUNT"))
	require.Contains(t, o.stderr, "byte 6")

	require.Zero(t, duskdump(chat.Wire(), "--check", "--from", "server").code)
	require.Equal(t, 1, duskdump(chat.Wire(), "--check", "--from", "client").code)
	require.Zero(t, duskdump("", "--check", samplePcap).code)

	o = duskdump(strings.Repeat(login.With(dusk.Int(99, 1)).Wire(), 2), "--check")
	require.Zero(t, o.code)
	require.Equal(t, 1, strings.Count(o.stderr, "the schema has no 0/99"))
}

func TestFilters(t *testing.T) {
	// Each word is a message: its connection, c or s for its sender, and its name.
	for args, want := range map[string]string{
		"":                                    "1c0 1s0 1s15 2c0 2s0 2s15 1c23 1s11 1s15 2s11 2c23 1s7 1c23 1s11 1s15",
		"--conn 2":                            "2c0 2s0 2s15 2s11 2c23",
		"--conn 3":                            "",
		"--from client":                       "1c0 2c0 1c23 2c23 1c23",
		"--only MSG_CHAT,move":                "1s11 2s11 1s7 1s11",
		"--only 7 --only MSG_COMMAND=23":      "1c23 2c23 1s7 1c23",
		"--entity 195":                        "1s0 1s11 2s11 1s11",
		"--port 7423 --entity 196":            "2s0",
		"--port 7480":                         "",
		"--since 10:42:10":                    "2c23 1s7 1c23 1s11 1s15",
		"--since 1s --until 3s":               "1c23 1s11 1s15 2s11",
		"--until 2026-03-01T11:42:08+01:00":   "1c0 1s0 1s15 2c0 2s0 2s15",
		"--since 10:42:08 --conn 2 --only 23": "2c23",
	} {
		var got []string
		for line := range strings.Lines(output(t, "", append(strings.Fields(args), "--format", "json", samplePcap)...)) {
			var m struct {
				Conn, Name int
				From, Time string
			}
			require.NoError(t, json.Unmarshal([]byte(line), &m))
			require.Regexp(t, `^2026-03-01T10:42:\d\d\.\d+Z$`, m.Time)
			got = append(got, fmt.Sprint(m.Conn, m.From[:1], m.Name))
		}
		require.Equal(t, want, strings.Join(got, " "), args)
	}
}

func TestALossInACaptureExitsWith1(t *testing.T) {
	whole := content(t, samplePcap)
	for want, input := range map[string]string{
		"the capture ends inside it": whole[:len(whole)-5],
		"unknown type code":          strings.Replace(whole, "\x06\x17\x00\x09say", "\x33\x17\x00\x09say", 1),
	} {
		o := duskdump(input)
		require.Equal(t, 1, o.code)
		require.Contains(t, o.stderr, want)
		require.Equal(t, 3, strings.Count(o.stdout, "MSG_MOVE"))
	}
}

func TestStatsAsJSON(t *testing.T) {
	type figures struct {
		Symbol, From string
		Count, Bytes int
		Share        float64
		Repeated     int `json:"repeated_bytes"`
	}
	var report struct {
		Messages []figures
		Total    figures
		Counts   []int
	}
	require.NoError(t, json.Unmarshal([]byte(output(t, "", "stats", "--format", "json", "--conn", "1", "--only", "info_player,chat", samplePcap)), &report))
	require.Equal(t, []figures{{"MSG_INFO_PLAYER", "server", 3, 48, 0.727273, 12}, {"MSG_CHAT", "server", 1, 18, 0.272727, 0}}, report.Messages)
	require.Equal(t, figures{"", "", 4, 66, 1, 12}, report.Total)
	require.Len(t, report.Counts, 256)
	require.Equal(t, 3, report.Counts[protocol.MSG_INFO_PLAYER])

	o := duskdump(chat.Wire()+"\x33", "stats")
	require.Equal(t, 1, o.code)
	require.Contains(t, o.stdout, "MSG_CHAT=7")
}
