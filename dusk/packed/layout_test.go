package packed_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

type (
	C = packed.Composer
	P = packed.Parser
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// payloadOf packs ones and zeros, and the end mark, without the package's help.
func payloadOf(row string) []byte {
	row = strings.ReplaceAll(row, " ", "") + "1"
	payload := make([]byte, (len(row)+7)/8)
	for i := range row {
		payload[i/8] |= (row[i] - '0') << (7 - i%8)
	}
	return payload
}

func parserOf(row string) *P { return new(P).Reset(payloadOf(row)) }

func rowOf(payload []byte) string {
	var row strings.Builder
	for _, b := range payload {
		fmt.Fprintf(&row, "%08b", b)
	}
	return strings.TrimSuffix(strings.TrimRight(row.String(), "0"), "1")
}

func written(c *C) string { return rowOf(must(c.AppendPayload(nil))) }

func zeros(n int) string { return strings.Repeat("0", n) }
func ones(n int) string  { return strings.Repeat("1", n) }

// A codec is a pair of methods, with whatever they share.
type codec[T any] struct {
	write func(*C, T) *C
	read  func(*P, *T) *P
}

func plain[T any](write func(*C, T) *C, read func(*P, *T) *P) codec[T] { return codec[T]{write, read} }

func with[T, S any](write func(*C, T, S) *C, read func(*P, *T, S) *P, shared S) codec[T] {
	return codec[T]{
		func(c *C, v T) *C { return write(c, v, shared) },
		func(p *P, v *T) *P { return read(p, v, shared) },
	}
}

// copy reads a value and writes it again.
func (k codec[T]) copy(p *P, c *C) {
	var v T
	if k.read(p, &v).Err() == nil {
		k.write(c, v)
	}
}

// is checks the bits of v at every offset in and across a word, and that every
// shorter row is refused and leaves the variable alone.
func (k codec[T]) is(t *testing.T, v T, row string) {
	t.Helper()
	row = strings.ReplaceAll(row, " ", "")
	for offset := range 65 {
		c := k.write(new(C).Bits(1<<offset-1, offset), v)
		require.Equal(t, ones(offset)+row, written(c))
		var got T
		require.NoError(t, k.read(parserOf(ones(offset)+row).Bits(new(uint64), offset), &got).Close())
		require.Equal(t, v, got)
	}
	for n := range len(row) {
		var got T
		require.ErrorIs(t, k.read(parserOf(row[:n]), &got).Err(), io.ErrUnexpectedEOF, "cut to %d bits", n)
		require.Zero(t, got)
	}
}

func (k codec[T]) refusesRow(t *testing.T, row string, cause error) {
	t.Helper()
	var got T
	p := k.read(parserOf("101"+row).Bits(new(uint64), 3), &got)
	requireFault(t, p.Err(), cause)
	require.Zero(t, got)
	require.True(t, p.AtEnd())
}

func (k codec[T]) refusesValue(t *testing.T, v T, cause error) {
	t.Helper()
	requireFault(t, k.write(new(C).Bits(5, 3), v).Err(), cause)
}

func requireFault(t *testing.T, err, cause error) {
	t.Helper()
	require.ErrorIs(t, err, cause)
	require.IsType(t, &dusk.Error{}, err)
	require.Regexp(t, `bit \d+ of the payload`, err.Error())
}

var (
	uvarint = plain((*C).Uvarint, (*P).Uvarint)
	varint  = plain((*C).Varint, (*P).Varint)
	small   = plain((*C).Small, (*P).Small)
	signed  = plain((*C).SignedSmall, (*P).SignedSmall)
	text    = plain((*C).String, (*P).String)
	blob    = plain((*C).Bytes, (*P).Bytes)
	race    = with((*C).StringIn, (*P).StringIn, must(packed.NewStringTable("elf", "orc", "a")))
	command = with((*C).Symbol, (*P).Symbol, must(packed.NewHuffman([]uint64{2, 0, 9, 0, 4})))
)

func unsignedBits(n int) codec[uint64] { return with((*C).Bits, (*P).Bits, n) }
func signedBits(n int) codec[int64]    { return with((*C).SignedBits, (*P).SignedBits, n) }

func intIn(lo, hi int64) codec[int64] {
	return with((*C).IntIn, (*P).IntIn, packed.NewIntRange(lo, hi))
}

func floatIn(lo, hi, step float64) codec[float64] {
	return with((*C).FloatIn, (*P).FloatIn, packed.NewFloatRange(lo, hi, step))
}

func float32In(lo, hi, step float64) codec[float32] {
	return with((*C).Float32In, (*P).Float32In, packed.NewFloatRange(lo, hi, step))
}

func TestLayouts(t *testing.T) {
	plain((*C).Bool, (*P).Bool).is(t, true, "1")
	plain((*C).Bool, (*P).Bool).is(t, false, "0")
	plain((*C).Uint8, (*P).Uint8).is(t, 0x81, "10000001")
	plain((*C).Uint16, (*P).Uint16).is(t, 0x8003, "10000000 00000011")
	plain((*C).Uint32, (*P).Uint32).is(t, 1<<31+2, "1"+zeros(29)+"10")
	plain((*C).Uint64, (*P).Uint64).is(t, 1<<63+2, "1"+zeros(61)+"10")
	plain((*C).Int8, (*P).Int8).is(t, -2, ones(7)+"0")
	plain((*C).Int16, (*P).Int16).is(t, -2, ones(15)+"0")
	plain((*C).Int32, (*P).Int32).is(t, -2, ones(31)+"0")
	plain((*C).Int64, (*P).Int64).is(t, -2, ones(63)+"0")
	plain((*C).Float32, (*P).Float32).is(t, -1.5, "1 01111111 1"+zeros(22))
	plain((*C).Float64, (*P).Float64).is(t, -1.5, "1 01111111111 1"+zeros(51))
	unsignedBits(0).is(t, 0, "")
	unsignedBits(5).is(t, 6, "00110")
	signedBits(0).is(t, 0, "")
	signedBits(4).is(t, -8, "1000")
	signedBits(4).is(t, 7, "0111")
	signedBits(64).is(t, math.MinInt64, "1"+zeros(63))

	uvarint.is(t, 127, "01111111")
	uvarint.is(t, 300, "10101100 00000010")
	uvarint.is(t, math.MaxUint64, ones(72)+"00000001")
	varint.is(t, -2, "00000011")
	varint.is(t, math.MinInt64, ones(72)+"00000001")
	small.is(t, 0, "1")
	small.is(t, 1, "010")
	small.is(t, 6, "00111")
	small.is(t, 1<<32-2, zeros(31)+ones(32))
	small.is(t, 1<<32-1, zeros(32)+"1"+zeros(32))
	small.is(t, math.MaxUint64-1, zeros(63)+ones(64))
	small.is(t, math.MaxUint64, zeros(64)+"1"+zeros(64))
	signed.is(t, -1, "010")
	signed.is(t, 1, "011")

	intIn(7, 7).is(t, 7, "")
	intIn(-3, 4).is(t, 4, "111")
	intIn(0, 359).is(t, 90, "001011010")
	intIn(math.MinInt64, math.MaxInt64).is(t, math.MaxInt64, ones(64))
	intIn(math.MinInt64, math.MaxInt64).is(t, math.MinInt64, zeros(64))
	floatIn(-1, 1, 0.25).is(t, 0.5, "0110")
	floatIn(2, 2, 1).is(t, 2, "")
	floatIn(0, 1, 0.4).is(t, 1, "11") // the last step is cut short at the maximum
	float32In(-0.1, 0.1, 0.05).is(t, 0.1, "100")
	float32In(-0.1, 0.1, 0.05).is(t, -0.1, "000")

	text.is(t, "", "00000000")
	text.is(t, "\x00é", "00000011 00000000 11000011 10101001")
	blob.is(t, []byte{0xFF}, "00000001 11111111")
	race.is(t, "orc", "1 01")
	race.is(t, "b", "0 00000001 01100010")
	command.is(t, 2, "0")
	command.is(t, 4, "10")
	command.is(t, 0, "110")
	command.is(t, 3, "111 011")
}

func TestBadBitsAreRefused(t *testing.T) {
	uvarint.refusesRow(t, "10000001 00000000", dusk.ErrSyntax)
	uvarint.refusesRow(t, ones(72)+"00000010", dusk.ErrRange)
	uvarint.refusesRow(t, ones(200), dusk.ErrRange)
	small.refusesRow(t, zeros(65)+ones(70), dusk.ErrRange)
	small.refusesRow(t, zeros(64)+"1"+zeros(63)+"1", dusk.ErrRange)
	unsignedBits(65).refusesRow(t, ones(70), dusk.ErrCount)
	signedBits(-1).refusesRow(t, ones(70), dusk.ErrCount)
	intIn(0, 359).refusesRow(t, "101101000", dusk.ErrRange)
	intIn(1, 0).refusesRow(t, zeros(70), dusk.ErrRange)
	floatIn(-1, 1, 0.25).refusesRow(t, "1001", dusk.ErrRange)
	floatIn(0, 1, 0).refusesRow(t, zeros(70), dusk.ErrRange)
	float32In(0, 1e300, 1e300).refusesRow(t, "1", dusk.ErrRange)
	text.refusesRow(t, "00000001 11111111", dusk.ErrString)
	blob.refusesRow(t, ones(72)+"00000001", io.ErrUnexpectedEOF)
	race.refusesRow(t, "1 11", dusk.ErrRange)
	race.refusesRow(t, "0 00000001 01100001", dusk.ErrSyntax)
	command.refusesRow(t, "111 010", dusk.ErrSyntax)
	command.refusesRow(t, "111 101", dusk.ErrRange)

	require.ErrorIs(t, packed.ParseIntIn(parserOf("10000000"), new(int8), packed.NewIntRange(0, 255)).Err(), dusk.ErrRange)
	require.ErrorIs(t, packed.ParseIntIn(parserOf("0"), new(uint64), packed.NewIntRange(-1, 0)).Err(), dusk.ErrRange)
	require.ErrorIs(t, parserOf("0").Close(), dusk.ErrTrailing)
	for _, payload := range [][]byte{nil, {0}, {0x80, 0}} {
		requireFault(t, new(P).Reset(payload).Err(), dusk.ErrSyntax)
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	unsignedBits(3).refusesValue(t, 8, dusk.ErrRange)
	unsignedBits(-1).refusesValue(t, 0, dusk.ErrCount)
	signedBits(65).refusesValue(t, 0, dusk.ErrCount)
	signedBits(4).refusesValue(t, 8, dusk.ErrRange)
	signedBits(4).refusesValue(t, -9, dusk.ErrRange)
	signedBits(0).refusesValue(t, -1, dusk.ErrRange)
	intIn(0, 359).refusesValue(t, 360, dusk.ErrRange)
	intIn(0, 359).refusesValue(t, -1, dusk.ErrRange)
	intIn(1, 0).refusesValue(t, 0, dusk.ErrRange)
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1.000001, -1e-30} {
		floatIn(0, 1, 0.1).refusesValue(t, v, dusk.ErrRange)
		float32In(0, 1, 0.1).refusesValue(t, float32(v), dusk.ErrRange)
	}
	float32In(0, 1e300, 1e299).refusesValue(t, float32(math.Inf(1)), dusk.ErrRange)
	floatIn(0, 0, 0).refusesValue(t, 0, dusk.ErrRange)
	text.refusesValue(t, "\xff", dusk.ErrString)
	race.refusesValue(t, "\xff", dusk.ErrString)
	command.refusesValue(t, 5, dusk.ErrRange)
	command.refusesValue(t, -1, dusk.ErrRange)
	for _, c := range []*C{new(C).Grow(-1), new(C).Truncate(-1), new(C).Truncate(1)} {
		requireFault(t, c.Err(), dusk.ErrCount)
	}
	requireFault(t, new(C).Grow(math.MaxInt).Err(), dusk.ErrTooLarge)
}

func TestMissingTablesAreErrors(t *testing.T) {
	for _, err := range []error{
		new(C).StringIn("", nil).Err(), parserOf("1").StringIn(new(string), new(packed.StringTable)).Err(),
		new(C).Learned("", nil).Err(), parserOf("1").Learned(new(string), nil).Err(),
		new(C).Symbol(0, nil).Err(), parserOf("1").Symbol(new(int), new(packed.Huffman)).Err(),
		new(C).Huffman(nil).Err(),
	} {
		requireFault(t, err, dusk.ErrMissing)
	}
}

func TestFirstErrorSticksAndReachesEveryResult(t *testing.T) {
	c := new(C).Uint8(1).IntIn(777, degrees).String("\xff")
	const want = "dusk: in 6: out of range: bit 8 of the payload: the number is outside its range"
	b, err := c.AppendMessage([]byte{9}, MSG_POSE, TypePose)
	require.EqualError(t, err, want)
	require.Equal(t, []byte{9}, b)
	b, err = c.AppendPayload(b)
	require.Same(t, c.Err(), err)
	require.Equal(t, []byte{9}, b)

	m := c.Message(MSG_POSE, TypePose)
	require.ErrorIs(t, c.Reset().Message(1, dusk.TypeInt).Err(), dusk.ErrType)
	require.EqualError(t, m.Err(), want, "a later failure doesn't change it")
	require.ErrorContains(t, dusk.List(2, m).Err(), "in 2/6: out of range: bit 8")
	require.EqualError(t, new(P).ResetMessage(m, TypePose).Bool(new(bool)).Err(), want)

	p := new(P).ResetMessage(c.Uint8(1).Uint16(0xFFFF).Message(MSG_POSE, TypePose), TypePose)
	var flag bool
	require.EqualError(t, p.Uint8(new(uint8)).IntIn(new(int64), degrees).Bool(&flag).Close(), want)
	require.False(t, flag)
	require.Zero(t, p.Rest())

	mine := errors.New("mine")
	require.ErrorIs(t, p.Reset([]byte{0x80}).Fail(mine, "why").Err(), mine)
}

func TestMessagesOfEveryCustomType(t *testing.T) {
	for _, code := range []dusk.Type{64, 127, 128, 191} {
		m := new(C).Bool(true).Message(3, code)
		require.Equal(t, string([]byte{byte(code), 3, 1, 0xC0}), m.Wire())
		require.EqualValues(t, 1, new(P).ResetMessage(m, code).Len())
		require.ErrorIs(t, new(P).ResetMessage(m, 130).Err(), dusk.ErrType)
	}
	require.ErrorIs(t, new(C).Message(3, 192).Err(), dusk.ErrType)
	require.ErrorIs(t, new(P).ResetMessage(dusk.Int(1, 1), dusk.TypeInt).Err(), dusk.ErrType)
	require.ErrorIs(t, new(P).ResetMessage(dusk.Message{}, 128).Err(), dusk.ErrMissing)
}

func TestNaNsKeepTheirBits(t *testing.T) {
	var c C
	p := parserOf("011111111" + zeros(22) + "1" + ones(12) + zeros(51) + "1")
	plain((*C).Float32, (*P).Float32).copy(p, &c)
	plain((*C).Float64, (*P).Float64).copy(p, &c)
	require.Equal(t, "011111111"+zeros(22)+"1"+ones(12)+zeros(51)+"1", written(&c))
}
