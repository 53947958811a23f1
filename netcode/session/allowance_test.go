package session

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnAllowanceDelaysAsALimiterDoes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	start := time.Now()
	for _, r := range []Rate{{100, 500}, {0.5, 1}, {3000, 4}} {
		var a allowance
		var now time.Duration
		limiter := r.limiter()
		for range 5000 {
			tokens := 1 + dice.IntN(8)
			at := start.Add(now)
			want := limiter.ReserveN(at, min(tokens, r.Burst)).DelayFrom(at)
			require.InDelta(t, want, a.spend(tokens, now, r), 2, "%v, at %v", r, now)
			now += want + time.Duration(dice.Float64()*4/r.PerSecond*float64(time.Second))
		}
	}
}
