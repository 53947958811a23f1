// Package duskztest gives tests the data recorded from the original DuskZ. That
// data is not part of this repository, so a test that needs it skips without it.
package duskztest

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns the path of a file of the data, which is in ../shared/duskz from
// the root of the repository. If the data is absent it skips the test, or fails
// it when DUSK_REQUIRE_DUSKZ is set.
func Path(t testing.TB, name string) string {
	t.Helper()
	root, err := os.Getwd()
	require.NoError(t, err)
	for !exists(filepath.Join(root, "internal", "testkit", "duskztest")) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	dir := filepath.Join(root, "..", "shared", "duskz")
	if !exists(dir) {
		require.Empty(t, os.Getenv("DUSK_REQUIRE_DUSKZ"), "the DuskZ reference data is required, and %s is absent", dir)
		t.Skipf("the DuskZ reference data is absent: %s", dir)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Read returns a file of the data, unzipped if its name ends in .gz.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	require.NoError(t, err)
	if strings.HasSuffix(name, ".gz") {
		unzip, err := gzip.NewReader(bytes.NewReader(data))
		require.NoError(t, err)
		data, err = io.ReadAll(unzip)
		require.NoError(t, err)
	}
	return data
}

// Streams names what each side sent in each capture. Add .bin, .jsonl or .classic.txt.
var Streams = []string{
	"captures/newplayer.client", "captures/newplayer.server",
	"captures/ipv6.client", "captures/ipv6.server",
}

// A Vector is bytes that Java wrote, or bad input.
type Vector struct {
	Label   string
	Hex     string
	JSON    json.RawMessage
	Classic *string
	Expect  string // for bad input, a strict decoder's verdict
	Bytes   []byte `json:"-"`
}

// Vectors returns the lines of these files.
func Vectors(t testing.TB, names ...string) (all []Vector) {
	t.Helper()
	for _, name := range names {
		for line := range bytes.Lines(Read(t, name)) {
			var v Vector
			require.NoError(t, json.Unmarshal(line, &v))
			var err error
			v.Bytes, err = hex.DecodeString(v.Hex)
			require.NoError(t, err)
			all = append(all, v)
		}
	}
	require.NotEmpty(t, all)
	return all
}
