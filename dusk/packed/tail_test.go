package packed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/packed"
)

func TestATailPrintsOnlyItsLength(t *testing.T) {
	tail := parserOf(strings.Repeat("10", 50)).Rest()
	for _, verb := range strings.Fields("%v %+v %#v %s %q %x %X %d %b %o %c %U %t %f") {
		require.Equal(t, "(100 bits)", fmt.Sprintf(verb, tail))
		require.Equal(t, "(100 bits)", fmt.Sprintf(verb, &tail))
		require.Contains(t, fmt.Sprintf(verb, struct{ Bits packed.Tail }{tail}), "(100 bits)")
	}
}
