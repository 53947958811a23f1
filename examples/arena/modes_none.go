//go:build nomodes

package main

import "github.com/duskmsg/duskmsg/examples/arena/internal/game"

// A program that is built with no modes still plays them all, on a server that has them.
var modes map[string]game.NewMode
