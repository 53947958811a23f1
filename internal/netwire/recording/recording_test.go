package recording

import (
	"bytes"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var records = []Record{
	{time.Unix(1, 2), 1, schema.FromClient, netip.MustParseAddrPort("127.0.0.1:5"), netip.MustParseAddrPort("[::1]:7423"), dusk.String(7, "hi")},
	{Time: time.Unix(3, 4), Conn: 2, From: schema.FromServer, Message: dusk.Notify(1)},
}

func file(t *testing.T, records ...Record) []byte {
	var b bytes.Buffer
	w, err := NewWriter(&b)
	require.NoError(t, err)
	require.NoError(t, w.Write(records...))
	return b.Bytes()
}

func readAll(b []byte) (all []Record, err error) {
	for r := NewReader(iotest.OneByteReader(bytes.NewReader(b)), dusk.Limits{}); ; {
		record, err := r.Read()
		if err != nil {
			return all, err
		}
		all = append(all, record)
	}
}

func TestLayout(t *testing.T) {
	require.Equal(t, "\x1eDUSKREC\x01"+"\x00\x00\x00\x00\xb2\xd0\x5e\x04"+"\x00\x00\x00\x02\x02"+
		"\x00\x00\x00"+"\x00\x00\x00"+"\x00\x00\x00\x02\x01\x01", string(file(t, records[1])))
	_, err := dusk.Parse([]byte(Magic))
	require.ErrorIs(t, err, dusk.ErrUnknownType)
}

func TestEveryPrefixGivesItsWholeRecords(t *testing.T) {
	whole := file(t, records...)
	ends := []int{len(file(t)), len(file(t, records[0])), len(whole)}
	for n := range len(whole) + 1 {
		got, err := readAll(whole[:n])
		if i := slices.Index(ends, n); i >= 0 {
			require.Equal(t, io.EOF, err)
			require.Equal(t, records[:i], append([]Record{}, got...))
		} else {
			require.ErrorIs(t, err, io.ErrUnexpectedEOF, n)
		}
	}
}

func TestDamage(t *testing.T) {
	for at, want := range map[int]string{
		1:  "recording: the file is not a recording",
		8:  "recording: the file has version 30, and this program reads version 1",
		21: "record 1, at byte 9: no such connection and direction: 2 and 30",
		22: "record 1, at byte 9: an address of 30 bytes",
		28: "a message of 503316482 bytes, and the limit is 16777216",
		32: "record 1, at byte 9: dusk: byte 0",
	} {
		b := file(t, records[1])
		b[at] = 30
		_, err := readAll(b)
		require.ErrorContains(t, err, want)
	}
}

func TestCreateIsPrivateAndOverwritesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r")
	f, err := Create(path)
	require.NoError(t, err)
	defer f.Close()
	if info, _ := f.Stat(); runtime.GOOS != "windows" {
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
	_, err = Create(path)
	require.ErrorIs(t, err, os.ErrExist)
}
