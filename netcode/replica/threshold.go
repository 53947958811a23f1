package replica

import (
	"math"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// passesThreshold reports whether any field has changed enough to be sent for its own sake.
func passesThreshold(k *kind, sent, now state) bool {
	for i := range replication.Fields(k.Differing(sent, now)) {
		f := &k.Fields[i]
		if f.Threshold == 0 {
			return true
		}
		for cell := f.First; cell < f.End; cell++ {
			// The allowance is for steps, such as 0.1, that a float64 holds inexactly.
			isSmall := distance(&k.Cells[cell], k.Get(sent, cell), k.Get(now, cell)) < f.Threshold*(1-1e-9)
			if !isSmall {
				return true
			}
		}
	}
	return false
}

// distance returns how far apart two values of a cell are. For rotations that is in degrees.
func distance(c *replication.Cell, a, b replication.Value) float64 {
	switch {
	case a == b:
		return 0
	case c.Form == replication.Presence:
		return math.Inf(1)
	case c.Form == replication.Quat:
		arc, _ := arcBetween(replication.QuatOf(a), replication.QuatOf(b))
		return 2 * arc * 180 / math.Pi
	}
	return math.Abs(c.Float(a) - c.Float(b))
}
