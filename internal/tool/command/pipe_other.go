//go:build !unix

package command

import (
	"errors"
	"syscall"
)

func surviveBrokenPipe() {}

func isBrokenPipe(err error) bool {
	const brokenPipe, noData syscall.Errno = 109, 232 // of Windows
	return errors.Is(err, brokenPipe) || errors.Is(err, noData)
}
