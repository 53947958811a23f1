//go:build !windows

package command

import "os"

func enableEscapes(*os.File) bool { return true }
