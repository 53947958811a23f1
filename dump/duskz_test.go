package dump_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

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
