//go:build !nomodes

package main

import (
	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/modes/flag"
)

// modes are what serve's --mode can name. No other file imports one.
var modes = map[string]game.NewMode{"flag": flag.New}
