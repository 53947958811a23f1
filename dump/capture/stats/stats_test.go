package stats_test

import (
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/stats"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func ExampleTable() {
	file, err := os.Open("../../../docs/sample.pcap")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	var table stats.Table
	err = capture.Read(file, capture.Options{}, func(e capture.Event) error {
		table.Add(e)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	top := table.Rows()[0]
	fmt.Println(top.Name, top.From, top.Count, top.Bytes)

	_, err = packed.NewHuffman(table.Counts()) // short codes for common names
	fmt.Println(err)
	// Output:
	// 0 server 2 70
	// <nil>
}

func event(conn int, m dusk.Message) capture.Event {
	return capture.Event{Origin: dump.Origin{Conn: conn, From: schema.FromServer}, Message: m, Size: len(m.Wire())}
}

func TestRepeatedBytes(t *testing.T) {
	const intSize = 6
	state := func(hp, most int32) dusk.Message { return dusk.List(9, dusk.Int(0, hp), dusk.Int(1, most)) }
	halved := event(1, state(5, 9))
	halved.Size /= 2
	for name, test := range map[string]struct {
		events []capture.Event
		want   int64
	}{
		"one field of two":        {[]capture.Event{event(1, state(5, 9)), event(1, state(4, 9))}, intSize},
		"only the last value":     {[]capture.Event{event(1, state(5, 9)), event(1, state(4, 8)), event(1, state(5, 9))}, 0},
		"another connection":      {[]capture.Event{event(1, state(5, 9)), event(2, state(5, 9))}, 0},
		"each entity for itself":  {[]capture.Event{event(1, state(5, 9).For(1)), event(1, state(4, 9).For(2)), event(1, state(5, 9).For(1))}, 2 * intSize},
		"the elements of a list":  {[]capture.Event{event(1, dusk.List(9, dusk.Int(0, 1), dusk.Int(0, 1)))}, 0},
		"elements that are lists": {[]capture.Event{event(1, dusk.List(8, state(5, 9), state(5, 9)))}, 0},
		"a message with no list":  {[]capture.Event{event(1, dusk.Int(9, 1)), event(1, dusk.Int(9, 1))}, 0},
		"a notify has no value":   {[]capture.Event{event(1, dusk.Notify(9)), event(1, dusk.Notify(9))}, 0},
		"compressed, in its part": {[]capture.Event{event(1, state(5, 9)), halved}, intSize},
	} {
		var table stats.Table
		for _, e := range test.events {
			table.Add(e)
		}
		require.Equal(t, test.want, table.Rows()[0].Repeated, name)
	}
}

func TestRepeatsAreWhatDiffSaves(t *testing.T) {
	inner := func(n int32) dusk.Message { return dusk.List(2, dusk.Int(0, 1), dusk.Int(1, n)) }
	before := dusk.List(9, dusk.Int(0, 1), dusk.Int(1, 1), dusk.Int(1, 2), inner(1), dusk.String(3, "same"), dusk.Notify(4))
	for _, after := range []dusk.Message{
		dusk.List(9, dusk.Int(0, 2), dusk.Int(1, 1), dusk.Int(1, 2), inner(1), dusk.String(3, "same"), dusk.Notify(4)),
		dusk.List(9, dusk.Int(0, 1), dusk.Int(1, 1), dusk.Int(1, 3), inner(2), dusk.String(3, "same"), dusk.Notify(4)),
	} {
		var table stats.Table
		table.Add(event(1, before))
		table.Add(event(1, after))
		diff := dusk.Diff(before, after)
		require.EqualValues(t, len(after.Wire())-len(diff.Wire()), table.Rows()[0].Repeated)
	}
}

func TestRepeatsDoNotTellThatASecretIsTheSame(t *testing.T) {
	table := stats.Table{Schema: schema.MustParse("p.dusk", "protocol p\nmessage unlock = 9 { pin = 0 int secret }")}
	for range 2 {
		table.Add(event(1, dusk.List(9, dusk.Int(0, 1234))))
	}
	require.Zero(t, table.Rows()[0].Repeated)
}

func TestRowsComeByBytesAndNotesDoNotCount(t *testing.T) {
	var table stats.Table
	for _, e := range []capture.Event{event(1, dusk.Notify(1)), {Note: "a gap"}, event(2, dusk.Notify(1)), event(1, dusk.String(7, "hi"))} {
		table.Add(e)
	}
	require.Equal(t, []stats.Row{{Name: 7, From: schema.FromServer, Count: 1, Bytes: 6}, {Name: 1, From: schema.FromServer, Count: 2, Bytes: 4}}, table.Rows())
	require.Equal(t, []uint64{0, 2, 0, 0, 0, 0, 0, 1}, table.Counts()[:8])
}

func TestRepeatsAreExactForValuesOfEverySize(t *testing.T) {
	for size := 1; size < 20; size++ {
		for changed := range size {
			value := make([]byte, size)
			field := dusk.Bytes(0, value)
			first := dusk.List(9, field)
			value[changed] = 1
			var table stats.Table
			for _, m := range []dusk.Message{first, first, dusk.List(9, dusk.Bytes(0, value))} {
				table.Add(event(1, m))
			}
			require.EqualValues(t, len(field.Wire()), table.Rows()[0].Repeated)
		}
	}
}

func TestOnlyAFieldThatHasLongBeenSilentIsForgotten(t *testing.T) {
	const generation = 1 << 17
	var table stats.Table
	repeatsAmong := func(first, count int64) int64 {
		const size = 3
		var before int64
		if rows := table.Rows(); len(rows) > 0 {
			before = rows[0].Repeated
		}
		for id := range count {
			table.Add(event(1, dusk.List(9, dusk.Byte(0, 1)).For(first+id)))
		}
		return (table.Rows()[0].Repeated - before) / size
	}
	require.Zero(t, repeatsAmong(0, generation))
	require.EqualValues(t, generation, repeatsAmong(0, generation), "growing loses none")
	require.Zero(t, repeatsAmong(generation, generation-10))
	require.EqualValues(t, 10, repeatsAmong(0, 10), "the older generation is searched")
	require.Zero(t, repeatsAmong(2*generation, 1))
	require.EqualValues(t, 10, repeatsAmong(0, 20), "and dropped, but for those that were seen again")
}
