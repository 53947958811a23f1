package packed_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(3, 128)) }

func randomRow(random *rand.Rand, n int) string {
	row, density := make([]byte, n), random.Float64()
	for i := range row {
		row[i] = '0'
		if random.Float64() < density {
			row[i] = '1'
		}
	}
	return string(row)
}

func TestComposerAgreesWithARowOfCharacters(t *testing.T) {
	random := seeded()
	var c C
	for range 200 {
		row := ""
		c.Reset()
		for range random.IntN(200) {
			switch n := random.IntN(65); random.IntN(20) {
			case 0:
				row = row[:max(0, len(row)-random.IntN(300))]
				c.Truncate(int64(len(row)))
			case 1:
				c.Grow(10 * n)
			case 2:
				more := randomRow(random, 5*n)
				row += more
				c.Tail(parserOf(more).Rest())
			default:
				v := random.Uint64() >> (64 - n)
				row += fmt.Sprintf("%064b", v)[64-n:]
				c.Bits(v, n)
			}
		}
		require.EqualValues(t, len(row), c.Len())
		require.Equal(t, len(payloadOf(row)), c.Size())
		require.True(t, dusk.Custom(1, 128, payloadOf(row)).Equal(c.Message(1, 128)))
	}
}

// Whatever the bytes, a parser stays inside them, and what it accepts has no other encoding.
func TestAcceptedBitsAreWrittenBackTheSame(t *testing.T) {
	copies := []func(*P, *C){
		uvarint.copy, varint.copy, small.copy, signed.copy, text.copy, blob.copy, race.copy, command.copy,
		unsignedBits(13).copy, signedBits(64).copy, intIn(-5, 300).copy,
		floatIn(-3, 7, 0.07).copy, float32In(-512, 512, 0.01).copy,
		func(p *P, c *C) {
			if h := new(packed.Huffman); p.Huffman(h).Err() == nil {
				c.Huffman(h)
			}
		},
	}
	random, accepted := seeded(), 0
	var c C
	var p P
	for range 50000 {
		payload := payloadOf(randomRow(random, random.IntN(200)))
		payload = payload[:len(payload):len(payload)]
		before := bytes.Clone(payload)
		p.Reset(payload)
		c.Reset()
		for range 1 + random.IntN(3) {
			copies[random.IntN(len(copies))](&p, &c)
			require.GreaterOrEqual(t, p.Len(), int64(0))
		}
		require.Equal(t, before, payload)
		if p.Err() == nil {
			accepted++
			require.Equal(t, payload, must(c.Tail(p.Rest()).AppendPayload(nil)))
		}
	}
	require.Greater(t, accepted, 10000)
}

func TestFieldAddedAtEveryBitOffset(t *testing.T) {
	const defaultLevel = 5
	levels, random := packed.NewIntRange(0, 7), seeded()
	for offset := range 200 {
		known := randomRow(random, offset)
		copyKnown := func(p *P, c *C) *C {
			for range offset {
				plain((*C).Bool, (*P).Bool).copy(p, c)
			}
			return c
		}
		newReader := func(payload []byte) int64 {
			p, level := new(P).Reset(payload), int64(defaultLevel)
			copyKnown(p, new(C))
			if !p.AtEnd() {
				p.IntIn(&level, levels)
			}
			require.NoError(t, p.Close())
			return level
		}
		require.EqualValues(t, defaultLevel, newReader(payloadOf(known)))

		for level := range int64(8) {
			newer := must(copyKnown(parserOf(known), new(C)).IntIn(level, levels).AppendPayload(nil))
			oldReader := new(P).Reset(newer)
			c := copyKnown(oldReader, new(C))
			require.NoError(t, oldReader.Err())
			require.Equal(t, known, written(c))
			forwarded := must(c.Tail(oldReader.Rest()).AppendPayload(nil))
			require.Equal(t, newer, forwarded)
			require.Equal(t, level, newReader(forwarded))
		}
	}
}

func TestTailsAreEqualWhenTheirBitsAre(t *testing.T) {
	random := seeded()
	require.True(t, parserOf("").Rest() == packed.Tail{})
	for n := range 200 {
		row := randomRow(random, n)
		payload := payloadOf(row)
		tail := new(P).Reset(payload).Rest()
		clear(payload)
		require.EqualValues(t, n, tail.Len())
		require.True(t, tail == parserOf("101"+row).Bits(new(uint64), 3).Rest())
		require.False(t, tail == parserOf("0"+row).Rest())
	}
}

func TestLongTextIsCheckedAcrossItsPieces(t *testing.T) {
	random := seeded()
	for range 3000 {
		var b []byte
		for range random.IntN(200) {
			b = utf8.AppendRune(b, []rune("aé€😀")[random.IntN(4)])
		}
		if len(b) > 130 && random.IntN(2) == 0 {
			b[120+random.IntN(10)] = byte(random.Uint32())
		}
		p := new(P).Reset(must(new(C).Bool(true).Bytes(b).AppendPayload(nil))).Bool(new(bool))
		second, almost := *p, strings.ToValidUTF8(string(b[:max(0, len(b)-1)])+"?", "?")
		got, gotBytes := almost, []byte("old")
		p.String(&got)
		second.StringBytes(&gotBytes)
		if utf8.Valid(b) {
			require.NoError(t, p.Close())
			require.Equal(t, []string{string(b), string(b)}, []string{got, string(gotBytes)})
		} else {
			require.ErrorIs(t, p.Err(), dusk.ErrString)
			require.Equal(t, []string{almost, "old"}, []string{got, string(gotBytes)})
		}
	}
}

func TestFloatsComeBackWithinHalfAStepAndThenStay(t *testing.T) {
	random := seeded()
	for range 20000 {
		lo := math.Ldexp(random.NormFloat64(), random.IntN(60)-30)
		hi := lo + math.Ldexp(random.Float64(), random.IntN(60)-30)
		reach := max(-lo, hi)
		step := math.Ldexp(reach*(1+random.Float64()), -random.IntN(49))
		k, v := floatIn(lo, hi, step), []float64{lo, hi, min(hi, lo+(hi-lo)*random.Float64())}[random.IntN(3)]
		row := written(k.write(new(C), v))
		require.Len(t, row, packed.NewFloatRange(lo, hi, step).Bits())
		var got float64
		require.NoError(t, k.read(parserOf(row), &got).Close())
		require.LessOrEqual(t, math.Abs(got-v), step/2+reach/(1<<50))
		require.Equal(t, row, written(k.write(new(C), got)))
	}
}

func TestEveryCoordinateSurvivesAFloat32(t *testing.T) {
	var c C
	var p P
	for k := range uint64(102401) {
		payload := must(c.Reset().Bits(k, 17).AppendPayload(nil))
		var v float32
		p.Reset(payload).Float32In(&v, coordinate)
		if !bytes.Equal(payload, must(c.Reset().Float32In(v, coordinate).AppendPayload(nil))) {
			t.Fatalf("step %d changed", k)
		}
	}
}

func TestFloat32StaysWhenTheStepIsAboveTwiceItsSpacing(t *testing.T) {
	random := seeded()
	for range 5000 {
		hi := 1 + random.Float64()*0.9 // where the spacing is 2^-23
		step := (2.001 + random.Float64()) / (1 << 23)
		lo := hi - step*(4+3*random.Float64())
		k := float32In(lo, hi, step)
		for _, row := range []string{"000", "001", "011", "100", written(k.write(new(C), float32(hi)))} {
			var c C
			k.copy(parserOf(row), &c)
			require.Equal(t, row, written(&c))
		}
	}
}

func TestFloatArithmeticIsExactlySpecified(t *testing.T) {
	var v float64
	parserOf(fmt.Sprintf("%017b", 51200)).FloatIn(&v, coordinate)
	require.Zero(t, v)
	require.NotZero(t, math.FMA(51200, 0.01, -512), "a fused multiply-add would show")

	require.Equal(t, "01", written(floatIn(0, 3, 1).write(new(C), 0.5)))
	require.Equal(t, "00", written(floatIn(0, 3, 1).write(new(C), math.Nextafter(0.5, 0))))
}

func TestRangesKnowTheirWidthAndTheirFlaws(t *testing.T) {
	require.Equal(t, 64, packed.NewIntRange(math.MinInt64, math.MaxInt64).Bits())
	require.Equal(t, []int{9, 17, 0}, []int{degrees.Bits(), coordinate.Bits(), packed.NewIntRange(1, 0).Bits()})
	require.NoError(t, degrees.Err())
	require.NoError(t, coordinate.Err())
	require.True(t, coordinate == packed.NewFloatRange(-512, 512, 0.01))
	require.ErrorIs(t, packed.NewIntRange(1, 0).Err(), dusk.ErrRange)
	require.ErrorIs(t, packed.FloatRange{}.Err(), dusk.ErrRange)

	nan, inf := math.NaN(), math.Inf(1)
	for want, cases := range map[string][][3]float64{
		"above zero":        {{0, 1, 0}, {0, 1, -1}, {0, 1, nan}, {0, 1, inf}},
		"are not finite":    {{nan, 1, 1}, {0, inf, 1}, {inf, inf, 1}, {-1e308, 1e308, 1e300}},
		"above its maximum": {{1, 0, 1}},
		"too fine":          {{0, 1, 1e-15}, {1e18, 1e18 + 1024, 1}},
	} {
		for _, c := range cases {
			r := packed.NewFloatRange(c[0], c[1], c[2])
			require.ErrorContains(t, r.Err(), want, "%v", c)
			require.Zero(t, r.Bits())
		}
	}
}

func TestNeitherSideAllocatesWhenReused(t *testing.T) {
	var (
		c             C
		p             P
		sender        packed.StringSender
		receiver      packed.StringReceiver
		payload, b, s []byte
		name, learned string
		kind          string
		symbol        int
		long          = strings.Repeat("é", 500)
	)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		c.Reset().Small(9).String(long).String(long).String(long).Learned("ada", &sender)
		command.write(race.write(&c, "elf"), 3).Uint8(1)
		payload, _ = c.AppendPayload(payload[:0])
		sender.Sent(&c)
		p.Reset(payload).Small(new(uint64)).Bytes(&b).StringBytes(&s).String(&name).Learned(&learned, &receiver)
		command.read(race.read(&p, &kind), &symbol).Rest()
	}))
	require.NoError(t, p.Close())
	require.Equal(t, []string{long, long, long, "ada", "elf"}, []string{string(b), string(s), name, learned, kind})

	m := c.Message(1, 128)
	require.Zero(t, testing.AllocsPerRun(10, func() { p.ResetMessage(m, 128) }))
	require.Equal(t, 1.0, testing.AllocsPerRun(10, func() { m = c.Reset().Uint64(1).Message(1, 128) }))

	grown, big := []*C{new(C).Grow(5000), new(C).Grow(5000)}, make([]byte, 5000)
	require.Zero(t, testing.AllocsPerRun(1, func() { grown[0].Raw(big); grown = grown[1:] }))
}
