package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFmt(t *testing.T) {
	const messy, tidy = "\ufefflist L{\r\na=0 int//note\r\n}", "list L {\n  a = 0 int //note\n}\n"
	t.Chdir(t.TempDir())
	write(t, "messy.dusk", messy)
	write(t, "tidy.dusk", tidy)
	write(t, "broken.dusk", "list  L {")

	code, stdout, stderr := duskgen("fmt", "--check", "messy.dusk", "tidy.dusk")
	require.Equal(t, 1, code)
	require.Equal(t, "messy.dusk\n", stdout+stderr)
	require.Equal(t, messy, read(t, "messy.dusk"))

	code, _, stderr = duskgen("fmt", "broken.dusk", "missing.dusk", "messy.dusk")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "broken.dusk:1:9: ")
	require.Contains(t, stderr, "missing.dusk")
	require.Equal(t, "list  L {", read(t, "broken.dusk"))
	require.Equal(t, tidy, read(t, "messy.dusk"))

	code, stdout, stderr = duskgen("fmt", "--check", "messy.dusk", "tidy.dusk")
	require.Zero(t, code)
	require.Empty(t, stdout+stderr)
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, 3, "no temporary file is left")
}
