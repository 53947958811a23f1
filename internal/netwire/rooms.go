package netwire

import "github.com/duskmsg/duskmsg/dusk"

// FeatureRooms is the feature, at login, of an end that knows [MsgRoom].
const FeatureRooms = "rooms"

// MsgRoom is the message of rooms, which protocol/schema/room.dusk declares.
const MsgRoom dusk.Name = 253

// The fields of [MsgRoom] that a session reads itself.
const (
	FieldRoomVisit   dusk.Name = 0
	FieldRoomCarried dusk.Name = 1
	FieldRoomEntered dusk.Name = 2 // from a server
	FieldRoomArrived dusk.Name = 2 // from a client
	FieldRoomJoin    dusk.Name = 3 // from a client
)
