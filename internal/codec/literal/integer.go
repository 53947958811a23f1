package literal

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// AppendInt appends v in decimal. On the short numbers that most messages hold it
// is faster than strconv, which writes into a buffer of its own and copies that.
func AppendInt(dst []byte, v int64) []byte {
	switch {
	case v < 0:
		return strconv.AppendInt(dst, v, 10)
	case v < 10:
		return append(dst, '0'+byte(v))
	case v < 100:
		digits := threeDigits[v]
		return append(dst, byte(digits>>8), byte(digits>>16))
	case v < 1000:
		digits := threeDigits[v] | zeros
		return append(dst, byte(digits), byte(digits>>8), byte(digits>>16))
	case v < 10_000:
		thousands := uint32(v) / 1000
		digits := threeDigits[uint32(v)-1000*thousands] | zeros
		return append(dst, '0'+byte(thousands), byte(digits), byte(digits>>8), byte(digits>>16))
	}
	dst = AppendInt(dst, v/1000)
	digits := threeDigits[v%1000] | zeros
	return append(dst, byte(digits), byte(digits>>8), byte(digits>>16))
}

// AppendTiles appends big-endian 16-bit tiles in decimal, with a separator between
// them. Each is aligned to the right in at least width columns. It may overwrite
// the three bytes of dst's capacity that follow the result.
func AppendTiles(dst, tiles []byte, separator byte, width int) []byte {
	if len(tiles) == 0 {
		return dst
	}
	dst = slices.Grow(dst, 2*len(tiles))
	for len(tiles) > 0 {
		if width <= 3 {
			written, read := putShortTiles(dst[len(dst):cap(dst)], tiles, separator, width)
			dst = dst[:len(dst)+written]
			tiles = tiles[read:]
		}
		if len(tiles) > 0 {
			dst = append(AppendAligned(dst, int16(binary.BigEndian.Uint16(tiles)), width), separator)
			tiles = tiles[2:]
		}
	}
	return dst[:len(dst)-1]
}

// putShortTiles writes each tile and a separator, as long as they are from 0 to
// 999 and there is room. It stores four bytes whatever a tile's length, since a
// branch on that would often be mispredicted.
func putShortTiles(room, tiles []byte, separator byte, width int) (written, read int) {
	top := uint32(separator) << 24
	mostDropped := uint32(3 - width)
	lastTile := len(tiles) - 2
	lastStore := len(room) - 4
	for ; read <= lastTile && written <= lastStore; read += 2 {
		tile := uint(tiles[read])<<8 | uint(tiles[read+1])
		if tile >= 1000 {
			break
		}
		digits := threeDigits[tile]
		dropped := min(digits>>24, mostDropped) // leading spaces
		binary.LittleEndian.PutUint32(room[written:written+4], (digits&0xFFFFFF|top)>>(8*dropped&31))
		written += 4 - int(dropped)
	}
	return written, read
}

// AppendAligned appends a tile, aligned to the right in at least width columns.
func AppendAligned(dst []byte, tile int16, width int) []byte {
	for range width - TileWidth(tile) {
		dst = append(dst, ' ')
	}
	return AppendInt(dst, int64(tile))
}

// TileWidth returns the length of a tile in decimal.
func TileWidth(tile int16) int {
	var text [len("-32768")]byte
	return len(AppendInt(text[:0], int64(tile)))
}

// threeDigits has each number below 1,000 as three characters, aligned to the
// right with spaces, from the lowest byte up. The top byte counts the spaces.
var threeDigits = func() (all [1000]uint32) {
	for n := range uint32(len(all)) {
		text := [4]byte{' ', ' ', '0' + byte(n%10), 2}
		if n >= 10 {
			text[1] = '0' + byte(n/10%10)
			text[3]--
		}
		if n >= 100 {
			text[0] = '0' + byte(n/100)
			text[3]--
		}
		all[n] = binary.LittleEndian.Uint32(text[:])
	}
	return all
}()

// zeros, ORed into an entry of threeDigits, turns its spaces into zeros.
const zeros = '0' | '0'<<8 | '0'<<16
