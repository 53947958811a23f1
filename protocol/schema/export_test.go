package schema

import "github.com/duskmsg/duskmsg/dusk"

// Diagnose is the validator without the quick pass.
var Diagnose = diagnose

// PassedSize is the quick pass alone: the size of m as it sees it, or 0.
func PassedSize(m dusk.Message, t *Type) int { return t.pass([]byte(m.Wire())) }
