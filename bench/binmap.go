package main

import (
	"encoding/binary"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/duskmsg/duskmsg/bench/internal/msgptuple"
)

// Generated code writes a map tile by tile. Someone who cared for its speed
// would send the tiles as one MessagePack bin, and convert them in a loop.

func appendBinMap(m *msgptuple.Map, b []byte) ([]byte, error) {
	header := [...]int16{m.X, m.Y, m.Width, m.Height, m.Ground, m.Layers}
	b = msgp.AppendArrayHeader(b, uint32(len(header)+1))
	for _, v := range header {
		b = msgp.AppendInt16(b, v)
	}
	b = msgp.AppendBytesHeader(b, uint32(2*len(m.Tiles)))
	out := sized(b, 2*len(m.Tiles))
	bin := out[len(b):]
	for i, tile := range m.Tiles {
		binary.LittleEndian.PutUint16(bin[2*i:2*i+2], uint16(tile))
	}
	return out, nil
}

func readBinMap(m *msgptuple.Map, b []byte) error {
	_, b, err := msgp.ReadArrayHeaderBytes(b)
	if err != nil {
		return err
	}
	for _, v := range [...]*int16{&m.X, &m.Y, &m.Width, &m.Height, &m.Ground, &m.Layers} {
		if *v, b, err = msgp.ReadInt16Bytes(b); err != nil {
			return err
		}
	}
	bin, _, err := msgp.ReadBytesZC(b)
	tiles := slices.Grow(m.Tiles[:0], len(bin)/2)[:len(bin)/2]
	for i := range tiles {
		tiles[i] = int16(binary.LittleEndian.Uint16(bin[2*i : 2*i+2]))
	}
	m.Tiles = tiles
	return err
}
