package main

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

// invented gives rows made-up timings, with ratios from 0.1 to 60.
func invented(rows []row) (results []result) {
	for i, row := range rows {
		ns := 100 * []float64{2, 0.1, 1.25, 60, 0.8, 5, 3}[i%7]
		r := result{Name: row.name, Ours: timing{Name: "dusk", NS: 100, Wire: 40}, Peers: []timing{
			{Name: "msgp-tuple", NS: ns, Wire: 20, Allocs: 4},
			{Name: "vtprotobuf", NS: 2 * ns, Wire: 30},
			{Name: "msgp-map", NS: 3 * ns, Wire: 50},
			{Name: "benc", NS: 4 * ns, Wire: 60},
		}}
		if strings.HasPrefix(row.name, "send/") {
			r.Beside = []timing{{Name: "benc-raw", NS: ns / 2}}
		}
		results = append(results, r)
	}
	return results
}

func inventedReport() report {
	t := timing{NS: 500, Wire: 2000, Allocated: 2048}
	results := invented(plan{sections: allSections}.rows())
	return report{allSections, results, results, []step{{"chat-ascii", "2,000 bytes", t, t, t}}}
}

func TestTables(t *testing.T) {
	r := inventedReport()
	r.sections = r.sections[:1]
	r.purego = []result{r.find("decode/map")}
	golden.Require(t, "testdata/invented.md", r.markdown())
}

func TestJSONHasALineForEachCase(t *testing.T) {
	var out strings.Builder
	r := inventedReport()
	require.NoError(t, r.printJSON(&out))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	require.Len(t, lines, len(r.results))
	require.Equal(t, `{"case":"send/move","ns":100,"peer":"msgp-tuple","peer_ns":200}`, lines[0])
}

func TestASharedAllocationIsNotShownAsNone(t *testing.T) {
	require.Equal(t, "0", allocations(timing{}))
	require.Equal(t, "<0.1", allocations(timing{Allocs: 0.004, Allocated: 11}))
	require.Equal(t, "1.2", allocations(timing{Allocs: 1.2, Allocated: 900}))
}

func TestARatioIsRoundedDown(t *testing.T) {
	for ratio, want := range map[float64]string{2.99: "2.9", 3: "3.0", 49.9: "49", 0.499: "0.49", 1.3: "1.3"} {
		require.Equal(t, want, ratioText(ratio))
	}
}

func TestAChangeInTheMachinesSpeedShiftsNoRatio(t *testing.T) {
	// The machine slows to half its speed between the two turns of the third round.
	ours, theirs := []float64{10, 10, 10, 20, 20}, []float64{30, 30, 60, 60, 60}
	require.Equal(t, 3.0, paired(theirs, ours)/paired(ours, ours))
}

func TestTheChartShowsLossesAsWellAsGains(t *testing.T) {
	type element struct {
		Class string `xml:"class,attr"`
		Text  string `xml:",chardata"`
	}
	var svg struct {
		Bars  []element `xml:"path"`
		Texts []element `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(inventedReport().chart("<a platform>")), &svg))
	require.Equal(t, []element{{Class: "better"}, {Class: "worse"}}, svg.Bars[:2], "move: send and receive")
	require.Subset(t, svg.Texts, []element{{"value", "2.0×"}, {"value", "0.10×"}, {"value inside", "60×"}, {"note", "40 / 20"}})
}

func TestOnly(t *testing.T) {
	p, err := newPlan(options{only: []string{"decode/chat-c", "read3/", "cold/m", "growth/chat"}})
	require.NoError(t, err)
	require.Equal(t, []string{"decode/chat-cjk", "cold/map", "read3/stats"}, each(p.rows(), func(r *row) string { return r.name }))
	require.Len(t, p.growth, 2)
	require.False(t, p.purego)

	_, err = newPlan(options{only: []string{"stats", "stast"}})
	require.ErrorContains(t, err, `"stast"`)
}

func TestARunPrintsItsRow(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(&out, options{quick: true, json: true, only: []string{"send/move"}}))
	require.Regexp(t, `^{"case":"send/move","ns":[\d.]+,"peer":"[a-z-]+","peer_ns":[\d.]+}\n$`, out.String())
}
