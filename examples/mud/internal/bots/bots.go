// Package bots fills a server with players that walk, talk and fight, and times its answers.
package bots

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// Most is how many bots there are names for.
const Most = 26 * 26 * 26

const (
	loginsAtOnce = 4
	patience     = 10 * time.Second // for the answers that are still due at the end
)

// Options describe a run.
type Options struct {
	World    *world.World // the server's, for finding the way
	Players  int
	Password string
	Rate     float64       // commands a second, from each
	For      time.Duration // counted from when all are in
	Deaf     bool          // adds a client that never reads
	Progress io.Writer
	Network  link.Network // the system's, if it is nil
}

// A crowd is what the bots of one run share.
type crowd struct {
	Options
	address    string
	atlas      *atlas
	loginSlots chan struct{} // holds a token for each login that is under way
	in         atomic.Int64
	start      atomic.Pointer[time.Time] // of the measurement
}

// Run logs the bots in, lets them play, and reports on the time when all were in.
// If one is dropped after that, there is both a report and an error.
func Run(ctx context.Context, address string, options Options) (*Report, error) {
	c := &crowd{Options: options, address: address, atlas: newAtlas(options.World), loginSlots: make(chan struct{}, loginsAtOnce)}
	report := &Report{Players: c.Players, For: c.For, Deaf: c.Deaf}
	began := time.Now()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var aside sync.WaitGroup
	aside.Go(func() { c.showProgress(ctx) })
	if c.Deaf {
		aside.Go(func() { stop(c.playDeaf(ctx, &report.DeafDrops)) })
	}
	var playing sync.WaitGroup
	bots := make([]bot, c.Players)
	for i, home := range c.atlas.homes(c.Players) {
		c.loginSlots <- struct{}{}
		playing.Go(func() {
			if err := bots[i].run(ctx, c, i, home); err != nil {
				stop(fmt.Errorf("%s: %w", name(i), err))
			}
		})
	}
	playing.Wait()
	err := context.Cause(ctx)
	stop(nil)
	aside.Wait()

	start := c.start.Load()
	if start == nil {
		return nil, err
	}
	report.Login = start.Sub(began)
	report.For = min(c.For, time.Since(*start))
	for i := range bots {
		report.add(bots[i].tally)
	}
	return report, err
}

func name(i int) string { return fmt.Sprintf("Bot%c%c%c", 'a'+i/26/26, 'a'+i/26%26, 'a'+i%26) }

// arrived counts a bot in. The last one starts the measurement.
func (c *crowd) arrived() {
	if c.in.Add(1) == int64(c.Players) {
		c.start.Store(new(time.Now()))
	}
}

// phase reports whether a time is within the measurement, or past it.
func (c *crowd) phase(t time.Time) (measured, over bool) {
	start := c.start.Load()
	if start == nil || t.Before(*start) {
		return false, false
	}
	over = t.Sub(*start) >= c.For
	return !over, over
}

func (c *crowd) showProgress(ctx context.Context) {
	for ticks := time.Tick(5 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if c.start.Load() != nil {
			fmt.Fprintf(c.Progress, "all are in: measuring for %v\n", c.For)
			return
		}
		fmt.Fprintf(c.Progress, "%d of %d are in\n", c.in.Load(), c.Players)
	}
}
