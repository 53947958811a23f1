// Package protocol is the protocol of the game DuskZ.
package protocol

import (
	_ "embed"
	"sync"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

//go:embed duskz.dusk
var source string

var parsed = sync.OnceValue(func() *schema.Schema { return schema.MustParse("duskz.dusk", source) })

// Schema returns the protocol, for dumps, logs and validation.
func Schema() *schema.Schema { return parsed() }
