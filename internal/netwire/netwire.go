// Package netwire has the numbers that netcode reserves on the wire. The packages
// below it have the formats that netcode writes, and that dumps read.
package netwire

import "github.com/duskmsg/duskmsg/dusk"

// Message names from First up are netcode's, and no game's. A session also uses the
// names 0 to 3 of DuskZ, which protocol/schema/session.dusk declares.
const First dusk.Name = 240

// The messages of a session. One more is spare.
const (
	MsgProbe    dusk.Name = 240
	MsgEcho     dusk.Name = 241
	MsgControl  dusk.Name = 242
	LastSession dusk.Name = 243
)

// The messages of a relay, which protocol/schema/relay.dusk declares.
const (
	FirstRelay dusk.Name = 244
	LastRelay  dusk.Name = 249
)

// The messages of replication.
const (
	MsgUpdate     dusk.Name = 250
	MsgReport     dusk.Name = 251
	MsgCheckpoint dusk.Name = 252
)

// The messages of a relay's votes and direct traffic, which relay.dusk declares too.
const (
	MsgRelaySignal dusk.Name = 254
	MsgRelayDirect dusk.Name = 255
)

// FieldAuthRoom names the room in a login at a relay. In the reply it is a notify,
// by which a client knows a relay from a server.
const FieldAuthRoom dusk.Name = 244

// The type codes, from those that the format keeps for this library.
const (
	TypeCompressed   dusk.Type = 64
	TypeTrainedAlone dusk.Type = 65
	TypeTrainedFirst dusk.Type = 66
	TypeTrainedNext  dusk.Type = 67
	TypePhrase       dusk.Type = 68
	TypeUpdate       dusk.Type = 96
	TypeReport       dusk.Type = 97
	TypeCheckpoint   dusk.Type = 98
)
