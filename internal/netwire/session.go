package netwire

import "github.com/duskmsg/duskmsg/dusk"

// The fields of a login and of its reply that protocol/schema/control.dusk declares.
const (
	FieldAuthSeat       dusk.Name = 10
	FieldAuthInstance   dusk.Name = 11
	FieldAuthTicket     dusk.Name = 12
	FieldAuthAddress    dusk.Name = 13
	FieldAuthEnded      dusk.Name = 14
	FieldAuthDictionary dusk.Name = 20
	FieldAuthPhrases    dusk.Name = 25
)

// FirstGameField is the first number that a game may add to one of a session's lists.
const FirstGameField dusk.Name = 32

// The fields of FieldAuthSeat.
const (
	FieldSeatToken      dusk.Name = 0
	FieldSeatReceived   dusk.Name = 1
	FieldSeatConnection dusk.Name = 2
	FieldSeatAttempt    dusk.Name = 3
	FieldSeatKeep       dusk.Name = 4
)

// The fields of the reply to a call, which has one of them.
const (
	FieldReplyResult  dusk.Name = 0
	FieldReplyFailure dusk.Name = 1
	FieldReplyError   dusk.Name = 2
)

// The fields of MsgControl.
const (
	FieldControlAsk      dusk.Name = 0
	FieldControlReceived dusk.Name = 1
)
