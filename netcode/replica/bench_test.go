package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// BenchmarkTick has 1,000 viewers, who each follow a ship and see about 100. A
// tick is the edits, Tick itself, and a report for each update. The reports are
// made without mirrors, which would fill the authority's caches and heap.
func BenchmarkTick(b *testing.B) {
	for _, size := range []struct{ entities, moving, movingViewers int }{
		{10_000, 1000, 100},
		{10_000, 100, 10},
		{100_000, 10_000, 100},
		{100_000, 1000, 100},
		{100_000, 0, 0},
	} {
		b.Run(fmt.Sprintf("entities=%d/moving=%d", size.entities, size.moving), func(b *testing.B) {
			r, side := rand.New(rand.NewPCG(1, 2)), math.Sqrt(float64(size.entities)) // a ship to a unit of area
			world := newBed(b, replica.Options{Range: math.Sqrt(100 / math.Pi), Margin: 0.5})
			ships, viewers := make([]*ship, size.entities), make([]*replica.Viewer, 1000)
			for i := range ships {
				ships[i] = world.ship(replica.Nobody, game.Ship{X: float32(r.Float64() * side), Y: float32(r.Float64() * side), HP: 100, Ammo: 30, Name: "raider"})
			}
			for i := range viewers {
				viewers[i] = must(world.Join(replica.Peer(i+1), replica.ViewerOptions{}))
				viewers[i].Follow(ships[i].ID())
			}
			move := func(among []*ship, n int) {
				for start := r.IntN(len(among)); n > 0; n-- {
					x := among[(start+n)%len(among)].Edit()
					x.X, x.Y = x.X+float32(r.IntN(17)-8)/100, x.Y+float32(r.IntN(17)-8)/100
				}
			}
			bytes := 0
			reports := make([]dusk.Message, len(viewers))
			acknowledged := make([]uint64, len(viewers))
			tick := func() {
				move(ships[:len(viewers)], size.movingViewers)
				move(ships[len(viewers):], size.moving-size.movingViewers)
				clear(reports)
				require.NoError(b, world.Tick(func(to replica.Peer, m dusk.Message) {
					acknowledged[to-1]++
					report := replication.Report{Stream: replication.Stream{Serial: uint64(to)}, Latest: acknowledged[to-1]}
					bytes, reports[to-1] = bytes+len(m.Wire()), report.Message(replica.DefaultBudget)
				}))
				for i, report := range reports {
					if report.Type() != dusk.TypeInvalid && viewers[i].Receive(report) != nil {
						b.Fatal("a report was refused")
					}
				}
			}
			for range 10 {
				tick()
			}

			bytes = 0
			for b.Loop() {
				tick()
			}
			b.ReportMetric(float64(bytes)/float64(len(viewers)*b.N), "B/viewer")
			seen := 0
			for _, e := range ships {
				for range e.SeenBy() {
					seen++
				}
			}
			b.ReportMetric(float64(seen)/float64(len(viewers)), "seen/viewer")
		})
	}
}
