package main

import (
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

func TestEveryEntrantGetsTheContent(t *testing.T) {
	for _, r := range (plan{sections: allSections}).rows() {
		require.NoError(t, r.race().verify(), r.name)
	}
}

func TestAnEntrantThatSkipsWorkIsCaught(t *testing.T) {
	idle := func(*visited, []byte) error { return nil }
	r := race{ours: readingStats("idle", draw(samples, randomStats(shortWord)), (*stats).dusk, idle, (*stats).visited)}
	require.ErrorContains(t, r.verify(), "idle, sample 0")
}

func TestVocabularies(t *testing.T) {
	lengths := each(draw(samples, longWord), func(word *string) int { return len(*word) })
	require.Equal(t, 3, slices.Min(lengths))
	require.Equal(t, 40, slices.Max(lengths))
	for _, word := range draw(samples, accentedWord) {
		require.Len(t, word, utf8.RuneCountInString(word)+1)
	}
}

func TestAStreamStaysInStepFromLapToLap(t *testing.T) {
	for _, e := range receiving.of(statsStream)().entrants() {
		for range 3 {
			require.NoError(t, e.run(0, e.samples), e.name)
			require.NoError(t, e.check(e.samples-1), e.name)
		}
	}
}

func TestWithALiveHeapEachTurnPaysForACollection(t *testing.T) {
	messages := slices.Repeat([][]byte{make([]byte, 1024)}, samples)
	before := memory()
	measureWithLiveHeap([]entrant{copying(copyAllocating, messages).decoder()}, 5*roundBudget)
	after := memory()
	require.GreaterOrEqual(t, after.NumGC-before.NumGC, uint32(5))
	require.Greater(t, after.NextGC, uint64(2*liveBytes), "the last collection found the heap alive")
}

func TestADifferenceInContentIsCaught(t *testing.T) {
	want := draw(1, randomInventory(inventoryItems))
	for name, spoil := range map[string]func(*pb.Inventory){
		"a number":       func(m *pb.Inventory) { m.Items[39].Cost++ },
		"a string":       func(m *pb.Inventory) { m.Items[0].Units = "" },
		"a missing item": func(m *pb.Inventory) { m.Items = m.Items[:39] },
		"a nil item":     func(m *pb.Inventory) { m.Items[7] = nil },
	} {
		got := &convert[pb.Inventory](want)[0]
		require.NoError(t, sameContent(got, &want[0]))
		spoil(got)
		require.Error(t, sameContent(got, &want[0]), name)
	}
}

func TestUnknownFieldsReachEveryLibrary(t *testing.T) {
	plain := editedRace(shuffled)().entrants()
	for i, e := range editedRace(withUnknown)().entrants() {
		require.Greater(t, e.wire, plain[i].wire+20, e.name)
	}
}

func TestAStreamOfDuskZ(t *testing.T) {
	messages, err := recordedMessages(duskztest.Path(t, "captures"))
	require.NoError(t, err)
	require.NotEmpty(t, messages)
	require.NoError(t, streamRace(messages).verify())
}

func TestEachSeriesEndsAtALimit(t *testing.T) {
	for _, s := range allSeries {
		usual := s.at(2, s.sizes[1])
		require.NoError(t, race{ours: usual[0], beside: usual[1:]}.verify(), s.name)
	}
	fits := func(m interface{ AppendBinary([]byte) ([]byte, error) }) bool {
		b, err := m.AppendBinary(nil)
		if err == nil {
			_, err = dusk.Parse(b)
		}
		return err == nil
	}
	square := func(side int16) *duskdef.MsgMap {
		return &duskdef.MsgMap{Value: dusk.TileMap{Width: side, Height: side, Layers: mapLayers, Tiles: make([]int16, int(side)*int(side)*mapLayers)}}
	}
	for past, want := range []bool{true, false} {
		require.Equal(t, want, fits(&draw(1, randomInventory(mostItems+past))[0]))
		require.Equal(t, want, fits(&duskdef.MsgMoves{Value: make([]dusk.About[int8], mostItems+past)}))
		require.Equal(t, want, fits(&draw(1, randomChat(chatSizes[3]+past, ascii))[0]))
		require.Equal(t, want, fits(square(int16(longestSide+past))))
	}
}

func TestAllocationsAreChargedToWhoeverMakesThem(t *testing.T) {
	messages := slices.Repeat([][]byte{make([]byte, 1024)}, 10_000) // so that the runtime's own are lost among them
	got := measure([]entrant{copying(copyReusing, messages).decoder(), copying(copyAllocating, messages).decoder()}, 0)
	require.InDeltaSlice(t, []float64{0, 1}, []float64{got[0].Allocs, got[1].Allocs}, 0.1)
	require.InDeltaSlice(t, []float64{0, 1024}, []float64{got[0].Allocated, got[1].Allocated}, 100)
}
