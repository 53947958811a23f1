package capture

import (
	"errors"
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
)

// An unpacker opens the compressed messages that one side of a connection sends.
type unpacker struct {
	history trained.History
	named   string // the dictionary in that side's login, if one was seen

	// Each of these would be true of many messages in a row, and is said once.
	saidWhichDictionary, saidNoHistory bool
}

// A remark is the text of a note, without its place. It is zero if there is nothing to say.
type remark struct {
	text string
	loss bool
}

// open completes an event whose Message is as it was sent.
func (u *unpacker) open(e *Event, o *Options) remark {
	const login = 0
	const longestID = 32
	wire := e.Message.Wire()
	e.Size = len(wire)
	e.Compressed = dusk.Message{}
	switch code := dusk.Type(wire[0]); {
	case code == netwire.TypeCompressed:
		inner, err := compressed.Open(view.Bytes(wire), o.Limits)
		if err != nil {
			return remark{err.Error(), true}
		}
		e.Message, e.Compressed = inner, e.Message
	case trained.IsContainer(code):
		return u.openTrained(e, o)
	case code == dusk.TypeList && wire[1] == login:
		if id, err := e.Message.Get(netwire.FieldAuthDictionary).Text(); err == nil {
			u.named = strings.Clone(id[:min(len(id), longestID)])
		}
	}
	return remark{}
}

func (u *unpacker) openTrained(e *Event, o *Options) remark {
	said := u.whichDictionary(o)
	canOpen := !said.loss
	if u.saidWhichDictionary {
		said = remark{}
	}
	u.saidWhichDictionary = true
	if !canOpen {
		return said
	}

	inner, err := u.history.Open((*trained.Dictionary)(o.Dictionary), e.Message, o.Limits)
	switch {
	case err == nil:
		e.Message, e.Compressed = inner, e.Message
		u.saidNoHistory = u.saidNoHistory && e.Compressed.Type() != netwire.TypeTrainedFirst
		return said
	case !errors.Is(err, trained.ErrNoHistory):
		return said.withLoss(err.Error())
	case !u.saidNoHistory:
		u.saidNoHistory = true
		return said.withLoss("compressed messages that build on missing ones stay closed, until the sender starts afresh")
	}
	return said
}

// whichDictionary holds the dictionary at hand against the login. A loss means that it won't do.
func (u *unpacker) whichDictionary(o *Options) remark {
	switch {
	case o.Dictionary == nil && u.named == "":
		return remark{"messages are compressed with a dictionary, and stay closed without it", true}
	case o.Dictionary == nil:
		return remark{fmt.Sprintf("messages are compressed with dictionary %q, and stay closed without it", u.named), true}
	case u.named == "":
		return remark{"no login names the dictionary, so nothing shows that the one given is right", false}
	case u.named != o.Dictionary.ID():
		return remark{fmt.Sprintf("messages are compressed with dictionary %q, and the one given is %q", u.named, o.Dictionary.ID()), true}
	}
	return remark{}
}

func (r remark) withLoss(text string) remark {
	if r.text != "" {
		text += "; " + r.text
	}
	return remark{text, true}
}

// forget is called when messages may have been missed.
func (u *unpacker) forget() { u.history = trained.History{} }
