package fuzz_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// FuzzCompressed requires that a compressed message opens to what DEFLATE and
// the reference make of it, within the limit on size.
func FuzzCompressed(f *testing.F) {
	for i, m := range append(seedMessages(8), dusk.Bytes(1, make([]byte, 60_000))) {
		n, _, err := decode([]byte(compressed.Pack(m)), widest.MaxSize, 1)
		require.NoError(f, err)
		f.Add(n.name, n.payload, uint16(i%5/4*i))
		if i == 0 {
			_, sizeEnd := binary.Uvarint(n.payload)
			f.Add(n.name+1, n.payload, uint16(0))
			f.Add(n.name, append(n.payload, 0), uint16(0))
			f.Add(n.name, append(binary.AppendUvarint(nil, 16<<20), n.payload[sizeEnd:]...), uint16(0))
		}
	}
	f.Fuzz(func(t *testing.T, name byte, payload []byte, maxSize uint16) {
		container := exact(node{code: int(netwire.TypeCompressed), name: name, payload: payload}.encode())
		var m dusk.Message
		var err error
		compressedCost.check(t, len(container), func() { m, err = compressed.Open(container, dusk.Limits{MaxSize: int(maxSize)}) })
		if err != nil {
			require.ErrorIs(t, err, compressed.ErrBroken)
			return
		}
		n := nodeOf(t, m)
		require.True(t, n.name == name && n.code != int(netwire.TypeCompressed), "it opens to %v", m)
		require.True(t, maxSize == 0 || len(m.Wire()) <= int(maxSize), "it opens to %d bytes", len(m.Wire()))

		deflated, ok := bytes.CutPrefix(payload, binary.AppendUvarint(nil, uint64(len(m.Wire()))))
		require.True(t, ok, "its size is not that of its message, in the shortest form")
		source := bytes.NewReader(deflated)
		want, err := io.ReadAll(flate.NewReader(source))
		require.NoError(t, err)
		require.Equal(t, string(want), m.Wire())
		require.Zero(t, source.Len())
	})
}

func recordingOf(t testing.TB, records ...recording.Record) []byte {
	var file bytes.Buffer
	w, err := recording.NewWriter(&file)
	require.NoError(t, err)
	require.NoError(t, w.Write(records...))
	return file.Bytes()
}

func seedRecordings(t testing.TB) (files [][]byte) {
	addresses := []netip.AddrPort{{}, netip.MustParseAddrPort("127.0.0.1:7423"), netip.MustParseAddrPort("[::1]:50000")}
	for i, m := range seedMessages(3) {
		r := recording.Record{Time: time.Unix(int64(i), 0), Conn: i, From: schema.Direction(i % 3), Source: addresses[i%3], Destination: addresses[i/3], Message: m}
		files = append(files, recordingOf(t, r, r))
	}
	return files
}

// FuzzRecording requires that the records read from a file are written as the
// same bytes: all of them, unless there was an error.
func FuzzRecording(f *testing.F) {
	for _, file := range seedRecordings(f) {
		f.Add(file, []byte{byte(len(file))})
	}
	boast := recordingOf(f, recording.Record{Message: dusk.Notify(0)})
	binary.BigEndian.PutUint32(boast[len(boast)-6:], 16<<20) // the size of its message
	f.Add(boast, []byte{})
	f.Fuzz(func(t *testing.T, file, cuts []byte) {
		var records []recording.Record
		var err error
		recordingCost.check(t, len(file), func() {
			r := recording.NewReader(&trickle{data: file, cuts: cuts}, dusk.Limits{})
			for records, err = nil, nil; err == nil; {
				var record recording.Record
				if record, err = r.Read(); err == nil {
					records = append(records, record)
				}
			}
		})
		if again := recordingOf(t, records...); err == io.EOF {
			require.Equal(t, file, again)
		} else if len(records) > 0 {
			require.True(t, len(again) < len(file) && bytes.HasPrefix(file, again), "%v, after %x", err, again)
		}
	})
}
