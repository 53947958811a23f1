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

// A clock estimates the authority's tick from the updates as they arrive.
//
// Each update has its tick in it, and between updates the estimate advances by the
// local time. It is that of an update arriving now, so the authority itself is half
// a round trip ahead (Now), and drawing stays a delay behind (Shown). An update
// corrects a tenth of the error, so that jitter averages out. An error of over a
// second, and over two ticks, resets the clock instead.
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

// observe corrects the estimate by an update that has just arrived.
func (c *clock) observe(tick, lag uint64) {
	estimate := c.arriving()
	miss := float64(tick) - estimate
	if c.at.IsZero() || math.Abs(miss) > max(c.ticks(time.Second), 2) {
		c.tick = float64(tick)
		c.now, c.shown = 0, 0
	} else {
		c.tick = estimate + miss/10
	}
	c.at = time.Now()
	c.lag = float64(lag)
}
