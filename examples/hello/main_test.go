package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
)

func Example() {
	main()
	// Output:
	// 000400020600000361646120010020
	// ada 32
}

func TestTheFrontPageShowsItsDump(t *testing.T) {
	page, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	m := MsgPlayer{Name: "ada", HP: 32}.Encode()
	for _, format := range []dump.Format{dump.Text, dump.Hex} {
		require.Contains(t, string(page), dump.String(m, dump.Options{Schema: Schema(), Format: format}))
	}
}
