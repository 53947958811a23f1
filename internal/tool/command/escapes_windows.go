package command

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes puts a console in virtual-terminal mode, without which it prints
// escape sequences as text. Consoles older than Windows 10 refuse.
func enableEscapes(terminal *os.File) bool {
	console := windows.Handle(terminal.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return false
	}
	mode |= windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	return windows.SetConsoleMode(console, mode) == nil
}
