package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

func TestSummaries(t *testing.T) {
	var text strings.Builder
	for _, call := range []string{
		"conns", "conns --format json", "conns --player bo",
		"stats --by field", "stats --by conn --every 1s", "stats --every 1s --only move --format json",
	} {
		text.WriteString("$ " + call + "\n" + output(t, "", append(strings.Fields(call), "--port", "7423", samplePcap)...))
	}
	golden.Require(t, "testdata/summaries.txt", text.String())
}

func TestEveryBreakdownAddsUpToTheBytesThatWereSent(t *testing.T) {
	type row struct {
		Bytes  float64
		Series []float64
	}
	var plain struct{ Total row }
	require.NoError(t, json.Unmarshal([]byte(inArena(t, "stats", "--format", "json")), &plain))
	for _, by := range []string{"message", "field", "kind", "conn"} {
		var report struct{ Rows []row }
		require.NoError(t, json.Unmarshal([]byte(inArena(t, "stats", "--format", "json", "--by", by, "--every", "100ms")), &report))
		var inRows, overTime float64
		for _, r := range report.Rows {
			inRows += r.Bytes
			for _, bytes := range r.Series {
				overTime += bytes
			}
		}
		require.Equal(t, plain.Total.Bytes, inRows, by)
		require.Equal(t, plain.Total.Bytes, overTime, by)
	}
}

func TestConnectionsOfTwoFilesAreCountedApart(t *testing.T) {
	rows := func(files ...string) []map[string]any {
		var report struct{ Rows []map[string]any }
		call := append([]string{"stats", "--by", "conn", "--format", "json"}, files...)
		require.NoError(t, json.Unmarshal([]byte(output(t, "", call...)), &report))
		for _, row := range report.Rows {
			delete(row, "share")
		}
		return report.Rows
	}
	require.ElementsMatch(t, append(rows(arenaPcap), rows(samplePcap)...), rows(arenaPcap, samplePcap))
}

func TestASummaryThatTheInputCannotGive(t *testing.T) {
	for _, call := range []string{"conns", "stats --by conn", "stats --every 1s", "stats --every 0s", "stats --by kind"} {
		o := duskdump(chat.Wire(), strings.Fields(call)...)
		require.Equal(t, 2, o.code, call)
		require.Empty(t, o.stdout, call)
	}
}
