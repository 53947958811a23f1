package link

import (
	"io"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

func TestALinkDoesNotWaitForItsRecording(t *testing.T) {
	big := dusk.Bytes(1, make([]byte, 1_000_000))
	for count, want := range map[int]string{1: io.ErrClosedPipe.Error(), 80: "the file fell 64 MiB behind"} {
		synctest.Test(t, func(t *testing.T) {
			disk, file := io.Pipe()
			go disk.Read(make([]byte, 64)) // the header, and then it stalls
			recorder, err := newRecorder(file)
			require.NoError(t, err)
			client, server := Pipe(Options{QueueLimit: 100 << 20})
			defer server.Close()
			defer client.Abort(nil)
			client.Record(recorder)
			for range count {
				require.NoError(t, client.Send(big))
			}
			disk.Close()
			require.EqualError(t, recorder.Close(), "link: the recording stopped early: "+want)
			require.NoError(t, client.Send(big))
		})
	}
}
