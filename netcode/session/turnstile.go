package session

import (
	"context"
	"math"
)

// A turnstile bounds the checks that run, and those that wait.
type turnstile struct {
	present chan struct{} // a value for each that runs or waits
	running chan struct{}
}

func newTurnstile(running, waiting int) turnstile {
	return turnstile{present: make(chan struct{}, running+min(waiting, math.MaxInt-running)), running: make(chan struct{}, running)}
}

// enter waits for a turn, and reports whether it got one.
func (t turnstile) enter(ctx context.Context) bool {
	select {
	case t.present <- struct{}{}:
	default:
		return false
	}
	select {
	case t.running <- struct{}{}:
		return true
	case <-ctx.Done():
		<-t.present
		return false
	}
}

func (t turnstile) leave() {
	<-t.running
	<-t.present
}
