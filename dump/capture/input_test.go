package capture_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const fileHeader, recordHeader = 24, 16

func segmentsOf(t *testing.T, file []byte) (all []packet.Segment) {
	r, err := packet.NewReader(bufio.NewReader(bytes.NewReader(file)), 0)
	require.NoError(t, err)
	for {
		s, err := r.Read()
		if err == io.EOF {
			return all
		}
		require.NoError(t, err)
		s.Data = bytes.Clone(s.Data)
		all = append(all, *s)
	}
}

// packets returns the film as IP packets.
func (f *film) packets(t *testing.T) (all [][]byte) {
	for file := f.pcap(t)[fileHeader:]; len(file) > 0; {
		end := recordHeader + binary.LittleEndian.Uint32(file[8:])
		all = append(all, file[recordHeader:end])
		file = file[end:]
	}
	return all
}

// A format is a way to store packets in a pcap file.
type format struct {
	link   layers.LinkType
	header string // of each frame
	pad    int    // the least size of one
	snap   int
	big    bool
	nano   bool
}

func (f format) file(packets [][]byte) []byte {
	order := map[bool]binary.AppendByteOrder{false: binary.LittleEndian, true: binary.BigEndian}[f.big]
	magic, unit := uint32(0xa1b2c3d4), 1000
	if f.nano {
		magic, unit = 0xa1b23c4d, 1e6
	}
	words := func(file []byte, values ...int) []byte {
		for _, v := range values {
			file = order.AppendUint32(file, uint32(v))
		}
		return file
	}
	file := words(order.AppendUint16(order.AppendUint16(order.AppendUint32(nil, magic), 2), 4), 0, 0, 1<<16, int(f.link))
	for i, p := range packets {
		frame := append([]byte(f.header), p...)
		frame = append(frame, make([]byte, max(0, f.pad-len(frame)))...)
		kept := len(frame)
		if f.snap > 0 {
			kept = min(kept, f.snap)
		}
		file = append(words(file, int(opening.Unix()), i*unit, kept, len(frame)), frame[:kept]...)
	}
	return file
}

func pcapng(t *testing.T, packets [][]byte) []byte {
	var file bytes.Buffer
	w, err := pcapgo.NewNgWriter(&file, layers.LinkTypeRaw)
	require.NoError(t, err)
	_, err = w.AddInterface(pcapgo.NgInterface{LinkType: layers.LinkTypeNull})
	require.NoError(t, err)
	for i, p := range packets {
		if i%2 == 1 {
			p = append([]byte{2, 0, 0, 0}, p...)
		}
		info := gopacket.CaptureInfo{Timestamp: opening.Add(time.Duration(i) * time.Millisecond), CaptureLength: len(p), Length: len(p), InterfaceIndex: i % 2}
		require.NoError(t, w.WritePacket(info, p))
	}
	require.NoError(t, w.Flush())
	return file.Bytes()
}

func zip(data []byte) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	w.Write(data)
	w.Close()
	return file.Bytes()
}

func TestEveryKindOfCaptureFile(t *testing.T) {
	const macs = "\x02\x00\x00\x00\x00\x01\x02\x00\x00\x00\x00\x02"
	for address, version := range map[string]struct {
		etherType string
		raw       layers.LinkType
	}{game: {"\x08\x00", layers.LinkTypeIPv4}, "[2001:db8::1]:7423": {"\x86\xdd", layers.LinkTypeIPv6}} {
		f := party(address, 5)
		packets := f.packets(t)
		ip := version.etherType
		want := f.requireAll(t, duskz)
		for name, file := range map[string][]byte{
			"Ethernet, padded":        format{link: layers.LinkTypeEthernet, header: macs + ip, pad: 90}.file(packets),
			"VLAN":                    format{link: layers.LinkTypeEthernet, header: macs + "\x81\x00\x00\x07" + ip}.file(packets),
			"two VLAN tags":           format{link: layers.LinkTypeEthernet, header: macs + "\x88\xa8\x00\x07\x81\x00\x00\x08" + ip}.file(packets),
			"BSD loopback":            format{link: layers.LinkTypeNull, header: "\x1e\x00\x00\x00"}.file(packets),
			"OpenBSD loopback":        format{link: layers.LinkTypeLoop, header: "\x00\x00\x00\x02"}.file(packets),
			"one version of IP":       format{link: version.raw}.file(packets),
			"Linux cooked":            format{link: layers.LinkTypeLinuxSLL, header: "\x00\x00" + macs + ip}.file(packets),
			"Linux cooked 2":          format{link: layers.LinkTypeLinuxSLL2, header: ip + macs + macs[:6]}.file(packets),
			"big-endian":              format{link: layers.LinkTypeRaw, big: true}.file(packets),
			"nanoseconds":             format{link: layers.LinkTypeRaw, nano: true}.file(packets),
			"big-endian, nanoseconds": format{link: layers.LinkTypeRaw, big: true, nano: true}.file(packets),
			"pcapng of two links":     pcapng(t, packets),
			"gzipped":                 zip(f.pcap(t)),
			"gzipped pcapng":          zip(pcapng(t, packets)),
			"as hex":                  []byte(hex.Dump(f.pcap(t))),
			"gzipped, as base64":      base64.StdEncoding.AppendEncode(nil, zip(f.pcap(t))),
		} {
			t.Run(address+"/"+name, func(t *testing.T) {
				for _, r := range []result{read(file, duskz), readFrom(iotest.OneByteReader(bytes.NewReader(file)), duskz)} {
					require.NoError(t, r.err)
					require.Empty(t, r.notes)
					require.Equal(t, want.lines, r.lines)
					require.Equal(t, want.events[9].Origin, r.events[9].Origin)
				}
			})
		}
	}
}

func TestIPFragmentsAreJoined(t *testing.T) {
	for address, header := range map[string]int{game: 20, "[2001:db8::1]:7423": 40} {
		f := party(address, 1460)
		var pieces [][]byte
		for id, p := range f.packets(t) {
			for offset := (len(p) - header - 1) &^ 15; offset >= 0; offset -= 16 { // last first
				data := p[header+offset : min(header+offset+16, len(p))]
				more := map[bool]int{true: 1}[header+offset+16 < len(p)]
				piece := bytes.Clone(p[:header])
				if header == 20 {
					binary.BigEndian.PutUint16(piece[2:], uint16(header+len(data)))
					binary.BigEndian.PutUint32(piece[4:], uint32(id<<16|more<<13|offset/8))
				} else {
					binary.BigEndian.PutUint16(piece[4:], uint16(8+len(data)))
					piece[6] = byte(layers.IPProtocolIPv6Fragment)
					piece = binary.BigEndian.AppendUint64(piece, uint64(layers.IPProtocolTCP)<<56|uint64(offset|more)<<32|uint64(id))
				}
				pieces = append(pieces, append(piece, data...))
			}
		}
		require.Equal(t, f.sent, read(format{link: layers.LinkTypeRaw}.file(pieces), duskz).lines)
	}
}

func TestPacketsThatCanNotBeReadAreReported(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(server, 99, chat("This line is longer than the snap length allows."))
	c.say(server, 99, chat("one"), chat("two"), chat("three"))
	packets := c.packets(t)

	r := read(format{link: layers.LinkTypeRaw, snap: 40 + 30}.file(packets), duskz)
	require.Equal(t, c.sent[1:], r.lines)
	require.True(t, r.loss)
	require.Contains(t, r.notes, "byte 30: the snap length cut 22 bytes off a packet")

	r = read(format{link: layers.LinkTypeIEEE802_11}.file(packets), duskz)
	require.True(t, r.loss)
	require.Contains(t, r.notes, "can't read 5 packets of link type 105")

	udp := bytes.Clone(packets[0])
	udp[9] = byte(layers.IPProtocolUDP)
	r = read(format{link: layers.LinkTypeRaw}.file(append(packets, udp, udp[:12])), duskz)
	require.Equal(t, c.sent, r.lines)
	require.Contains(t, r.notes, "left out 1 UDP packet")
	require.Contains(t, r.notes, "left out 1 packet with broken or cut-off headers")
}

func TestAFileThatEndsAtAnyByte(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(client, 99, login("ada"))
	c.say(server, 99, welcome(1))
	for _, file := range [][]byte{c.pcap(t), pcapng(t, c.packets(t)), zip(c.pcap(t))} {
		clean := 0
		for size := range len(file) {
			r := read(file[:size], capture.Options{Input: capture.Pcap})
			require.True(t, slices.Equal(c.sent[:len(r.lines)], r.lines))
			if r.err == nil {
				clean++
			} else {
				require.ErrorIs(t, r.err, io.ErrUnexpectedEOF, "at %d", size)
			}
		}
		require.LessOrEqual(t, clean, len(c.segments)+2, "only an end between packets or blocks is clean")
	}
}

func TestAutoTellsTheInputsApart(t *testing.T) {
	for _, m := range []dusk.Message{login("ada"), command("n"), move(1), dusk.Notify(1), dusk.Custom(65, 128, []byte("text")), dusk.Notify(13).For(0x0d0a)} {
		data := wire(m)
		for _, input := range [][]byte{
			data, zip(data), hex.AppendEncode(nil, data), []byte(hex.Dump(data)), zip([]byte(hex.Dump(data))), []byte("\x1b[32m" + hex.Dump(data)),
			base64.StdEncoding.AppendEncode(nil, data), append(base64.RawURLEncoding.AppendEncode(nil, data), '\n'),
		} {
			r := read(input, duskz)
			require.NoError(t, r.err, "%q", input)
			require.Equal(t, data, r.wire(schema.Either), "%q", input)
		}
	}
	require.Zero(t, read(nil, duskz))
}

func TestAnErrorSaysWhatTheInputWasTakenFor(t *testing.T) {
	for input, want := range map[string]string{
		"\x06\x17\x00\x05no":              "taken for raw bytes)",
		"06 17 00 05 6e\n":                "taken for hex",
		"06 17 00 01 6\n":                 "line 1, column 13: an odd number of hex digits",
		"BhcAAW4GFwAFbm8=\n":              "taken for base64",
		string(zip([]byte("06 17 00\n"))): "taken for gzipped hex",
		string(zip(zip([]byte{1, 1}))):    "gzipped twice",
		"MSG_CHAT=7 string \"hi\"\n":      "a dump already",
		`{"type":"notify","name":1}`:      "a dump already",
		"Dear reader, this is prose.\n":   "neither hex nor base64",
	} {
		require.ErrorContains(t, read([]byte(input), duskz).err, want, "%q", input)
	}
	err := read([]byte("06 17 00 05 6e"), capture.Options{Input: capture.Hex}).err
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NotContains(t, err.Error(), "taken for")
}

func TestAHandlersErrorEndsTheReading(t *testing.T) {
	full := errors.New("full")
	for _, input := range [][]byte{wire(chat("a"), chat("b")), party(game, 99).pcap(t)} {
		calls := 0
		require.ErrorIs(t, capture.Read(bytes.NewReader(input), duskz, func(capture.Event) error { calls++; return full }), full)
		require.Equal(t, 1, calls)
	}
}

func TestLiveInputGivesEachMessageAsItCompletes(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(client, 99, command("north"))
	joined := &film{segments: c.segments[3:]}
	data := wire(command("north"))
	for name, test := range map[string]struct {
		input []byte
		wait  time.Duration
	}{
		"raw":                {data, 0},
		"hex":                {append(hex.AppendEncode(nil, data), '\n'), 0},
		"base64":             {append(base64.StdEncoding.AppendEncode(nil, data), '\n'), 0},
		"pcap":               {c.pcap(t), 100 * time.Millisecond},
		"pcapng":             {pcapng(t, c.packets(t)), 100 * time.Millisecond},
		"pcap, no handshake": {joined.pcap(t), 1100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				input, feed := io.Pipe()
				defer feed.Close()
				var r result
				flushed := make(chan int, 100)
				options := duskz
				options.Idle = func() error { flushed <- len(r.lines); return nil }
				go capture.Read(input, options, r.add)
				start := time.Now()
				feed.Write(test.input)
				for <-flushed == 0 {
					require.Less(t, time.Since(start), time.Minute)
				}
				require.LessOrEqual(t, time.Since(start), test.wait)
			})
		})
	}
}
