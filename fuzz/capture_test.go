package fuzz_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/netwire/proxyheader"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const serverPort = 7423

// captureLimits keep what a small input may expand to small.
var captureLimits = dusk.Limits{MaxSize: 1 << 16}

// A reading is what capture.Read found.
type reading struct {
	messages [3][]string // as sent, by direction
	losses   []string
	err      error
}

var errEnough = errors.New("enough events")

func readCapture(t *testing.T, input io.Reader, options capture.Options) (r reading) {
	events := 0
	r.err = capture.Read(input, options, func(e capture.Event) error {
		events++
		if events > 10_000 {
			return errEnough
		}
		requireInert(t, e.Note)
		if e.Loss {
			r.losses = append(r.losses, e.Note)
		}
		if e.Note != "" {
			return nil
		}
		if _, err := options.Limits.Parse([]byte(e.Message.Wire())); err != nil {
			t.Fatalf("an event is neither a note nor a message within the limits: %v", err)
		}
		if e.Compressed.Err() == nil {
			e.Message = e.Compressed
		}
		r.messages[e.Origin.From] = append(r.messages[e.Origin.From], e.Message.Wire())
		return nil
	})
	if r.err != nil {
		requireInert(t, r.err.Error())
	}
	return r
}

// mayExpand reports whether input may be gzipped, or have the * by which a hex
// dump repeats a row. Its cost then follows what it expands to.
func mayExpand(input []byte) bool {
	return bytes.HasPrefix(input, []byte("\x1f\x8b")) || bytes.Contains(input, []byte("*")) && !bytes.Contains(input, []byte("\x00\x00"))
}

// FuzzCapture gives any file to capture.Read, which must find in it only
// messages and notes that are safe to show, at a cost that follows its size.
func FuzzCapture(f *testing.F) {
	proxyHeaders := []string{"PROXY TCP6 ::7 ::1 4000 7423\r\n", proxyheader.SignatureV2 + "\x21\x11\x00\x0c" + "addressports"}
	for i := range 12 {
		streams := conversation(int64(i), 2)
		if i%3 == 2 {
			streams = overWebSocket(streams)
		}
		if i < len(proxyHeaders) {
			streams[schema.FromClient] = append([]byte(proxyHeaders[i]), streams[schema.FromClient]...)
		}
		segments := segmentsOf(streams, []byte{byte(60 + 11*i), 63}, 0)
		f.Add(captureFile(f, segments[i/6*3:], i%2 == 1), uint8(i))
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	w.Write(conversation(1, 2)[schema.FromClient]) // Close reports a failure
	require.NoError(f, w.Close())
	for _, file := range slices.Concat(seedRecordings(f)[:2], seedBytes(1), [][]byte{zipped.Bytes(), []byte("01 01\n"), []byte("AQE=")}) {
		f.Add(file, uint8(0))
	}
	f.Fuzz(checkCapture)
}

// Any byte of a file may be the top of a length, or an exponent.
func TestCapturesThatLieInEachByte(t *testing.T) {
	segments := segmentsOf(conversation(1, 1), nil, 0)[:3]
	for name, ng := range map[string]bool{"pcap": false, "pcapng": true} {
		t.Run(name, func(t *testing.T) {
			honest := captureFile(t, segments, ng)
			for at := range honest {
				for _, lie := range []byte{0, 1, 0x40, 0xC0} {
					file := bytes.Clone(honest)
					file[at] = lie
					checkCapture(t, file, 1)
				}
			}
		})
	}
}

func checkCapture(t *testing.T, file []byte, flags uint8) {
	options := capture.Options{Limits: captureLimits, Schema: schemas[flags&1], Port: uint16(flags>>1&1) * serverPort, Reveal: flags&4 != 0}
	read := func() { readCapture(t, bytes.NewReader(file), options) }
	if mayExpand(file) {
		read()
	} else {
		captureCost.check(t, len(file), read)
	}
}

// FuzzSegments requires that a conversation is read whole from its packets,
// however they are cut, repeated and reordered. If one is lost, that is reported.
func FuzzSegments(f *testing.F) {
	for i := range 12 {
		f.Add(int64(i), []byte{byte(23 * i), 5, byte(200 + i)}, uint32(-20*i), uint8(i), uint8(i%3*i))
	}
	f.Fuzz(func(t *testing.T, seed int64, cuts []byte, firstSeq uint32, flags, lose uint8) {
		sent := conversation(seed, 4)
		streams := sent
		if flags&2 != 0 {
			streams = overWebSocket(sent)
		}
		segments := segmentsOf(streams, cuts, firstSeq)
		options := capture.Options{Schema: protocol.Schema(), Port: serverPort}

		whole := readCapture(t, bytes.NewReader(captureFile(t, segments, flags&1 != 0)), options)
		require.NoError(t, whole.err)
		require.Empty(t, whole.losses)
		for from := range sent {
			require.Equal(t, string(sent[from]), strings.Join(whole.messages[from], ""), "from the %v", schema.Direction(from))
		}

		lost := segments[int(lose)%len(segments)]
		segments = slices.DeleteFunc(segments, func(s segment) bool { return s == lost })
		part := readCapture(t, bytes.NewReader(captureFile(t, segments, false)), options)
		require.NoError(t, part.err)
		if lost.data != "" && len(part.losses) == 0 {
			require.Equal(t, whole.messages, part.messages, "messages went missing, and no note says so")
		}
	})
}

// conversation returns what each end sends, by direction.
func conversation(seed int64, count int) (streams [3][]byte) {
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		g := fuzz.New(seed, fuzz.Options{Schema: protocol.Schema(), From: from, Size: 6})
		for range count {
			streams[from] = append(streams[from], g.Message().Wire()...)
		}
	}
	return streams
}

// overWebSocket puts each message in a frame, after a handshake.
func overWebSocket(streams [3][]byte) (framed [3][]byte) {
	const upgrade, lastBinary, masked, twoByteSize = "Upgrade: websocket\r\nConnection: Upgrade\r\n\r\n", 0x82, 0x80, 126
	framed[schema.FromClient] = []byte("GET / HTTP/1.1\r\nHost: localhost\r\n" + upgrade)
	framed[schema.FromServer] = []byte("HTTP/1.1 101 Switching Protocols\r\n" + upgrade)
	for from, stream := range streams {
		for m := range dusk.NewReader(bytes.NewReader(stream)).All() {
			payload := []byte(m.Wire())
			head := binary.BigEndian.AppendUint16([]byte{lastBinary, twoByteSize}, uint16(len(payload)))
			if len(payload) < twoByteSize {
				head = []byte{lastBinary, byte(len(payload))}
			}
			if key := []byte{1, 2, 3, 4}; schema.Direction(from) == schema.FromClient {
				head[1] |= masked
				head = append(head, key...)
				for i := range payload {
					payload[i] ^= key[i%len(key)]
				}
			}
			framed[from] = slices.Concat(framed[from], head, payload)
		}
	}
	return framed
}

type segment struct {
	from     schema.Direction
	seq, ack uint32
	flags    byte
	data     string
}

const flagFIN, flagSYN, flagACK = 0x01, 0x02, 0x10

// segmentsOf returns a whole connection, in which the client speaks and then the
// server. Each byte of cuts, in rotation, has the size of a segment in its low
// bits, and may have it sent twice or overtake the one before.
func segmentsOf(streams [3][]byte, cuts []byte, firstSeq uint32) []segment {
	const client, server, sizeBits, repeatBit, overtakeBit = schema.FromClient, schema.FromServer, 0x3F, 0x40, 0x80
	next := [3]uint32{client: firstSeq + 1, server: ^firstSeq + 1}
	all := []segment{{client, firstSeq, 0, flagSYN, ""}, {server, ^firstSeq, next[client], flagSYN | flagACK, ""}}
	cuts = append(slices.Clip(cuts), sizeBits)
	for _, from := range []schema.Direction{client, server} {
		for turn, rest := 0, string(streams[from]); rest != ""; turn++ {
			cut := cuts[turn%len(cuts)]
			s := segment{from, next[from], next[client+server-from], flagACK, rest[:min(len(rest), 1+int(cut&sizeBits))]}
			next[from] += uint32(len(s.data))
			rest = rest[len(s.data):]
			if cut&overtakeBit != 0 && turn > 0 {
				all = slices.Insert(all, len(all)-1, s)
			} else {
				all = append(all, s)
			}
			if cut&repeatBit != 0 {
				s.data += rest[:min(len(rest), turn%3)] // a retransmission may take in newer bytes
				all = append(all, s)
			}
		}
	}
	return append(all, segment{client, next[client], next[server], flagFIN | flagACK, ""}, segment{server, next[server], next[client] + 1, flagFIN | flagACK, ""})
}

// packet returns s in IPv4, between two ports of the loopback address.
func (s segment) packet() []byte {
	const headers, clientPort = 40, 50000
	source, destination := uint16(clientPort), uint16(serverPort)
	if s.from == schema.FromServer {
		source, destination = destination, source
	}
	order := binary.BigEndian
	b := append(order.AppendUint16([]byte{0x45, 0}, uint16(headers+len(s.data))), 0, 0, 0, 0, 64, 6, 0, 0, 127, 0, 0, 1, 127, 0, 0, 1)
	b = order.AppendUint16(order.AppendUint16(b, source), destination)
	b = order.AppendUint32(order.AppendUint32(b, s.seq), s.ack)
	return append(append(b, 0x50, s.flags, 0xFF, 0xFF, 0, 0, 0, 0), s.data...)
}

// captureFile returns a pcap file, or a pcapng one.
func captureFile(t testing.TB, segments []segment, ng bool) []byte {
	var file bytes.Buffer
	var write func(gopacket.CaptureInfo, []byte) error
	if ng {
		w, err := pcapgo.NewNgWriter(&file, layers.LinkTypeRaw)
		require.NoError(t, err)
		write = func(info gopacket.CaptureInfo, b []byte) error { return errors.Join(w.WritePacket(info, b), w.Flush()) }
	} else {
		w := pcapgo.NewWriter(&file)
		require.NoError(t, w.WriteFileHeader(65535, layers.LinkTypeRaw))
		write = w.WritePacket
	}
	for i, s := range segments {
		b := s.packet()
		require.NoError(t, write(gopacket.CaptureInfo{Timestamp: time.Unix(1, int64(i)*1000), CaptureLength: len(b), Length: len(b)}, b))
	}
	return file.Bytes()
}
