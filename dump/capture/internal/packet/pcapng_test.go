package packet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/gopacket/gopacket/layers"
	"github.com/stretchr/testify/require"
)

// A section makes the blocks of one, in its byte order.
type section struct{ binary.AppendByteOrder }

var little, big = section{binary.LittleEndian}, section{binary.BigEndian}

func (s section) words(values ...uint32) (b []byte) {
	for _, v := range values {
		b = s.AppendUint32(b, v)
	}
	return b
}

func (s section) halves(first, second uint16) []byte {
	return s.AppendUint16(s.AppendUint16(nil, first), second)
}

func (s section) block(kind uint32, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	body = append(body, make([]byte, -len(body)&3)...)
	size := uint32(blockFrame + len(body))
	return slices.Concat(s.words(kind, size), body, s.words(size))
}

// start returns a section's header and one raw interface.
func (s section) start(snapLength uint32, options ...[]byte) []byte {
	return append(s.block(sectionBlock, s.words(0x1A2B3C4D), s.halves(1, 0), s.words(0, 0)),
		s.block(interfaceBlock, s.halves(uint16(layers.LinkTypeRaw), 0), s.words(snapLength), slices.Concat(options...))...)
}

func (s section) packet(ticks uint32, data string) []byte {
	return s.block(packetBlock, s.words(0, 0, ticks, uint32(len(data)), uint32(len(data))), []byte(data))
}

func framesOf(file []byte) (all []frame, err error) {
	for f := newPcapng(bufio.NewReader(bytes.NewReader(file))); ; {
		p, err := f.next()
		if err != nil {
			return all, err
		}
		p.data = bytes.Clone(p.data)
		all = append(all, p)
	}
}

func TestEveryKindOfPcapngBlock(t *testing.T) {
	const names, resolution, offset = 4, 9, 14
	frames, err := framesOf(slices.Concat(
		little.start(3),
		little.packet(1_500_000, "one"),
		little.block(names, []byte("anything at all")),
		little.block(simplePacketBlock, little.words(5), []byte("two")),
		big.start(0, big.halves(resolution, 1), []byte{0x80 + 20, 0, 0, 0}, big.halves(offset, 8), big.words(0, 60)),
		big.packet(3<<18, "three"),
		big.block(obsoletePacketBlock, big.halves(0, 7), big.words(0, 0, 4, 6), []byte("four")),
	))
	require.Equal(t, io.EOF, err)
	require.Equal(t, []frame{
		{time.Unix(1, 500e6), layers.LinkTypeRaw, []byte("one"), 0},
		{time.Time{}, layers.LinkTypeRaw, []byte("two"), 2},
		{time.Unix(60, 750e6), layers.LinkTypeRaw, []byte("three"), 0},
		{time.Unix(60, 0), layers.LinkTypeRaw, []byte("four"), 2},
	}, frames)
}

func TestABrokenPcapngBlockIsRefusedWhereItStands(t *testing.T) {
	s := little
	good := little.packet(0, "good")
	for want, blocks := range map[string][][]byte{
		"contradict each other": {
			s.block(packetBlock, s.words(0, 0, 0, 40, 40), []byte("less")),
			s.block(packetBlock, s.words(0)),
			s.block(interfaceBlock, s.words(1, 0), s.halves(2, 99)),
			s.words(99, uint32(blockFrame+len(good)), blockFrame),
			s.words(packetBlock, 0, 0),
		},
		"the limit is 16777216":  {s.words(packetBlock, 1<<31, 0)},
		"has not been described": {s.block(packetBlock, s.words(1<<31, 0, 0, 0, 0))},
		"counts time too finely": {s.start(0, s.halves(9, 1), []byte{20})},
		"version 2 is not known": {s.block(sectionBlock, s.words(0x1A2B3C4D), s.halves(2, 0), s.words(0, 0))},
	} {
		for _, block := range blocks {
			frames, err := framesOf(slices.Concat(s.start(0), good, block, good, good))
			require.ErrorContains(t, err, want)
			require.Len(t, frames, 1)
		}
	}
}

func TestAHugePacketIsRefusedBeforeItIsBuffered(t *testing.T) {
	file := slices.Concat(little.words(0xA1B2C3D4), little.halves(2, 4), little.words(0, 0, 1<<30, 1), little.words(0, 0, 1<<30, 1<<30))
	r, err := NewReader(bufio.NewReader(bytes.NewReader(file)), 0)
	require.NoError(t, err)
	_, err = r.Read()
	require.ErrorContains(t, err, "packet 1: it claims 1073741824 bytes")
}
