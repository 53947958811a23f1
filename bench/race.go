package main

import "fmt"

// samples is how many different messages a workload has: too many for a branch
// predictor to learn one.
const samples = 512

// A race is one job, done by this library and by its peers.
type race struct {
	ours  entrant
	peers []entrant // the fastest of these is the one to beat
	// beside are timed and shown, but do a different job: less checking, or only a copy.
	beside []entrant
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
// the same thing: an empty buffer with room, which is the one it last returned.
func writing[T any](name string, values []T, encode func(*T, []byte) ([]byte, error), check func(b []byte, sample int) error) entrant {
	var latest []byte
	return entrant{name, len(values), meanSize(encodeEach(values, encode)), func(from, to int) (err error) {
		b := latest
		for i := from; i < to && err == nil; i++ {
			b, err = encode(&values[i], b[:0])
		}
		latest = b
		return err
	}, func(i int) error { return check(latest, i) }}
}

// reading returns an entrant that decodes each input. It offers every library
// the same thing: the value that it decoded last, whose memory it may use again.
func reading[T any](name string, inputs [][]byte, decode func(*T, []byte) error, check func(got *T, sample int) error) entrant {
	latest := new(T)
	return entrant{name, len(inputs), meanSize(inputs), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			err = decode(latest, inputs[i])
		}
		return err
	}, func(i int) error { return check(latest, i) }}
}

func encodeEach[T any](values []T, encode func(*T, []byte) ([]byte, error)) [][]byte {
	return each(values, func(v *T) []byte { return must(encode(v, nil)) })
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
