package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryEntrantGetsTheContent(t *testing.T) {
	for _, r := range races() {
		require.NoError(t, r.verify())
	}
}

func TestAnEntrantThatSkipsWorkIsCaught(t *testing.T) {
	all := statsWorkload()
	r := visitRace(all)
	r.ours = reading("idle", all, (*stats).dusk, func([]byte, *visited) error { return nil }, (*stats).visited)
	require.ErrorContains(t, r.verify(), "visit/stats, idle, sample 0")
}
