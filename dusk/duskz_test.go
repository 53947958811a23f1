package dusk_test

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

func TestJavaVectors(t *testing.T) {
	for _, v := range duskztest.Vectors(t, "vectors.jsonl", "vectors-large.jsonl.gz") {
		t.Run(v.Label, func(t *testing.T) {
			m, err := dusk.Parse(v.Bytes)
			require.NoError(t, err)
			require.Equal(t, string(v.Bytes), m.Wire())

			ours, err := m.MarshalJSON()
			require.NoError(t, err)
			require.JSONEq(t, string(v.JSON), string(ours))

			// JSONEq can't tell lone surrogates apart, but the bytes can.
			for _, text := range [][]byte{v.JSON, ours} {
				var back dusk.Message
				require.NoError(t, back.UnmarshalJSON(text))
				require.True(t, back.Equal(m))
			}

			if rebuilt := rebuild(m); bytes.Contains(ours, []byte(`\ud`)) {
				require.ErrorIs(t, rebuilt.Err(), dusk.ErrString)
			} else {
				require.NoError(t, rebuilt.Err())
				require.True(t, rebuilt.Equal(m))
			}
		})
	}
}

// rebuild makes m again from what its accessors return.
func rebuild(m dusk.Message) (out dusk.Message) {
	switch name := m.Name(); m.Type() {
	case dusk.TypeList:
		var fields []dusk.Message
		for f := range m.Fields() {
			fields = append(fields, rebuild(f))
		}
		out = dusk.List(name, fields...)
	case dusk.TypeNotify:
		out = dusk.Notify(name)
	case dusk.TypeByte:
		out = remake(name, m.Byte, dusk.Byte)
	case dusk.TypeShort:
		out = remake(name, m.Short, dusk.Short)
	case dusk.TypeInt:
		out = remake(name, m.Int, dusk.Int)
	case dusk.TypeLong:
		out = remake(name, m.Long, dusk.Long)
	case dusk.TypeFloat:
		out = remake(name, m.Float, dusk.Float)
	case dusk.TypeDouble:
		out = remake(name, m.Double, dusk.Double)
	case dusk.TypeString:
		out = remake(name, m.Text, dusk.String)
	case dusk.TypeBytes:
		out = remake(name, m.Bytes, dusk.Bytes)
	case dusk.TypeMap:
		out = remake(name, m.Map, dusk.Map)
	case dusk.TypeEntityUpdate:
		return remake(name, m.EntityUpdate, dusk.EntityUpdate)
	case dusk.TypeStrings:
		out = remake(name, m.Strings, func(n dusk.Name, v []string) dusk.Message { return dusk.Strings(n, v...) })
	case dusk.TypeTransaction:
		out = remake(name, m.Transaction, func(n dusk.Name, v []dusk.Item) dusk.Message { return dusk.Transaction(n, v...) })
	default:
		out = remake(name, m.Payload, func(n dusk.Name, v []byte) dusk.Message { return dusk.Custom(n, m.Type(), v) })
	}
	if id, ok := m.EntityID(); ok {
		return out.For(id)
	}
	return out
}

func remake[T any](name dusk.Name, read func() (T, error), construct func(dusk.Name, T) dusk.Message) dusk.Message {
	v, err := read()
	if err != nil {
		return dusk.Invalid(err)
	}
	return construct(name, v)
}

func TestJavaBadInput(t *testing.T) {
	causes := map[string]error{
		"truncated":    io.ErrUnexpectedEOF,
		"unknown-type": dusk.ErrUnknownType,
		"bad-count":    dusk.ErrCount,
		"bad-string":   dusk.ErrString,
		"too-large":    dusk.ErrTooLarge,
		"too-deep":     dusk.ErrTooDeep,
	}
	for _, v := range duskztest.Vectors(t, "bad-input.jsonl") {
		t.Run(v.Label, func(t *testing.T) {
			require.Contains(t, causes, v.Expect)
			_, parsed := dusk.Parse(v.Bytes)
			require.ErrorIs(t, parsed, causes[v.Expect])
			_, read := dusk.NewReader(iotest.OneByteReader(bytes.NewReader(v.Bytes))).Read()
			require.Equal(t, parsed, read)
		})
	}
}

func TestJavaCaptures(t *testing.T) {
	for _, stream := range duskztest.Streams {
		t.Run(stream, func(t *testing.T) {
			r := dusk.NewReader(bytes.NewReader(duskztest.Read(t, stream+".bin")))
			for line := range bytes.Lines(duskztest.Read(t, stream+".jsonl")) {
				m, err := r.Read()
				require.NoError(t, err)
				ours, err := m.MarshalJSON()
				require.NoError(t, err)
				require.JSONEq(t, string(line), string(ours))
			}
			_, err := r.Read()
			require.Equal(t, io.EOF, err)
		})
	}
}
