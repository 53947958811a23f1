package main

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// hintSample is how many messages it takes to judge what protocol a stream is.
const hintSample = 20

// A schemaHint says once that --schema exists, if half of the first messages
// don't fit the default protocol.
type schemaHint struct {
	session       *command.Session
	schema        *schema.Schema
	seen, misfits int
	settled       bool
}

// observe takes each message until h is settled.
func (h *schemaHint) observe(m dusk.Message) {
	_, entity := m.EntityID()
	if _, t := h.schema.Scope(schema.Either).Enter(m.Name(), m.Type(), entity).Fit(); t == nil {
		h.misfits++
	}
	if h.seen++; h.seen == hintSample {
		h.settle()
	}
}

func (h *schemaHint) settle() {
	if !h.settled && h.misfits > 0 && 2*h.misfits >= h.seen {
		h.session.Warn("this doesn't look like the DuskZ protocol; --schema FILE names another's messages and hides its secrets")
	}
	h.settled = true
}
