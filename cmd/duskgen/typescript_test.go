package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
)

// strictConfig is the tsconfig.json of a user who turns on every check, and has no Node types.
const strictConfig = `{"compilerOptions": {
	"target": "es2022", "module": "nodenext", "lib": ["es2022", "dom"], "types": [], "skipLibCheck": true, "declaration": true,
	"strict": true, "exactOptionalPropertyTypes": true, "noUncheckedIndexedAccess": true, "noImplicitOverride": true,
	"noImplicitReturns": true, "noUnusedLocals": true, "noUnusedParameters": true, "noFallthroughCasesInSwitch": true,
	"noPropertyAccessFromIndexSignature": true, "verbatimModuleSyntax": true, "erasableSyntaxOnly": true
}}`

// compileTypeScript compiles all that is below dir, as a user's project would.
func compileTypeScript(t *testing.T, dir string) {
	write(t, filepath.Join(dir, "package.json"), `{"type": "module"}`)
	write(t, filepath.Join(dir, "tsconfig.json"), strictConfig)
	nodetest.Run(t, dir, "tsc")
}

func generateTypeScript(t *testing.T, out, file string) {
	code, _, stderr := duskgen("--lang", "ts", "--out", out, file)
	require.Zero(t, code, stderr)
}

// addTypeScript gives an exchange the compiled code of each schema, under its pair's name.
func addTypeScript(t *testing.T, exchangeDir string, schemas map[string]string) {
	program, err := os.ReadFile(filepath.Join(nodetest.Dir(t), "test", "retype.js"))
	require.NoError(t, err)
	dir := filepath.Join(exchangeDir, "typescript")
	for name, file := range schemas {
		generateTypeScript(t, dir, file)
		require.NoError(t, os.Rename(filepath.Join(dir, filepath.Base(file)+".ts"), filepath.Join(dir, name+".dusk.ts")))
	}
	write(t, filepath.Join(dir, "retype.js"), string(program))
	compileTypeScript(t, dir)
}

func TestTypeScriptTakesAwkwardNames(t *testing.T) {
	dir := t.TempDir()
	generateTypeScript(t, dir, "testdata/awkward.dusk")
	write(t, filepath.Join(dir, "empty.dusk"), "protocol empty\n")
	generateTypeScript(t, dir, filepath.Join(dir, "empty.dusk"))
	compileTypeScript(t, dir)
	const program = `import { MsgObject, newObject } from "./awkward.dusk.js";
		const value = MsgObject.decode(MsgObject.encode(newObject({ toString$: 7, class: new Map([["__proto__", 1]]) })));
		console.log(value.constructor$, value.toString$, value.class.get("__proto__"), value.default);`
	require.Equal(t, "undefined 7 1 </script> {\n", nodetest.Run(t, dir, "node", "--input-type=module", "--eval", program))
}

func TestABundlerDropsWhatIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	generateTypeScript(t, dir, "../../internal/gen/kitchen/kitchen.dusk")
	write(t, filepath.Join(dir, "main.ts"), `export { MsgChat } from "./kitchen.dusk.js"; export { Type } from "./duskmsg/index.js";`)
	bundle := nodetest.Run(t, dir, "esbuild", "--bundle", "--format=esm", "main.ts")
	require.Contains(t, bundle, `label: "chat"`)
	for _, unused := range []string{"Dish", "MsgBell", "CallSample", "Composer", "Huffman", "fromJSON"} {
		require.NotContains(t, bundle, unused)
	}
}

func TestAnAcronymStartsAPropertyInLowerCase(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "game.dusk")
	write(t, file, "protocol game\nlist Pet { URLPath = 0 int; HP_max = 1 int; OwnerID = 2 int }\n")
	generateTypeScript(t, dir, file)
	module, err := os.ReadFile(file + ".ts")
	require.NoError(t, err)
	require.Contains(t, string(module), "  urlPath: number;\n  hpMax: number;\n  ownerID: number;\n")
}

func TestNamesThatClashInTypeScript(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "game.dusk")
	write(t, file, "protocol game\nlist Pet {\n  hit_points = 0 int\n  oneof hitPoints { few = 1 int }\n}\n")
	code, _, stderr := duskgen("--lang", "ts", "--out", filepath.Join(dir, "web"), file)
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "game.dusk:4:21: hitPoints becomes hitPoints in TypeScript, and so does hit_points")
	_, err := os.Stat(filepath.Join(dir, "web"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestWrongCallsAboutLanguages(t *testing.T) {
	for _, args := range [][]string{{"--lang", "cobol"}, {"--lang", "ts", "--fuzz"}} {
		code, _, stderr := duskgen(append(args, "--out", t.TempDir(), "testdata/arena.dusk")...)
		require.Equal(t, 2, code)
		require.Contains(t, stderr, "--lang")
	}
}
