package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMudAloneIsAWholeGame(t *testing.T) {
	data := t.TempDir()
	play := func(input string) string {
		var out, errs strings.Builder
		code := run(t.Context(), []string{"--data", data}, streams{strings.NewReader(input), &out, &errs})
		require.Zero(t, code, errs.String())
		return out.String()
	}
	require.Contains(t, play("Ada\nsesame\nhuman\nsesame\ngoto 12 10\nbuy cap\n"), "You buy 1 cap")
	require.Contains(t, play("Ada\nsesame\ninventory\nquit\n"), "1 cap")
}
