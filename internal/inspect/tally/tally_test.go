package tally

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var start = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

func TestATallyStaysWithinItsLimitsAndLosesNoBits(t *testing.T) {
	const count = 3 * maxRows
	counts := Tally{By: ByConn, Every: time.Millisecond}
	for conn := range count {
		counts.add(key{conn: conn}, 8, start.Add(time.Duration(conn)*time.Hour))
	}
	rows, total := counts.sorted()
	require.Len(t, rows, maxRows+1)
	require.LessOrEqual(t, len(rows)*counts.intervals, maxCells)
	require.Equal(t, []int64{8 * count}, merged(total.series, counts.intervals))
}

func TestConnsWritesAnEndlessStreamInPages(t *testing.T) {
	var out strings.Builder
	conns := Conns{Output: &out, JSON: true}
	for conn := 1; conn <= 2*pageSize+5; conn++ {
		origin := dump.Origin{Conn: conn, From: schema.FromClient, Time: start}
		require.NoError(t, conns.Add(origin, 2, ""))
		conns.End(origin, "closed")
	}
	require.Len(t, conns.waiting, 5)
	require.NoError(t, conns.Close())
	require.Equal(t, 2*pageSize+5, strings.Count(out.String(), `"end":"closed by client"`))
}

func TestAPlayersNameCannotActOnATerminal(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		conns := Conns{Output: &out, JSON: asJSON}
		require.NoError(t, conns.Add(dump.Origin{Conn: 1, Time: start}, 2, "a\x1b[2J\u202e\u009b"+strings.Repeat("x", 1000)))
		require.NoError(t, conns.Close())
		require.False(t, strings.ContainsAny(out.String(), "\x1b\u202e\u009b"))
		require.Less(t, out.Len(), 500)
	}
}
