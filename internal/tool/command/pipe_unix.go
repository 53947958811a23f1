//go:build unix

package command

import (
	"errors"
	"os/signal"
	"syscall"
)

// surviveBrokenPipe turns the end of a reader such as head into an error from Write.
func surviveBrokenPipe() { signal.Ignore(syscall.SIGPIPE) }

func isBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
