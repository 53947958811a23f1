package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/randomschema"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var (
	seeds     = flag.Uint64("seeds", 4, "how many random schemas to generate code for")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of them")
)

// exchangeModule has a path below this module's, so that it can import internal packages.
const exchangeModule = "github.com/duskmsg/duskmsg/exchange"

// An exchange is a module of generated packages, in pairs. The tests in testdata/exchange
// run in it, and one go command builds it all.
type exchange struct {
	*testing.T
	dir            string
	imports, pairs []string
}

func newExchange(t *testing.T) *exchange {
	e := &exchange{T: t, dir: newModule(t, exchangeModule)}
	require.NoError(t, os.CopyFS(e.dir, os.DirFS("testdata/exchange")))
	return e
}

// generate writes the code of a schema into a folder of the module, and returns its import path.
func (e *exchange) generate(folder string, args ...string) string {
	code, _, stderr := duskgen(append([]string{"--package", filepath.Base(folder), "--out", filepath.Join(e.dir, folder)}, args...)...)
	require.Zero(e, code, stderr)
	return exchangeModule + "/" + folder
}

// addPair has the tests run on two packages, which have kinds. options are more fields of their type pair.
func (e *exchange) addPair(name, oldPackage, newPackage, options string) {
	version := func(importPath string) string {
		e.imports = append(e.imports, fmt.Sprintf("import p%d %q\n", len(e.imports)+1, importPath))
		const literal = "version{p%d.Schema(), new(p%[1]d.ClientHandlers), new(p%[1]d.ServerHandlers), p%[1]d.NewAuthority, p%[1]d.NewMirror}"
		return fmt.Sprintf(literal, len(e.imports))
	}
	e.pairs = append(e.pairs, fmt.Sprintf("{name: %q, old: %s, new: %s, %s},\n", name, version(oldPackage), version(newPackage), options))
}

func (e *exchange) run() {
	source := "package exchange\n" + strings.Join(e.imports, "") + "var pairs = []pair{\n" + strings.Join(e.pairs, "") + "}\n"
	write(e.T, filepath.Join(e.dir, "pairs_test.go"), source)
	goCommand(e.T, e.dir, "test", "-vet=off", "-gcflags="+exchangeModule+"/...=-N -l", ".") // unoptimized, it compiles sooner
}

// features has a pattern for each thing in the language, as Schema.String prints it.
var features = strings.Fields(`
	notify bool \bbyte\b \bshort \bint\b \blong ubyte ushort uint ulong float double time duration \bstring\b \bbytes\b bytes\[
	map\s map<bytes\[ entity-update transaction vec2 vec3 quat \bentity\s repeated indexed \sby\sEnum optional oneof reserved
	\srange\s \sstep\s varint \smax\s default secret from\sclient from\sserver unreliable channel priority\surgent \srate\s
	\smessages\b \ncall\s \sfails\s \nconst\s \ntype\s \nenum\s \npacked\s \nkind\s \sin\sGroup interpolate\sangle threshold
	read\sowner write\sanyone create\sanyone`)

// To see a seed that fails, give it as -first-seed, with -seeds 1 and -v.
func TestRandomSchemas(t *testing.T) {
	e := newExchange(t)
	all := ""
	schemas := map[string]string{} // the file of each pair's new version
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		name := fmt.Sprint("seed", seed)
		generate := func(version string, s randomschema.Schema) (*schema.Schema, string) {
			folder := name + "/" + version
			loaded := s.Write(t, filepath.Join(e.dir, folder))
			e.generate(folder+"/shared", filepath.Join(e.dir, folder, randomschema.SharedFile))
			if *seeds == 1 {
				t.Logf("the %s version:\n%v", version, s)
			}
			return loaded, e.generate(folder, filepath.Join(e.dir, folder, randomschema.MainFile))
		}
		source := randomschema.New(seed)
		old, oldPackage := generate("old", source)
		all += old.String()

		// Half of the versions may widen values, which the check passes with a note and an example.
		mayWiden := (seed+seed/4)%2 == 1
		evolved := source.Evolve(t, seed, 150, func(edited *schema.Schema) bool {
			return !slices.ContainsFunc(schema.Compare(old, edited), func(c schema.Change) bool {
				return c.Breaks || c.Sender != nil && !mayWiden
			})
		})
		_, newPackage := generate("new", evolved)
		e.addPair(name, oldPackage, newPackage, fmt.Sprint("widened: ", mayWiden))
		schemas[name] = filepath.Join(e.dir, name, "new", randomschema.MainFile)
	}
	t.Run("TypeScript", func(t *testing.T) { addTypeScript(t, e.dir, schemas) })
	t.Run("C#", func(t *testing.T) { addCSharp(t, e.dir, schemas) })
	if *firstSeed == 0 && *seeds >= 4 {
		isUsed := func(feature string) bool { return regexp.MustCompile(feature).MatchString(all) }
		require.Empty(t, slices.DeleteFunc(slices.Clone(features), isUsed), "no schema has these")
	}
	e.run()
}

func TestTheReleasesCodeAndTodaysWriteTheSameBytes(t *testing.T) {
	const compat = "internal/testkit/compat"
	e := newExchange(t)
	today := e.generate("game", "../../"+compat+"/testdata/v1/game.dusk")
	e.addPair("game", "github.com/duskmsg/duskmsg/"+compat+"/game1", today, "same: true")
	gear := e.generate("gear", "../../"+compat+"/testdata/v2/gear/gear.dusk")
	today = e.generate("game2", "../../"+compat+"/testdata/v2/game.dusk", "--import", "gear/gear.dusk="+gear)
	e.addPair("game2", "github.com/duskmsg/duskmsg/"+compat+"/game2", today, "same: true")
	e.run()
}

// The co-op game's schema is not part of this repository.
func TestTheCoopGamesSchema(t *testing.T) {
	const dir = "../../../shared/coop"
	if _, err := os.Stat(dir); err != nil {
		require.Empty(t, os.Getenv("DUSK_REQUIRE_COOP"), "the co-op game's schema is required: %v", err)
		t.Skip("the co-op game's schema is absent:", err)
	}
	e := newExchange(t)
	common := e.generate("common", dir+"/common/common.dusk")
	coop := e.generate("coop", "--import", "common/common.dusk="+common, dir+"/coop.dusk")
	e.addPair("coop", coop, coop, "same: true")
	e.run()
}
