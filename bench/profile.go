package main

import (
	"errors"
	"os"
	"runtime/pprof"
	"time"
)

// profile gives our side of each row the budget, with the collector running as
// it does in any program. Setting up is not in the profile.
func profile(file string, rows []row, budget time.Duration) (err error) {
	ours := each(rows, func(r *row) entrant { return r.race().ours })
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := pprof.StartCPUProfile(f); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for _, e := range ours {
		for start := time.Now(); time.Since(start) < budget; {
			if err := e.run(0, e.samples); err != nil {
				return err
			}
		}
	}
	return nil
}
