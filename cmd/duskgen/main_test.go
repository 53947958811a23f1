package main

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/tool/command"
)

func duskgen(args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(args, command.Streams{Stdout: &out, Stderr: &errs})
	return code, out.String(), errs.String()
}

func write(t *testing.T, path, content string) {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// awkward has names that Go, or the generated code, uses for something else.
const awkward = `protocol go version 1
enum type : byte { func = 0, nil = 1 }
list wire { x = 0 int, err = 1 string, b = 2 bytes, c = 3 type, len = 4 repeated wire }
// +build ignore
list error {}
list json { marshal_json = 0 repeated long }
packed chan = 128 { select bool, p int }
kind unready = 1 { ids repeated long max 2 }
message import = 4 wire
message dusk = 5 entity chan
message err = 6 error
`

// newModule returns the folder of an empty module, which builds on this checkout.
func newModule(t *testing.T, path string) string {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.work"), "go 1.26.0\nuse .\nuse "+strconv.Quote(root)+"\n")
	write(t, filepath.Join(dir, "go.mod"), "module "+path+"\ngo 1.26.0\n")
	return dir
}

func goCommand(t *testing.T, module string, args ...string) {
	cmd := exec.Command("go", args...)
	cmd.Dir = module
	cmd.Env = append(os.Environ(), "GOFLAGS=-trimpath", "GOWORK="+filepath.Join(module, "go.work"))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func vetAndTest(t *testing.T, module string) {
	goCommand(t, module, "vet", "./...")
	goCommand(t, module, "test", "./...")
}

func TestGeneratedCodeWorksInAnotherModule(t *testing.T) {
	dir := newModule(t, "example.com/game")
	write(t, filepath.Join(dir, "awkward_js.dusk"), awkward)
	write(t, filepath.Join(dir, "empty.dusk"), "protocol empty")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o777))
	write(t, filepath.Join(dir, "sub", "_x.dusk"), "protocol x\ninclude "+strconv.Quote(filepath.Join(dir, "part.dusk")))
	write(t, filepath.Join(dir, "part.dusk"), "message m = 4 int")
	write(t, filepath.Join(dir, "use.go"), `package game; import ("example.com/game/x"; "example.com/game/awkward"); var _, _ = x.MSG_M, awkward.MSG_ERR`)
	for name, file := range map[string]string{
		"arena":   "testdata/arena.dusk",
		"awkward": filepath.Join(dir, "awkward_js.dusk"),
		"x":       filepath.Join(dir, "sub", "_x.dusk"),
		"empty":   filepath.Join(dir, "empty.dusk"),
	} {
		code, _, stderr := duskgen("--out", filepath.Join(dir, name), "--fuzz", file)
		require.Zero(t, code, stderr)
	}

	source := read(t, filepath.Join(dir, "arena", "arena.dusk.go"))
	formatted, err := format.Source([]byte(source))
	require.NoError(t, err)
	require.Equal(t, source, string(formatted))
	require.Contains(t, source, "// a trailing field with a default may be missing")
	vetAndTest(t, dir)
}

func TestBadSchemasSayWhereAndWriteNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for source, want := range map[string]string{
		"list L { slot_1 = 0 int\n  slot1 = 1 int }":        "p.dusk:3:3: slot1 becomes Slot1 in Go, and so does slot_1 at p.dusk:2:10; rename one\n",
		"list L { unknown_fields = 0 int }":                 "p.dusk:2:10: unknown_fields becomes UnknownFields in Go, which generated code needs for itself; rename it\n",
		"list L { format = 0 int }\nmessage m = 4 L secret": "p.dusk:2:10: format becomes Format in Go, which generated code needs for itself; rename it\n",
		"list schema {}": "p.dusk:2:6: schema becomes Schema in Go, which generated code needs for itself; rename it\n",
		"reserved 4\nmessage a = 4 int\nmessage b = 5 int32": "p.dusk:3:9: number 4 is reserved; give a another\n" +
			"p.dusk:4:15: unknown type int32; write int\n",
	} {
		write(t, "p.dusk", "protocol p\n"+source)
		code, stdout, stderr := duskgen("--package", "p", "--out", "out", "p.dusk")
		require.Equal(t, want, stderr)
		require.Equal(t, 1, code)
		require.Empty(t, stdout)
		require.NoDirExists(t, "out")
	}
}

func TestAPackageHasOneSchema(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.dusk", "protocol a")
	write(t, "b.dusk", "protocol b")
	for range 2 {
		code, _, stderr := duskgen("--package", "p", "a.dusk")
		require.Zero(t, code, stderr)
	}
	code, _, stderr := duskgen("--package", "p", "b.dusk")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "a.dusk.go is the code of another schema")
	require.NoFileExists(t, "b.dusk.go")

	// The go command leaves these files out of the package.
	write(t, ".a.dusk.go", read(t, "a.dusk.go"))
	require.NoError(t, os.Rename("a.dusk.go", "_a.dusk.go"))
	code, _, stderr = duskgen("--package", "p", "b.dusk")
	require.Zero(t, code, stderr)
}

func TestWrongCalls(t *testing.T) {
	t.Setenv("GOPACKAGE", "")
	for _, args := range [][]string{{}, {"testdata/arena.dusk"}, {"--package", "func", "testdata/arena.dusk"}, {"check", "testdata/arena.dusk"}} {
		code, _, stderr := duskgen(args...)
		require.Equal(t, 2, code, "%q", args)
		require.NotEmpty(t, stderr)
	}
}

func TestCheck(t *testing.T) {
	arena := read(t, "testdata/arena.dusk")
	page := read(t, "../../docs/evolving.md")
	t.Chdir(t.TempDir())
	write(t, "released.dusk", arena)
	check := func(old, new string) (int, string) {
		require.Contains(t, arena, old)
		write(t, "arena.dusk", strings.Replace(arena, old, new, 1))
		code, stdout, stderr := duskgen("check", "released.dusk", "arena.dusk")
		return code, stdout + stderr
	}

	code, out := check("reserved 5, 6", "reserved 5, 6\n mana = 8 int")
	require.Zero(t, code)
	require.Empty(t, out)

	code, out = check("hp    = 0 int", "hp    = 0 long")
	require.Zero(t, code)
	require.Contains(t, out, "old readers refuse values outside -2147483648..2147483647")

	code, out = check("range 1 99", "range 1 120")
	require.Equal(t, 1, code)
	require.Contains(t, page, out)

	code, out = check("protocol arena", "protocle arena")
	require.Equal(t, 1, code)
	require.Contains(t, out, "arena.dusk:2:1: ")
}

func TestCheckSaysWhenAnExampleIsTooLarge(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "old.dusk", "protocol p\nmessage m = 4 repeated bytes[65535] max 20000")
	write(t, "new.dusk", "protocol p\nmessage m = 4 repeated bytes[65535] max 30000")
	code, stdout, _ := duskgen("check", "old.dusk", "new.dusk")
	require.Equal(t, 1, code)
	require.Contains(t, stdout, "widened from 20000 to 30000")
	require.Contains(t, stdout, "# the example is too large to show")
}
