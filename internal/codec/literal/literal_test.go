package literal_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/codec/literal"
)

func TestAppendIntAgreesWithStrconv(t *testing.T) {
	values := []int64{math.MinInt64, math.MaxInt64}
	for v := int64(-1100); v < 21_000; v++ {
		values = append(values, v)
	}
	for power := int64(1e18); power > 1; power /= 10 {
		values = append(values, power-1, power, power+1, power+20, -power)
	}
	for _, v := range values {
		require.Equal(t, "x="+strconv.FormatInt(v, 10), string(literal.AppendInt([]byte("x="), v)))
	}
}

func TestAppendTilesAlignsEveryTile(t *testing.T) {
	for width := 1; width <= len("-32768"); width++ {
		var tiles []byte
		var want []string
		for i := range 1 << 16 {
			tile := int16(i * 251) // each once, with short and long ones mixed
			tiles = binary.BigEndian.AppendUint16(tiles, uint16(tile))
			want = append(want, fmt.Sprintf("%*d", width, tile))
		}
		require.Equal(t, "["+strings.Join(want, ","), string(literal.AppendTiles([]byte("["), tiles, ',', width)))
	}
	require.Equal(t, "[", string(literal.AppendTiles([]byte("["), nil, ',', 1)))
}

func TestAppendTilesFitsAnyCapacity(t *testing.T) {
	tiles := []byte{0x80, 0, 0x80, 0, 0, 1, 0, 22, 1, 77}
	for capacity := range 32 {
		require.Equal(t, "-32768 -32768  1 22 333", string(literal.AppendTiles(make([]byte, 0, capacity), tiles, ' ', 2)))
	}
}

func TestAppendQuotedEscapesAtEveryOffset(t *testing.T) {
	spellings := map[string]string{
		`"`: `\"`, `\`: `\\`, "\n": `\n`, "\x01": `\u0001`, "\x1f": `\u001f`, "\x7f": `\u007f`,
		"\xc0\x80": `\u0000`, "\u009b": `\u009b`, "\u202e": `\u202e`, "é": "é",
		" ": " ", "!": "!", "#": "#", "/": "/", "[": "[", "]": "]", "~": "~",
	}
	for text, spelling := range spellings {
		for offset := range 20 {
			before := strings.Repeat("a", offset)
			after := strings.Repeat("z", 19-offset)
			require.Equal(t, `"`+before+spelling+after+`"`, string(literal.AppendQuoted(nil, []byte(before+text+after))))
		}
	}
}
