package wire

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/tiles"
)

// A TileMap is the value of a map: a rectangle of tiles, in layers.
type TileMap struct {
	X      int16 `json:"x"`
	Y      int16 `json:"y"`
	Width  int16 `json:"width"`
	Height int16 `json:"height"`
	Ground int16 `json:"ground"` // the layer that entities stand on
	Layers int16 `json:"layers"`

	// Tiles holds Layers*Height*Width tiles, row by row and layer after layer.
	Tiles []int16 `json:"tiles"`
}

// AppendMap appends a map.
func AppendMap(b []byte, name Name, m TileMap) ([]byte, error) {
	const maxTiles = (scan.MaxSize - 14) / 2
	area := int64(m.Width) * int64(m.Height)
	switch want := area * int64(m.Layers); {
	case m.Width < 0 || m.Height < 0 || m.Layers < 0:
		return b, refuse(name, cause.ErrCount, "a map's width, height or layer count is negative")
	case area == 0 && m.Layers > scan.MaxEmptyLayers:
		return b, refuse(name, cause.ErrCount, fmt.Sprintf("a map with no area has at most %d layers", scan.MaxEmptyLayers))
	case want != int64(len(m.Tiles)):
		return b, refuse(name, cause.ErrCount, fmt.Sprintf("%d tiles, but width, height and layers make %d", len(m.Tiles), want))
	case want > maxTiles:
		return b, refuse(name, cause.ErrTooLarge, "a message is smaller than 2 GiB")
	}
	b = appendInt16s(append(b, scan.Map, byte(name)), m.X, m.Y, m.Width, m.Height, m.Ground, m.Layers)
	return tiles.Encode(b, m.Tiles), nil
}

// ConsumeMap reads a map. Its Tiles are dst with the tiles appended.
func (c *Cursor) ConsumeMap(dst []int16) (m TileMap) {
	body, ok := c.body(TypeMap)
	if !ok {
		return TileMap{Tiles: dst}
	}
	m.X, m.Y, m.Width, m.Height = body.Int16(), body.Int16(), body.Int16(), body.Int16()
	m.Ground, m.Layers = body.Int16(), body.Int16()
	m.Tiles = tiles.Decode(dst, body)
	return m
}
