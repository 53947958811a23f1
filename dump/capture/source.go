package capture

import (
	"io"
	"time"
)

// tick is how long, in all, live input is waited for before kept events go out.
const tick = 100 * time.Millisecond

// A source is the input. Its error sticks, so that looking ahead can't lose it.
type source struct {
	input io.Reader
	idle  func() error
	err   error

	// waited, if set, is called for each tick spent waiting for live input, with
	// the length of the present silence.
	waited func(silence time.Duration) error
	spent  time.Duration
	buffer []byte
}

func (s *source) Read(b []byte) (n int, _ error) {
	if s.err == nil && s.idle != nil {
		s.err = s.idle()
	}
	if s.err == nil && s.idle != nil && s.waited != nil {
		n, s.err = s.await(b)
	} else if s.err == nil {
		n, s.err = s.input.Read(b)
	}
	return n, s.err
}

// await reads in another goroutine, into a buffer that may be left to it.
func (s *source) await(b []byte) (int, error) {
	if s.buffer == nil {
		s.buffer = make([]byte, 64<<10)
	}
	var n int
	done := make(chan error, 1)
	go func(buffer []byte) {
		var err error
		n, err = s.input.Read(buffer)
		done <- err
	}(s.buffer[:min(len(b), len(s.buffer))])

	for start := time.Now(); ; s.spent = 0 {
		since := time.Now()
		select {
		case err := <-done:
			s.spent += time.Since(since)
			return copy(b, s.buffer[:n]), err
		case <-time.After(tick - min(s.spent, tick-time.Millisecond)):
		}
		if err := s.waited(time.Since(start)); err != nil {
			return 0, err
		}
		if err := s.idle(); err != nil {
			return 0, err
		}
	}
}
