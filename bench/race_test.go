package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryEntrantGetsTheContent(t *testing.T) {
	for _, r := range slices.Concat(generatedRows, otherRows) {
		require.NoError(t, r.race().verify(), r.name)
	}
}
