// Package layering holds the tests of which package may import which.
package layering

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/duskmsg/duskmsg/"

// layers lists the packages, lowest first. Each stands for those below its
// directory too, unless one of them is listed.
var layers = [][]string{
	{"internal/codec", "netcode/relevance", "clients"},
	{"dusk/wire", "internal/tool"},
	{"internal/codec/jsonform"},
	{"dusk"},
	{"dusk/packed", "internal/netwire", "netcode/internal"},
	{"protocol/schema", "internal/netwire/phrasebook", "netcode/dictionary"},
	{"protocol", "internal/netwire/recording", "internal/netwire/replication", "internal/netwire/scoped"},
	{"internal/gen", "internal/inspect/named", "internal/inspect/table"},
	{"dump"},
	{"dump/capture", "internal/inspect/query", "internal/inspect/savings", "internal/inspect/tally", "netcode/link", "netcode/phrase"},
	{"netcode/session", "internal/drive", "internal/infer"},
	{"netcode/replica", "netcode/rpc", "internal/gen/kitchen"},
	{"netcode/room"},
	{"netcode/cluster"},
	{"cmd", "examples", "fuzz", "docs", "internal/netwire/replication/game", "internal/netwire/replication/party"},
	{"internal/testkit"}, // so that only tests import it
}

// heavy gives the only directories whose packages may depend on each of these.
var heavy = map[string][]string{
	"github.com/gopacket/gopacket": {"dump/capture", "cmd/duskdump", "fuzz/seeds", "internal/drive"},
	"github.com/quic-go/quic-go":   {"netcode/link/quic", "cmd/duskdump", "examples"},
	"github.com/coder/websocket":   {"netcode/link/ws", "cmd/duskdump", "examples", "internal/testkit/servertest"},
	"github.com/nats-io":           {"netcode/cluster/nats", "examples/arena", "internal/testkit/natstest"},
	"go.etcd.io/bbolt":             {"examples/mud"},
	"charm.land":                   {"examples/mud"},
	"github.com/chromedp":          {"internal/testkit/browsertest"},
	"github.com/stretchr/testify":  {"internal/testkit", "examples/mud/internal/clienttest"},
}

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

// place returns the entry of layers that stands for a package, and its level.
func place(t *testing.T, path string) (entry string, level int) {
	for i, layer := range layers {
		for _, dir := range layer {
			if within(path, dir) && len(dir) > len(entry) {
				entry, level = dir, i
			}
		}
	}
	require.NotEmpty(t, entry, "%s is in no layer", path)
	return entry, level
}

// list returns a field of go list for each package, by its directory.
func list(t *testing.T, field string) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	require.NoError(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		all[strings.TrimPrefix(words[0], module)] = words[1:]
	}
	require.Contains(t, all, "dusk")
	return all
}

func TestImportsPointDown(t *testing.T) {
	for path, imports := range list(t, "Imports") {
		entry, level := place(t, path)
		for _, imported := range imports {
			if imported, ours := strings.CutPrefix(imported, module); ours {
				other, otherLevel := place(t, imported)
				require.True(t, other == entry || otherLevel < level, "%s imports %s", path, imported)
			}
		}
	}
}

// Each example has a map of its own, in its README.
func TestContributingNamesEveryFolder(t *testing.T) {
	page, err := os.ReadFile("../../../CONTRIBUTING.md")
	require.NoError(t, err)
	for path := range list(t, "Imports") {
		if !within(path, "examples") || !strings.Contains(path, "/internal/") {
			require.Contains(t, string(page), "]("+path+")", "the map has no link to %s", path)
		}
	}
}

func TestHeavyDependenciesStayInTheirLeaves(t *testing.T) {
	for path, dependencies := range list(t, "Deps") {
		for library, leaves := range heavy {
			if slices.ContainsFunc(dependencies, func(d string) bool { return within(d, library) }) {
				require.True(t, slices.ContainsFunc(leaves, func(leaf string) bool { return within(path, leaf) }), "%s depends on %s", path, library)
			}
		}
	}
}

func TestDuskNeedsOneOtherPackage(t *testing.T) {
	foreign := slices.DeleteFunc(list(t, "Deps")["dusk"], func(d string) bool {
		host, _, _ := strings.Cut(d, "/")
		return !strings.Contains(host, ".") || strings.HasPrefix(d, module)
	})
	require.Equal(t, []string{"golang.org/x/sys/cpu"}, foreign)
}

// People copy the examples, so those use only what a copy could.
func TestExamplesUseThePublicAPI(t *testing.T) {
	for path, imports := range list(t, "Imports") {
		for _, imported := range imports {
			require.False(t, within(path, "examples") && within(imported, module+"internal"), "%s imports %s", path, imported)
		}
	}
}
