package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

func requireJSONLines(t *testing.T, name, got string) {
	t.Helper()
	want, lines := slices.Collect(strings.Lines(string(duskztest.Read(t, name+".jsonl")))), slices.Collect(strings.Lines(got))
	require.Len(t, lines, len(want))
	for i := range want {
		require.JSONEq(t, want[i], lines[i])
	}
}

func TestRealStreams(t *testing.T) {
	for _, name := range duskztest.Streams {
		path := duskztest.Path(t, name+".bin")
		require.Equal(t, outcome{0, string(duskztest.Read(t, name+".classic.txt")), ""}, duskdump("", "--reveal", "--check", "--format", "classic", path))
		requireJSONLines(t, name, output(t, "", "--reveal", "--format", "json", path))
		for _, format := range []string{"text", "json"} {
			require.Equal(t, content(t, path), output(t, output(t, "", "--reveal", "--format", format, path), "encode"))
		}
	}
}

func TestRealCaptures(t *testing.T) {
	for _, name := range []string{
		"ipv6.pcap", "newplayer.pcap", "newplayer.pcapng", "newplayer-nano.pcap", "newplayer-nosyn.pcap",
		"newplayer-shuffled.pcap", "newplayer-sll.pcap", "newplayer-sll2.pcap",
	} {
		t.Run(name, func(t *testing.T) {
			path := duskztest.Path(t, "captures/"+name)
			revealed := output(t, "", "--reveal", "--check", "--format", "json", path)
			for _, side := range []string{"client", "server"} {
				stream := "captures/" + name[:strings.IndexAny(name, "-.")] + "." + side
				origin := regexp.MustCompile(`,"time":"[^"]+","conn":1,"from":"` + side + `"`)
				var lines strings.Builder
				for line := range strings.Lines(revealed) {
					if origin.MatchString(line) {
						lines.WriteString(origin.ReplaceAllString(line, ""))
					}
				}
				requireJSONLines(t, stream, lines.String())
				require.Equal(t, string(duskztest.Read(t, stream+".classic.txt")), output(t, "", "--reveal", "--format", "classic", "--from", side, path))
			}
			require.Equal(t, strings.Count(revealed, "\n"), strings.Count(output(t, content(t, path), "--format", "json"), "\n"))
			for _, format := range allFormats {
				o := duskdump("", "--format", format, path)
				require.NotContains(t, o.stdout+o.stderr, "thistle")
				require.NotContains(t, o.stdout+o.stderr, "74 68 69 73 74")
			}
		})
	}
}
