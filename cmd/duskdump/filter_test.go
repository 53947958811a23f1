package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	arenaPcap   = "../../docs/arena.pcap"
	arenaSchema = "../../examples/arena/arena.dusk"
)

func inArena(t *testing.T, args ...string) string {
	t.Helper()
	return output(t, "", append(args, "--schema", arenaSchema, arenaPcap)...)
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// A message that a filter keeps is shown as it is without the filter.
func TestAFilterDoesNotStarveTheDecoder(t *testing.T) {
	for _, format := range []string{"text", "named"} {
		all := inArena(t, "--format", format)
		require.NotContains(t, all, "<unseen>")
		require.NotContains(t, all, "+=")
		for _, filter := range [][]string{
			{"--since", "2s"}, {"--from", "server", "--since", "2s"}, {"--player", "bo"}, {"--conn", "2,3"},
			{"--where", "Ship.shield<20"}, {"--where", "replica_update.number=40"}, {"--entity", "49", "--since", "1s"},
		} {
			kept := lines(inArena(t, append(filter, "--format", format)...))
			require.NotEmpty(t, kept, filter)
			require.Less(t, len(kept), len(lines(all)), filter)
			require.Subset(t, lines(all), kept, filter)
		}
	}
}

func TestFiltersSeeInsideReplication(t *testing.T) {
	count := func(args ...string) int { return len(lines(inArena(t, append(args, "--format", "named")...))) }
	all := inArena(t, "--format", "named")
	require.Equal(t, strings.Count(all, `"id":"49"`), count("--entity", "49"))
	require.Equal(t, strings.Count(all, `"inputs":[{`), count("--only", "input"))
	require.Equal(t, strings.Count(all, `"shield":43,`), count("--where", "Ship.shield=43"))
	require.NotZero(t, count("--where", "Pilot.name=Ada", "--where", "Pilot.player=1"))
	require.Zero(t, count("--where", "Pilot.name=Ada", "--where", "Pilot.player=2"), "both hold for one entity")
	require.Equal(t, count(), count("--only", "replica_update,kill")+count("--except", "replica_update,kill"))
}

func TestAPlayerWhoIsNotThere(t *testing.T) {
	o := duskdump("", "--port", "7423", "--player", "adda", samplePcap)
	require.Equal(t, outcome{0, "", "duskdump: found no login of \"adda\"; did you mean \"ada\"?\n"}, o)
}

func TestNoTimesLeavesOnlyTheConnectionAndTheSender(t *testing.T) {
	args := []string{"--port", "7423", "--no-times", "--conn", "2", "--only", "command", samplePcap}
	require.Equal(t, "# conn 2, from client\nMSG_COMMAND=23 string \"say hello\"\n", output(t, "", args...))
	require.Equal(t, `{"conn":2,"from":"client","size":13,"message":"command","value":{"value":"say hello"}}`+"\n", output(t, "", append(args, "--format", "named")...))
}

func TestNoAnswerDependsOnAPassword(t *testing.T) {
	other := dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"), dusk.String(protocol.FIELD_AUTH_PASS, "shut sesame"))
	for _, args := range [][]string{
		{"--format", "named"}, {"--where", "auth.pass=" + password}, {"--where", "auth.pass~open"}, {"--where", "auth.pass<p"}, {"--where", "auth~open"},
		{"stats"}, {"stats", "--format", "json"}, {"stats", "--by", "field"}, {"stats", "--where", "auth.pass~open"},
	} {
		same := duskdump(login.Wire()+login.Wire(), args...)
		require.Equal(t, same, duskdump(login.Wire()+other.Wire(), args...), args)
		require.False(t, leaks(same.stdout+same.stderr), args)
	}
	require.Equal(t, 2, duskdump(login.Wire(), "--where", "auth.pass~open").code)
	require.Len(t, lines(output(t, login.Wire()+other.Wire(), "--reveal", "--format", "named", "--where", "auth.pass~open")), 1)
}

func TestEncodeTakesAJSONArray(t *testing.T) {
	const element = `{"type":"string","name":7,"value":"hi"}`
	require.Equal(t, chat.Wire()+chat.Wire(), output(t, "[\n  "+element+",\n  "+element+"\n]\n", "encode"))
	require.Empty(t, output(t, "[]", "encode"))
	require.Equal(t, 1, duskdump("["+element+",", "encode").code)
}

func TestEncodeSaysThatItCannotReadTheNamedForm(t *testing.T) {
	o := duskdump(output(t, chat.Wire(), "--format", "named"), "encode")
	require.Equal(t, 1, o.code)
	require.Contains(t, o.stderr, "--format json")
}
