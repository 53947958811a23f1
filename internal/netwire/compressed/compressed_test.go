package compressed_test

import (
	"encoding/binary"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
)

// container returns one named 7 with this payload.
func container(payload string) []byte {
	return append(binary.AppendUvarint([]byte{byte(netwire.TypeCompressed), 7}, uint64(len(payload))), payload...)
}

// stored returns a DEFLATE stream of one block that isn't compressed.
func stored(content string) string {
	return string([]byte{1, byte(len(content)), 0, ^byte(len(content)), 0xff}) + content
}

func TestPackAndOpen(t *testing.T) {
	for _, m := range []dusk.Message{dusk.Notify(0), dusk.String(7, strings.Repeat("ab", 30000)).For(5), dusk.Bytes(255, make([]byte, 1<<20))} {
		packed, err := dusk.Parse([]byte(compressed.Pack(m)))
		require.NoError(t, err)
		require.Equal(t, m.Name(), packed.Name())
		opened, err := compressed.Open([]byte(packed.Wire()), dusk.Limits{MaxSize: len(m.Wire())})
		require.NoError(t, err)
		require.True(t, opened.Equal(m))
	}
}

func TestOpenTakesAnyonesDEFLATE(t *testing.T) {
	m, err := compressed.Open([]byte("\x40\x07\x0c\x06\x01\x06\x00\xf9\xff\x06\x07\x00\x02hi"), dusk.Limits{})
	require.NoError(t, err)
	require.True(t, m.Equal(dusk.String(7, "hi")))
}

func TestOpenRefuses(t *testing.T) {
	hi := dusk.String(7, "hi").Wire()
	for payload, want := range map[string]string{
		"":                                 "its size is not a varint",
		"\x86\x00" + stored(hi):            "its size is not a varint",
		"\x65" + stored(hi):                "it expands to 101 bytes, and the limit is 100",
		"\x05" + stored(hi):                "doesn't expand to the 5 bytes",
		"\x07" + stored(hi):                "doesn't expand to the 7 bytes",
		"\x06" + stored(hi)[:8]:            io.ErrUnexpectedEOF.Error(),
		"\x06\x07":                         "corrupt",
		"\x06" + stored(hi) + "x":          "1 after the DEFLATE stream",
		"\x0c" + stored(hi+hi):             dusk.ErrTrailing.Error(),
		"\x03" + stored("\x40\x07\x00"):    "it holds another one",
		"\x03" + stored("\x02\x08\x00"):    "it is named 7, and holds a message named 8",
		"\x05" + stored(hi[:3]+"\x01\xff"): dusk.ErrString.Error(),
	} {
		_, err := compressed.Open(container(payload), dusk.Limits{MaxSize: 100})
		require.ErrorIs(t, err, compressed.ErrBroken)
		require.ErrorContains(t, err, want)
	}
}

func TestMemoryFollowsTheSmallerOfClaimAndTruth(t *testing.T) {
	bomb, err := dusk.Parse([]byte(compressed.Pack(dusk.Bytes(7, make([]byte, 1<<20)))))
	require.NoError(t, err)
	deflated := bomb.Wire()[2+2+3:] // past the header, the length and the size
	for _, payload := range []string{"\x10" + deflated, "\x80\x80\x40" + stored("x")} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := compressed.Open(container(payload), dusk.Limits{})
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, "doesn't expand to")
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(200<<10))
	}
}
