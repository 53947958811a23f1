package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

func TestDescribe(t *testing.T) {
	t.Chdir("testdata/described")
	code, stdout, stderr := duskgen("describe", "shop.dusk")
	require.Zero(t, code, stderr)
	golden.Require(t, "shop.json", stdout)
}

func TestDescribeValidates(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "p.dusk", "protocol p\nmessage m = 4 strng")
	code, stdout, stderr := duskgen("describe", "p.dusk")
	require.Equal(t, 1, code)
	require.Empty(t, stdout)
	require.Equal(t, "p.dusk:2:15: unknown type strng; did you mean string?\n", stderr)
}
