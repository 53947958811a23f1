package carrier

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// vanishedErrors are how a socket says that its peer stopped answering. Winsock
// has numbers of its own, and syscall.ETIMEDOUT comes only from the simulator.
var vanishedErrors = []syscall.Errno{
	windows.WSAETIMEDOUT, windows.WSAENETRESET, windows.ERROR_SEM_TIMEOUT,
	windows.WSAEHOSTUNREACH, windows.WSAENETUNREACH, syscall.ETIMEDOUT,
}
