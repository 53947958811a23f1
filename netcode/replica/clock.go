package replica

import (
	"math"
	"time"
)

// Now returns the mirror's estimate of the authority's clock at this moment, in
// ticks. It is 0 before the first update. It never runs backward, except after a
// change of host or when it is found to be over a second out.
func (m *Mirror) Now() float64 {
	c := &m.clock
	c.now = max(c.now, c.arriving()+c.lag/2)
	return c.now
}

// Shown returns the tick that [Remote.Smooth] shows at this moment. It is
// [MirrorOptions.Delay] behind the updates that are arriving.
func (m *Mirror) Shown() float64 {
	c := &m.clock
	c.shown = max(c.shown, c.arriving()-c.delayTicks())
	return c.shown
}

// A clock follows the ticks of the updates as they arrive.
type clock struct {
	interval, delay time.Duration

	at         time.Time // of the last update; zero before the first
	tick       float64   // the estimate at that time
	lag        float64   // the round trip, in ticks
	now, shown float64   // the latest answers
}

// arriving returns the tick of an update that would arrive at this moment.
func (c *clock) arriving() float64 {
	if c.at.IsZero() {
		return 0
	}
	return c.tick + c.ticks(time.Since(c.at))
}

func (c *clock) ticks(d time.Duration) float64 { return float64(d) / float64(c.interval) }

func (c *clock) delayTicks() float64 {
	if c.delay == 0 || c.interval == 0 {
		return 3
	}
	return c.ticks(c.delay)
}

// reach returns how many ticks before the latest update Smooth may look.
func (c *clock) reach() uint64 { return uint64(min(c.delayTicks(), 1000)) + 8 }

// observe takes in an update. It corrects a tenth of the error, so that jitter
// averages out, unless the error is gross.
func (c *clock) observe(tick, lag uint64) {
	estimate := c.arriving()
	miss := float64(tick) - estimate
	if c.at.IsZero() || math.Abs(miss) > max(c.ticks(time.Second), 2) {
		c.tick, c.now, c.shown = float64(tick), 0, 0
	} else {
		c.tick = estimate + miss/10
	}
	c.at, c.lag = time.Now(), float64(lag)
}
