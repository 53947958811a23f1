package packed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

const (
	textA = "00000001" + "01100001"
	textB = "00000001" + "01100010"
)

func TestBadAgreedTablesAreRefused(t *testing.T) {
	for _, test := range []struct {
		entries []string
		want    string
	}{
		{nil, "from 1 to 65536"},
		{make([]string, 65537), "from 1 to 65536"},
		{[]string{"a", "b", "a"}, "entry 2 of the table repeats entry 0"},
		{[]string{"a", "\xff"}, "entry 1 of the table is not UTF-8"},
	} {
		_, err := packed.NewStringTable(test.entries...)
		require.ErrorContains(t, err, test.want)
	}
}

func TestLearnedStringGoesByIDOnceTheReceiverHasIt(t *testing.T) {
	sender := packed.NewStringSender(packed.TableLimits{MaxEntries: 4, MaxBytes: 1})
	const taught, byID = "01" + "00" + textA, "1" + "00"
	var c C
	require.Equal(t, taught+byID, written(c.Learned("a", sender).Learned("a", sender)))
	require.Equal(t, taught, written(c.Reset().Learned("a", sender)), "that payload was never sent")

	sender.Sent(c.Truncate(3))
	sender.Sent(c.Reset().Learned("a", sender).Bits(2, 1))
	sender.Sent(c.Reset().Learned("a", new(packed.StringSender)))
	sender.Acknowledge(-1, 1)
	require.Equal(t, taught, written(c.Reset().Learned("a", sender)), "truncated, failed, or another table's")

	sender.Sent(c.Truncate(c.Len()))
	require.Equal(t, byID, written(c.Reset().Learned("a", sender)))
	require.Equal(t, "00"+textB, written(c.Reset().Learned("b", sender)), "the table is full")
	require.ErrorIs(t, c.Learned("\xff", new(packed.StringSender)).Err(), dusk.ErrString)
}

func TestReceiverRefusesWhatNoSenderWrites(t *testing.T) {
	for row, cause := range map[string]error{
		"1 01":                    dusk.ErrMissing,
		"1 11":                    dusk.ErrRange,
		"01 00" + textB:           dusk.ErrSyntax,
		"01 01" + textA:           dusk.ErrSyntax,
		"00" + textA:              dusk.ErrSyntax,
		"01 01 00000001 11111111": dusk.ErrString,
		"01 01 00000010" + textB:  dusk.ErrTooLarge,
	} {
		receiver := packed.NewStringReceiver(packed.TableLimits{MaxEntries: 3, MaxBytes: 2})
		var s string
		requireFault(t, parserOf("01 00"+textA+row).Learned(&s, receiver).Learned(&s, receiver).Err(), cause)
		require.Equal(t, "a", s)
		require.NoError(t, parserOf("01 01"+textB).Learned(&s, receiver).Close(), "the table is unharmed")
	}
}

func TestLearnedTableSurvivesLossAndReordering(t *testing.T) {
	type datagram struct {
		payload []byte
		words   []string
		taught  []int
	}
	for _, limits := range []packed.TableLimits{{}, {MaxEntries: 1}, {MaxEntries: 10}, {MaxBytes: 50}, {MaxEntries: 1 << 30}} {
		sender, receiver, random := packed.NewStringSender(limits), packed.NewStringReceiver(limits), seeded()
		var c C
		var flying []datagram
		for range 2000 {
			var d datagram
			c.Reset()
			for range 4 {
				n, before := random.IntN(40), c.Len()
				word := fmt.Sprint(n, strings.Repeat("é", n%5))
				c.Learned(word, sender)
				if random.IntN(5) == 0 {
					c.Truncate(before)
				} else {
					d.words = append(d.words, word)
				}
			}
			d.payload, d.taught = must(c.AppendPayload(nil)), sender.AppendTaught(nil, &c)
			if flying = append(flying, d); len(flying) < 8 {
				continue
			}
			i := random.IntN(len(flying))
			d, flying = flying[i], append(flying[:i], flying[i+1:]...)
			if random.IntN(5) == 0 {
				continue
			}
			p := new(P).Reset(d.payload)
			for _, want := range d.words {
				var got string
				require.NoError(t, p.Learned(&got, receiver).Err())
				require.Equal(t, want, got)
			}
			if random.IntN(5) > 0 {
				sender.Acknowledge(d.taught...)
			}
		}
		require.Empty(t, flying[len(flying)-1].taught, "every entry is acknowledged in the end")
	}
}
