package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/replica/internal/game"
)

// BenchmarkTick has 1,000 viewers, who each follow a ship and see about 100. The
// figure that counts is authority-ms/tick: the edits, Tick, and every report.
// ns/op also has the work of the 1,000 mirrors.
func BenchmarkTick(b *testing.B) {
	for _, size := range []struct{ entities, moving, movingViewers int }{
		{10_000, 1000, 100},
		{100_000, 1000, 100},
		{100_000, 10_000, 100},
		{10_000, 100, 10},
		{100_000, 0, 0},
	} {
		b.Run(fmt.Sprintf("entities=%d/moving=%d", size.entities, size.moving), func(b *testing.B) {
			const viewers = 1000
			r, side := rand.New(rand.NewPCG(1, 2)), math.Sqrt(float64(size.entities)) // a ship to a unit of area
			world := newBed(b, replica.Options{Range: math.Sqrt(100 / math.Pi), Margin: 0.5})
			ships := make([]*ship, size.entities)
			for i := range ships {
				ships[i] = world.ship(replica.Nobody, game.Ship{X: float32(r.Float64() * side), Y: float32(r.Float64() * side), HP: 100, Name: "raider"})
			}
			for _, avatar := range ships[:viewers] {
				world.join().viewer.Follow(avatar.ID())
			}
			world.settle()

			var (
				spent            time.Duration
				bytes, seen      int
				updates, reports [viewers]dusk.Message
			)
			move := func(among []*ship, n int) {
				for range n {
					x := among[r.IntN(len(among))].Edit()
					x.X, x.Y = x.X+float32(r.IntN(17)-8)/100, x.Y+float32(r.IntN(17)-8)/100
				}
			}
			for b.Loop() {
				start := time.Now()
				for i, report := range reports {
					if report.Err() == nil {
						world.players[i].viewer.Receive(report)
					}
				}
				move(ships[:viewers], size.movingViewers)
				move(ships[viewers:], size.moving-size.movingViewers)
				clear(updates[:])
				world.Tick(func(to replica.Peer, m dusk.Message) { updates[to-1] = m })
				spent += time.Since(start)

				for i, p := range world.players {
					if updates[i].Err() == nil {
						bytes += len(updates[i].Wire())
						p.Receive(updates[i])
					}
					reports[i], _ = p.Flush()
				}
			}
			for _, p := range world.players {
				seen += p.Ships.Len()
			}
			b.ReportMetric(spent.Seconds()*1000/float64(b.N), "authority-ms/tick")
			b.ReportMetric(float64(bytes)/viewers/float64(b.N), "B/viewer")
			b.ReportMetric(float64(seen)/viewers, "seen/viewer")
		})
	}
}
