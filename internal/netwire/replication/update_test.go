package replication_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// manualsBits returns the bits in the block that follows these words of the wire page.
func manualsBits(t *testing.T, after string) string {
	page, err := os.ReadFile("../../../docs/wire/replication.md")
	require.NoError(t, err)
	_, rest, ok := strings.Cut(string(page), after+"\n\n```\n")
	require.True(t, ok)
	block, _, _ := strings.Cut(rest, "```")
	return strings.ReplaceAll(strings.Join(regexp.MustCompile(`(?m)^[01 ]{12}`).FindAllString(block, -1), ""), " ", "")
}

// bitsOf returns the bits of w's update, without the end mark.
func bitsOf(t *testing.T, w *replication.UpdateWriter) (bits string) {
	payload, err := w.Message().Payload()
	require.NoError(t, err)
	for _, b := range payload {
		bits += fmt.Sprintf("%08b", b)
	}
	return strings.TrimSuffix(strings.TrimRight(bits, "0"), "1")
}

func TestTheManualsChangeToABuff(t *testing.T) {
	hero := replication.NewLayout(party.Schema()).Kind(5)
	stacks := replication.CellValue{Cell: hero.Fields[3].First + 4, Value: replication.Value{N: 3}}
	require.Equal(t, "buffs[1].stacks", hero.Cells[stacks.Cell].Name)
	var w replication.UpdateWriter
	w.Reset(&replication.Header{Stream: replication.Stream{Serial: 1}, Number: 2, Base: 1}, nil)
	header := bitsOf(t, &w)
	w.Change(0, hero, hero.Defaults, replication.Patch{Kind: hero, Mask: 0b1000, Values: []replication.CellValue{stacks}}.Over(hero.Defaults))
	require.Equal(t, header+manualsBits(t, "in a range of 1 to 8:"), bitsOf(t, &w))
}

func TestTheManualsUpdate(t *testing.T) {
	ship := replication.NewLayout(game.Schema()).Kind(1)
	moved := func(dx, dy int64) replication.State {
		x, y := ship.Defaults.N(1)+uint64(dx), ship.Defaults.N(2)+uint64(dy)
		values := []replication.CellValue{{Cell: 1, Value: replication.Value{N: x}}, {Cell: 2, Value: replication.Value{N: y}}}
		return replication.Patch{Kind: ship, Mask: 0b110, Values: values}.Over(ship.Defaults)
	}
	var w replication.UpdateWriter
	w.Reset(&replication.Header{Stream: replication.Stream{Serial: 1}, Number: 2, Base: 1, Tick: 7, Synced: true}, nil)
	w.Change(0, ship, ship.Defaults, moved(3, -1))
	w.Change(1, ship, ship.Defaults, moved(-8, 2))
	require.Equal(t, manualsBits(t, "at tick 7:"), bitsOf(t, &w))
	require.Len(t, w.Message().Wire(), w.Size())
}

// Peers of every version compare fingerprints, so the way to make one is fixed.
func TestFingerprint(t *testing.T) {
	s := schema.MustParse("p.dusk", `protocol p
		kind B = 2 { x float range -1 1 step 0.001; name string max 9 default "b" }
		kind A = 1 { n int default -3; on bool }`)
	require.Equal(t, uint32(0x60c02966), replication.NewLayout(s).Fingerprint)
	require.Equal(t, uint32(0x25196691), replication.NewLayout(party.Schema()).Fingerprint)
}

// An authority counts on this, so that one operation always fits in an update.
func TestMaxUpdateSizeHoldsTheWorst(t *testing.T) {
	for _, k := range append(replication.NewLayout(game.Schema()).Kinds, replication.NewLayout(party.Schema()).Kinds...) {
		extreme := func(high bool) replication.State {
			return k.Build(func(i int) (v replication.Value) {
				switch f := &k.Cells[i]; {
				case f.Form.IsText():
					v.Text = strings.Repeat(fmt.Sprint(high)[:1], f.Type.MaxLen)
				case high:
					v.N = f.Top()/2 + 1
				}
				return v
			})
		}
		stream := replication.Stream{Epoch: replication.MaxEpoch, Serial: replication.MaxSerial}
		h := replication.Header{Stream: stream, Number: replication.Window, Tick: 1<<53 - 1, Applied: 1<<53 - 1, Lag: replication.MaxLag, Peer: math.MaxUint64, Interval: replication.MaxInterval}
		for i := range uint64(replication.MaxSeeds) {
			h.Seeds = append(h.Seeds, replication.Seed{From: 1<<52 + i})
		}
		var w replication.UpdateWriter
		w.Reset(&h, new(packed.StringSender))
		w.Create(replication.MaxSlots-1, stream.ID(replication.MaxMirrorIDs), k, extreme(true))
		require.LessOrEqual(t, w.Size(), k.MaxUpdateSize())
		w.Reset(&h, new(packed.StringSender))
		w.Change(replication.MaxSlots-1, k, extreme(false), extreme(true))
		require.LessOrEqual(t, w.Size(), k.MaxUpdateSize())
	}
}
