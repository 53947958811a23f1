package wire

import (
	"strconv"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A Name says what a message means. It is the type of an application's MSG_
// and FIELD_ constants.
type Name uint8

// A Type is a container, known by the code of its plain variant. The library
// keeps 64-127 for itself, and 128-191 are an application's custom types.
type Type uint8

// The containers.
const (
	TypeList         Type = scan.List
	TypeNotify       Type = scan.Notify
	TypeByte         Type = scan.Byte
	TypeInt          Type = scan.Int
	TypeLong         Type = scan.Long
	TypeFloat        Type = scan.Float
	TypeString       Type = scan.String
	TypeStrings      Type = scan.Strings
	TypeMap          Type = scan.Map
	TypeEntityUpdate Type = scan.EntityUpdate
	TypeTransaction  Type = scan.Transaction
	TypeShort        Type = scan.Short
	TypeDouble       Type = scan.Double
	TypeBytes        Type = scan.Bytes

	// TypeInvalid is the type of what is not a message.
	TypeInvalid Type = scan.Invalid
)

// IsCustom reports whether t holds a payload that only its definer can open:
// a code from 64 to 191.
func (t Type) IsCustom() bool { return scan.IsCustom(byte(t)) }

// String returns the container's word in the text form: "int", "custom 128".
func (t Type) String() string {
	switch word := scan.Word(byte(t)); {
	case t.IsCustom():
		return word + " " + strconv.Itoa(int(t))
	case word != "":
		return word
	}
	return "invalid"
}
