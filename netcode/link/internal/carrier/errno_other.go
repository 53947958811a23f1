//go:build !windows

package carrier

import "syscall"

// vanishedErrors are how a socket says that its peer stopped answering. It gives
// the last two in place of the first if a router has reported them meanwhile.
var vanishedErrors = []syscall.Errno{syscall.ETIMEDOUT, syscall.EHOSTUNREACH, syscall.ENETUNREACH}
