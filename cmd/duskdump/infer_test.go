package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const mudPcap = "../../docs/mud.pcap"

func TestADraftPassesItsOwnTraffic(t *testing.T) {
	for _, path := range []string{mudPcap, samplePcap, sampleBin} {
		draft := output(t, "", "infer", "--schema", "none", path)
		require.NotRegexp(t, `(?i)\bada\b|sesame|welcome`, draft)
		o := duskdump("", "--check", "--schema", file(t, "draft.dusk", draft), path)
		require.Zero(t, o.code, o.stderr)
		require.False(t, leaks(o.stdout))
	}
	require.Equal(t, outcome{1, "", "duskdump: found no message to draft a schema from\n"}, duskdump("", "infer"))
}
