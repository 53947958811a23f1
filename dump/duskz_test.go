package dump_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/duskztest"
	"github.com/duskmsg/duskmsg/protocol"
)

func revealed(format dump.Format) dump.Options {
	return dump.Options{Format: format, Schema: protocol.Schema(), Reveal: true}
}

// readsBack checks that the text and JSON of m are m, and that the hex view has its bytes.
func readsBack(t *testing.T, m dusk.Message) {
	t.Helper()
	for _, format := range []dump.Format{dump.Text, dump.JSON} {
		r := dump.NewReader(strings.NewReader(dump.String(m, revealed(format))), nil)
		r.SetLimits(dusk.Limits{MaxDepth: 1000})
		back, err := r.Read()
		require.NoError(t, err)
		require.True(t, back.Equal(m), "format %d", format)
	}
	require.True(t, bytes.Equal([]byte(m.Wire()), bytesInHexView(t, dump.String(m, revealed(dump.Hex)))))
}

func TestJavaVectors(t *testing.T) {
	for _, v := range duskztest.Vectors(t, "vectors.jsonl", "vectors-large.jsonl.gz") {
		t.Run(v.Label, func(t *testing.T) {
			m, err := dusk.Parse(v.Bytes)
			require.NoError(t, err)
			if v.Classic != nil {
				require.Equal(t, *v.Classic, dump.String(m, revealed(dump.Classic)))
			}
			readsBack(t, m)
		})
	}
}
