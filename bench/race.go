package main

import "fmt"

// samples is how many different messages a workload has: too many for a branch
// predictor to learn one.
const samples = 512

// A race is one job, done by this library and by its peers.
type race struct {
	ours  entrant
	peers []entrant // the fastest of these is the one to beat
	// beside are timed and shown, but do less, such as leaving out tags or checks.
	beside []entrant
	// liveHeap has the collector run by itself, with much to mark.
	liveHeap bool
}

// An entrant is one library's way of doing a job.
type entrant struct {
	name    string
	samples int
	wire    float64 // the mean size of its messages, in bytes
	// run does the job on samples from to to-1. It is what is timed.
	run func(from, to int) error
	// check reports whether the latest run, which ended with this sample, gave its content.
	check func(sample int) error
}

func (r race) entrants() []entrant {
	return append(append([]entrant{r.ours}, r.peers...), r.beside...)
}

// verify makes sure that every entrant does the whole job, on every sample.
func (r race) verify() error {
	for _, e := range r.entrants() {
		for i := range e.samples {
			err := e.run(i, i+1)
			if err == nil {
				err = e.check(i)
			}
			if err != nil {
				return fmt.Errorf("%s, sample %d: %w", e.name, i, err)
			}
		}
	}
	return nil
}

// writing returns an entrant that encodes each value. It offers every library
// the same thing: a buffer to use again, which is the one it last returned.
func writing[T any](name string, values []T, encode encodeLoop[T], check func(b []byte, sample int) error) entrant {
	var latest []byte
	return entrant{name, len(values), meanSize(encode.each(values)), func(from, to int) (err error) {
		latest, err = encode(values[from:to], latest)
		return err
	}, func(i int) error { return check(latest, i) }}
}

// reading returns an entrant that decodes each input. It offers every library
// the same thing: the value that it decoded last, whose memory it may use again.
func reading[T any](name string, inputs [][]byte, decode decodeLoop[T], check func(got *T, sample int) error) entrant {
	latest := new(T)
	return entrant{name, len(inputs), meanSize(inputs),
		func(from, to int) error { return decode(latest, inputs[from:to]) },
		func(i int) error { return check(latest, i) }}
}

type (
	// An encodeLoop writes each value over the one before, and returns the last.
	encodeLoop[T any] func(values []T, b []byte) ([]byte, error)
	// A decodeLoop reads each input over the one before.
	decodeLoop[T any] func(target *T, inputs [][]byte) error
)

// encodes and decodes make loops that cost one indirect call for each message.
func encodes[T any](one func(*T, []byte) ([]byte, error)) encodeLoop[T] {
	return func(values []T, b []byte) (_ []byte, err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			b, err = one(&values[i], b[:0])
		}
		return b, err
	}
}

func decodes[T any](one func(*T, []byte) error) decodeLoop[T] {
	return func(target *T, inputs [][]byte) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			err = one(target, inputs[i])
		}
		return err
	}
}

// each returns every value's encoding, in memory of its own.
func (encode encodeLoop[T]) each(values []T) [][]byte {
	out := make([][]byte, len(values))
	for i := range values {
		out[i] = must(encode(values[i:i+1], nil))
	}
	return out
}

func meanSize(messages [][]byte) float64 {
	total := 0
	for _, m := range messages {
		total += len(m)
	}
	return float64(total) / float64(len(messages))
}

// same is the usual end of a check.
func same[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

// each returns f of every sample.
func each[T, U any](all []T, f func(*T) U) []U {
	out := make([]U, len(all))
	for i := range all {
		out[i] = f(&all[i])
	}
	return out
}

// must is for setting up, where an error is a mistake in this program.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
