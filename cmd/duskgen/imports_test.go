package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/netcode/link"
)

func TestImportedSchemasWorkInAnotherModule(t *testing.T) {
	dir := newModule(t, "example.com/raid")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/raid")))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "mud"), 0o777))
	const mud = "protocol mud\nimport duskz\nextend EntityKind { ghost = 99 }\nmessage both = 200 messages"
	write(t, filepath.Join(dir, "mud", "mud.dusk"), mud)
	files := map[string]string{"raid": "raid.dusk", "gear": "gear/gear.dusk", "time": "time/seasons.dusk", "mud": "mud/mud.dusk"}
	for name, file := range files {
		file = filepath.Join(dir, file)
		code, _, stderr := duskgen("--package", name, "--out", filepath.Dir(file), "--fuzz", file)
		require.Zero(t, code, stderr)
		require.Empty(t, stderr)
	}
	source := read(t, filepath.Join(dir, "raid.dusk.go"))
	require.NotContains(t, source, "type Tool ")
	require.NotContains(t, source, "type Query ")
	require.Contains(t, read(t, filepath.Join(dir, "mud", "mud.dusk.go")), "func(protocol.MsgChat) error")
	vetAndTest(t, dir)
}

// twoSchemas enters a folder in which game/game.dusk imports shared/items.dusk.
func twoSchemas(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("game", 0o777))
	require.NoError(t, os.Mkdir("shared", 0o777))
	write(t, "game/game.dusk", "protocol game\nimport \"../shared/items.dusk\"\nmessage item = 4 Item")
	write(t, "shared/items.dusk", "protocol items\nlist Item {}")
}

func TestAnImportsPackageComesFromGoMod(t *testing.T) {
	twoSchemas(t)
	for _, goMod := range []string{"module a.com/b", "// module c\r\nmodule \"a.com/b\" // ours\r\n", "go 1.26\nmodule (\n\ta.com/b\n)"} {
		write(t, "go.mod", goMod)
		code, _, stderr := duskgen("--package", "game", "--out", "game", "game/game.dusk")
		require.Zero(t, code, stderr)
		require.Contains(t, read(t, "game/game.dusk.go"), `shared "a.com/b/shared"`)
	}

	code, _, stderr := duskgen("--package", "game", "--out", "shared", "game/game.dusk")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "would share package a.com/b/shared with game/game.dusk")
}

func TestAnImportsPackageMayBeGiven(t *testing.T) {
	twoSchemas(t)
	generate := func(flags ...string) (int, string) {
		code, _, stderr := duskgen(append(flags, "--package", "game", "--out", "out", "game/game.dusk")...)
		return code, stderr
	}
	code, stderr := generate()
	require.Equal(t, 1, code)
	require.Regexp(t, `^game.game.dusk:2:8: can't tell the Go package of .* no folder above it has a go.mod; .* --import shared.items.dusk=PATH\n$`, stderr)
	require.NoDirExists(t, "out")

	for flag, want := range map[string]string{
		"shared/items.dusk=a.com/loot":    `loot "a.com/loot"`,
		"../shared/items.dusk=a.com/loot": `loot "a.com/loot"`,
		"./shared/items=a.com/wire":       `items1 "a.com/wire"`,
		"shared/items.dusk=a.com/name":    `items1 "a.com/name"`,
		"shared/items.dusk=a.com/len":     `items1 "a.com/len"`,
		"shared/items.dusk=a.com/go-loot": `items1 "a.com/go-loot"`,
	} {
		code, stderr := generate("--import", flag)
		require.Zero(t, code, stderr)
		require.Contains(t, read(t, "out/game.dusk.go"), want)
	}
	for _, flag := range []string{"shared/items.dusk", "shared/items.dusk=", "shared/items.dusk=./loot", "shared/itmes.dusk=a.com/loot"} {
		code, stderr := generate("--import", flag)
		require.Equal(t, 2, code, flag)
		require.Contains(t, stderr, "--import")
	}
}

func TestAnImportedFieldMayClashWithAMessagesMethod(t *testing.T) {
	twoSchemas(t)
	write(t, "shared/items.dusk", "protocol items\nlist Item { encode = 0 int }")
	code, _, stderr := duskgen("--package", "game", "--import", "shared/items.dusk=a.com/loot", "game/game.dusk")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "items.dusk:2:13: encode becomes Encode in Go")
}

func TestTheWarningHasALinksDefaultLimit(t *testing.T) {
	const head = 5 // the type, the name, and three bytes of length
	client, server := link.Pipe(link.Options{})
	defer client.Close()
	defer server.Close()
	go server.Receive(t.Context())
	require.ErrorIs(t, client.Send(dusk.Bytes(4, make([]byte, model.LinkMaxSize-head+1))), dusk.ErrTooLarge)
	require.NoError(t, client.Send(dusk.Bytes(4, make([]byte, model.LinkMaxSize-head))))
}
