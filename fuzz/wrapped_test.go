package fuzz_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// FuzzLiteral requires that any text gives only messages and safe errors, and
// that a message is read back from the ways in which programs print it.
func FuzzLiteral(f *testing.F) {
	for _, text := range []string{
		"[1 1]", `b'\x06\x07\x00\x01\n'`, "<Buffer 01 01>", "{byte[2]}\n[0]: 1\n[1]: 0x1", "new byte[] {(byte) 1, 'a'}",
		"(gdb) x/2xb\n0x404040 <b>:\t0x01\t0x01", "Follow: tcp,raw\nFilter: x\nNode 0: 10.0.0.1:1\n0101\n\t0101\n",
		"Follow: tcp,hex\nFilter: x\n00000000  01 01  ..\n", "peers:\n  - peer: 0\n    data: |\n      AQE=\n",
	} {
		f.Add([]byte(text), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text []byte, name uint8) {
		readCapture(t, bytes.NewReader(text), capture.Options{Limits: captureLimits})

		message := node{code: codeBytes, name: name, payload: text[:min(len(text), 100)]}.encode()
		message = append([]byte{1, 1}, message...) // so that %q starts with an escape
		for _, spelled := range []string{fmt.Sprint(message), fmt.Sprintf("%q", message), fmt.Sprintf("<Buffer % x>", message)} {
			got := readCapture(t, strings.NewReader(spelled), capture.Options{})
			if got.err != nil && strings.HasPrefix(got.err.Error(), "the input is ") {
				continue // the payload looks like another format, which is named
			}
			require.NoError(t, got.err, spelled)
			require.Equal(t, string(message), strings.Join(got.messages[schema.Either], ""), spelled)
		}
	})
}

// FuzzFrame puts any frame in a capture of any link type. Whatever its tunnels
// hold, the file itself is sound.
func FuzzFrame(f *testing.F) {
	const ip = "\x45\x00\x00\x00\x00\x00\x00\x00\x40"
	const addresses = "\x00\x00\x0a\x00\x00\x01\x0a\x00\x00\x02"
	f.Add(uint16(101), []byte(ip+"\x2f"+addresses+"\x00\x00\x88\x47\x00\x00\x01\x00"+ip))
	f.Add(uint16(101), []byte(ip+"\x11"+addresses+"\x17\xc1\x17\xc1\x00\x00\x00\x00\x00\x00\x65\x58abcd"))
	for _, link := range []uint16{1, 9, 10, 51, 117, 127, 192, 239, 258} {
		f.Add(link, []byte("\x0c\x00\x00\x00\x01\x00\x09\x00\x0c\x00\x00\x00"+ip+"\x06"+addresses))
	}
	f.Fuzz(func(t *testing.T, link uint16, frame []byte) {
		file := []byte("\xd4\xc3\xb2\xa1\x02\x00\x04\x00")
		for _, word := range []int{0, 0, 0, int(link), 0, 0, len(frame), len(frame)} {
			file = binary.LittleEndian.AppendUint32(file, uint32(word))
		}
		require.NoError(t, readCapture(t, bytes.NewReader(append(file, frame...)), capture.Options{Limits: captureLimits}).err)
	})
}

// FuzzHTTP puts any bytes between a connection's first HTTP header and its WebSocket.
func FuzzHTTP(f *testing.F) {
	f.Add([]byte("Content-Length: 2\r\n\r\nhi"), uint8(3))
	f.Add([]byte("Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"), uint8(60))
	f.Fuzz(func(t *testing.T, between []byte, cut uint8) {
		streams := overWebSocket(conversation(1, 2))
		streams[schema.FromClient] = fmt.Appendf(nil, "POST / HTTP/1.1\r\n%s%s", between, streams[schema.FromClient])
		streams[schema.FromServer] = fmt.Appendf(nil, "HTTP/1.1 200 OK\r\n%s%s", between, streams[schema.FromServer])
		file := captureFile(t, segmentsOf(streams, []byte{cut, 63}, 0), false)
		require.NoError(t, readCapture(t, bytes.NewReader(file), capture.Options{Limits: captureLimits}).err)
	})
}
