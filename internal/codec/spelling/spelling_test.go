package spelling_test

import (
	"strings"
	"testing"

	"github.com/duskmsg/duskmsg/internal/codec/spelling"
	"github.com/stretchr/testify/require"
)

func TestClosest(t *testing.T) {
	names := []string{"stats", "encode", "Item", "Items", "x"}
	for typed, want := range map[string]string{
		"stat": "stats", "sttas": "stats", "statss": "stats", "incod": "encode", "item": "Item", "ITEMS": "Items", "X": "x",
		"y": "", "state_of": "", "": "", strings.Repeat("stats", 100): "",
	} {
		require.Equal(t, want, spelling.Closest(typed, names), typed)
	}
}
