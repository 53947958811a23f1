package dusk

import "github.com/duskmsg/duskmsg/dusk/wire"

// A Name says what a message means. It is a uint8, and the type of an
// application's MSG_ and FIELD_ constants.
type Name = wire.Name

// A Type is a container, known by the code of its plain variant. It is a uint8.
// The library keeps 64-127 for itself, and 128-191 are custom types.
type Type = wire.Type

// The containers.
const (
	TypeList         = wire.TypeList
	TypeNotify       = wire.TypeNotify
	TypeByte         = wire.TypeByte
	TypeInt          = wire.TypeInt
	TypeLong         = wire.TypeLong
	TypeFloat        = wire.TypeFloat
	TypeString       = wire.TypeString
	TypeStrings      = wire.TypeStrings
	TypeMap          = wire.TypeMap
	TypeEntityUpdate = wire.TypeEntityUpdate
	TypeTransaction  = wire.TypeTransaction

	// DuskZ itself ends the connection on these three, and on custom types.
	TypeShort  = wire.TypeShort
	TypeDouble = wire.TypeDouble
	TypeBytes  = wire.TypeBytes

	// TypeInvalid is the type of an invalid Message.
	TypeInvalid = wire.TypeInvalid
)

// A TileMap is the value of a map: X, Y, Width, Height, Ground, Layers, and the
// Tiles in one slice, row by row and layer after layer.
type TileMap = wire.TileMap

// An Entity is the value of an entity-update: ID, Name, Kind, X, Y, Image and Step.
type Entity = wire.Entity

// An Item is one row of a transaction: Name, Count, Cost and Units.
type Item = wire.Item
