package docs

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// The vectors are version 1 of their formats. Lines may be added, and none may change.
type vector struct {
	Label, Hex, Text, Error string
	JSON                    json.RawMessage
	Values                  []packedValue
}

func eachVector(t *testing.T, file string, test func(t *testing.T, v vector, data []byte)) {
	lines, err := os.ReadFile("vectors/" + file)
	require.NoError(t, err)
	require.NotEmpty(t, lines)
	for line := range bytes.Lines(lines) {
		var v vector
		require.NoError(t, json.Unmarshal(line, &v))
		data, err := hex.DecodeString(v.Hex)
		require.NoError(t, err)
		t.Run(v.Label, func(t *testing.T) { test(t, v, data) })
	}
}

func TestMessageVectors(t *testing.T) {
	eachVector(t, "messages.jsonl", func(t *testing.T, v vector, data []byte) {
		m, err := dusk.Parse(data)
		require.NoError(t, err)
		written, err := m.MarshalJSON()
		require.NoError(t, err)
		require.JSONEq(t, string(v.JSON), string(written))
		for _, form := range []string{v.Text, string(v.JSON)} {
			read, err := dump.NewReader(strings.NewReader(form), nil).Read()
			require.NoError(t, err)
			require.Equal(t, string(data), read.Wire())
		}
	})
}

func TestBadVectors(t *testing.T) {
	causes := map[string]error{
		"truncated": io.ErrUnexpectedEOF, "unknown type": dusk.ErrUnknownType, "string": dusk.ErrString, "count": dusk.ErrCount,
		"too deep": dusk.ErrTooDeep, "too large": dusk.ErrTooLarge, "trailing": dusk.ErrTrailing,
	}
	eachVector(t, "bad.jsonl", func(t *testing.T, v vector, data []byte) {
		_, err := dusk.Parse(data)
		require.Error(t, err)
		require.ErrorIs(t, err, causes[v.Error])
	})
}

func TestPackedVectors(t *testing.T) {
	eachVector(t, "packed.jsonl", func(t *testing.T, v vector, data []byte) {
		var c packed.Composer
		var p packed.Parser
		p.Reset(data)
		for _, value := range v.Values {
			require.Equal(t, value, value.composeAndParse(t, &c, &p))
		}
		require.NoError(t, p.Close())
		payload, err := c.AppendPayload(nil)
		require.NoError(t, err)
		require.Equal(t, data, payload)
	})
}

type packedValue struct {
	As, Text    string
	Int         int64
	Float, Step float64
	Min, Max    int64
	Width       int
	Table       []string
}

// composeAndParse writes v to c, and returns the value of its kind that p has next.
func (v packedValue) composeAndParse(t *testing.T, c *packed.Composer, p *packed.Parser) packedValue {
	got := v
	got.Int, got.Float, got.Text = 0, 0, ""
	var unsigned uint64
	switch v.As {
	case "Bool":
		c.Bool(v.Int == 1)
		p.Bits(&unsigned, 1)
	case "Bits":
		c.Bits(uint64(v.Int), v.Width)
		p.Bits(&unsigned, v.Width)
	case "SignedBits":
		c.SignedBits(v.Int, v.Width)
		p.SignedBits(&got.Int, v.Width)
	case "Uvarint":
		c.Uvarint(uint64(v.Int))
		p.Uvarint(&unsigned)
	case "Varint":
		c.Varint(v.Int)
		p.Varint(&got.Int)
	case "Small":
		c.Small(uint64(v.Int))
		p.Small(&unsigned)
	case "SignedSmall":
		c.SignedSmall(v.Int)
		p.SignedSmall(&got.Int)
	case "IntIn":
		c.IntIn(v.Int, packed.NewIntRange(v.Min, v.Max))
		p.IntIn(&got.Int, packed.NewIntRange(v.Min, v.Max))
	case "Float64":
		c.Float64(v.Float)
		p.Float64(&got.Float)
	case "FloatIn":
		within := packed.NewFloatRange(float64(v.Min), float64(v.Max), v.Step)
		c.FloatIn(v.Float, within)
		p.FloatIn(&got.Float, within)
	case "String":
		c.String(v.Text)
		p.String(&got.Text)
	case "StringIn":
		table, err := packed.NewStringTable(v.Table...)
		require.NoError(t, err)
		c.StringIn(v.Text, table)
		p.StringIn(&got.Text, table)
	default:
		t.Fatalf("no method %s", v.As)
	}
	got.Int += int64(unsigned)
	return got
}
