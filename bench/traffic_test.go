package main

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
)

func TestGeneratedTrafficHoldsTheMessagesThatItCounts(t *testing.T) {
	for name, write := range map[string]func(io.Writer, int64) (int64, error){"stream": writeStream, "capture": writeCapture} {
		var file bytes.Buffer
		want, err := write(&file, 200_000)
		require.NoError(t, err)
		require.GreaterOrEqual(t, file.Len(), 200_000)
		var got int64
		require.NoError(t, capture.Read(&file, capture.Options{}, func(e capture.Event) error {
			got++
			return e.Message.Err()
		}))
		require.Equal(t, want, got, name)
	}
}
